"""The search of many embeddings, mostly on problems small enough for an oracle."""

import numpy as np
import pytest

from coterie import InfeasibleError, InputError, Problem, solve
from coterie.problem import weights
from coterie.search.features import scan
from oracle import indicator, keeps_rules, optimum, random_case


@pytest.fixture
def on_demand(monkeypatch):
    monkeypatch.setattr(weights, "TABULATED_FEATURES", 0)


def matrix(rows, scores, scale):
    products = rows.astype(float) @ rows.T.astype(float) * scale / 2
    np.fill_diagonal(products, scores)
    return products


def unit_rows(count, dimensions=32, seed=0):
    rows = np.random.default_rng(seed).standard_normal((count, dimensions), np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def greedy(rows, groups, size, scale, scores):
    gains, chosen = scores.astype(float), []
    for _ in range(size):
        chosen.append(item := gains.argmax())
        gains += scale * (rows @ rows[item])
        gains[groups == groups[item]] = -np.inf
    return chosen


@pytest.mark.parametrize("seed", range(120))
def test_every_rule_against_brute_force(on_demand, seed):
    square, rules = random_case(seed)
    random, count = np.random.default_rng(seed), len(square)
    rows = random.normal(size=(count, random.integers(1, 5))).astype(random.choice(["f4", "f8"]))
    rows[random.random(count) < 0.1] = 0
    scores = random.normal(size=count) * random.choice([0, 1])
    scale = random.choice([-2, -0.3, 0, 1])
    problem = Problem.from_features(rows, scores=scores, scale=scale, **rules)
    if (best := optimum(matrix(rows, scores, scale), rules)) is None:
        with pytest.raises(InfeasibleError):
            solve(problem)
        return
    result = solve(problem, iterations=1000)
    assert keeps_rules(indicator(result.selected, count), rules).all()
    assert result.value == pytest.approx(best)
    assert result.bound >= best - 1e-9


@pytest.mark.parametrize("scale", [-1.0, 1.0])
def test_no_single_exchange_improves_an_answer_that_beats_greedy(scale):
    rows, groups = unit_rows(5000), np.arange(5000) % 200
    scores = np.random.default_rng(1).random(5000) / 4
    problem = Problem.from_features(rows, scores=scores, scale=scale, groups=groups, size=25)
    result = solve(problem, iterations=40_000)
    assert result.value > problem.value(greedy(rows, groups, 25, scale, scores))
    for item in result.selected:
        rest = result.selected[result.selected != item]
        gains = scores + scale * rows @ rows[rest].sum(axis=0)
        assert gains[~np.isin(groups, groups[rest])].max() <= gains[item] + 1e-5


def test_with_scores_one_move_is_no_worse_than_greedy():
    rows, groups = unit_rows(20_000, 64), np.arange(20_000) % 500
    scores = rows @ rows[0]
    problem = Problem.from_features(rows, scores=scores, scale=-0.05, groups=groups, size=50)
    rival = problem.value(greedy(rows, groups, 50, -0.05, scores))
    assert solve(problem, iterations=1).value >= rival - 1e-9


def test_overlapping_exactly_one_sets_are_met_however_short_the_time():
    random = np.random.default_rng(0)
    sets = [random.permutation(20_000)[:100] for _ in range(20)]
    sets += [np.arange(6000), np.arange(4000, 10_000)]
    problem = Problem.from_features(unit_rows(20_000), scale=-1, exactly_one=sets, size=50)
    assert not problem.violations(solve(problem, time_limit=1e-6).selected)


def test_a_small_tight_cluster_is_found():
    rows, planted = unit_rows(30_000), np.arange(7, 30_000, 1500)
    rows[planted] += 3 * rows[0]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    problem = Problem.from_features(rows, size=20)
    assert solve(problem, iterations=20_000).value >= problem.value(planted) - 1e-9


@pytest.mark.parametrize("scale", [-1.0, 1.0])
def test_a_selection_larger_than_a_shortlist(scale):
    rows, groups = unit_rows(4200), np.arange(4200) // 2
    scores = np.random.default_rng(1).random(4200)
    problem = Problem.from_features(rows, scores=scores, scale=scale, groups=groups, size=500)
    result = solve(problem, iterations=20_000)
    assert result.bound >= result.value > problem.value(greedy(rows, groups, 500, scale, scores))


def test_limits_starts_callbacks_and_threads():
    problem = Problem.from_features(unit_rows(5000), scale=-1, size=12)
    one, three = (solve(problem, iterations=40_000, threads=threads) for threads in (1, 3))
    assert one.history[:, 1].tolist() == three.history[:, 1].tolist()
    assert (one.moves, one.stop_reason) == (40_000, "iterations")
    assert solve(problem, iterations=1, start=one, seed=1).value >= one.value
    assert solve(problem, target=one.value - 1).stop_reason == "target"
    assert solve(problem, callback=lambda _: True).stop_reason == "callback"
    hurried = solve(problem, time_limit=1e-6)
    assert (hurried.stop_reason, len(hurried.selected)) == ("time", 12)

    def interrupt(_):
        raise KeyboardInterrupt

    assert solve(problem, callback=interrupt).stop_reason == "interrupted"


def test_few_embeddings_are_an_ordinary_problem_with_a_better_bound():
    rows = unit_rows(12, 3)
    result = solve(Problem.from_features(rows, scale=-1, size=4))
    assert result.status == "optimal"
    assert result.value == pytest.approx(optimum(matrix(rows, 0, -1), {"size": 4}))
    result = solve(Problem.from_features(unit_rows(301), scale=-1, size=20), iterations=2000)
    assert result.value < result.bound == pytest.approx(20 / 2, abs=1e-4)


def test_rows_that_cancel_exactly_are_known_to_be_optimal():
    rows = np.random.default_rng(0).choice([-1, 1], (200, 4))
    result = solve(Problem.from_features(rows, scale=-1, size=20), method="tabu")
    assert (result.value, result.bound, result.status) == (40, 40, "optimal")


@pytest.mark.parametrize("method", ["exact", "particle-filter"])
def test_methods_that_need_a_matrix_say_so(method):
    with pytest.raises(InputError, match=f'"{method}" takes .*up to 4,096'):
        solve(Problem.from_features(unit_rows(5000), size=4), method=method)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 3, 33), (5003, 70, 64)])
def test_the_kernel_multiplies_matrices(dtype, shape):
    random, (count, dimensions, width) = np.random.default_rng(0), shape
    rows = random.integers(-9, 9, (count, dimensions)).astype(dtype)
    queries = random.integers(-9, 9, (width, dimensions)).astype(dtype)
    assert np.array_equal(scan.products(rows, queries), rows @ queries.T)

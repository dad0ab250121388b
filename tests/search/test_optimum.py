"""Answers against brute force, CP-SAT and planted optima."""

import itertools
import warnings

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from ortools.sat.python import cp_model

from coterie import CoterieWarning, InfeasibleError, Problem, solve
from coterie.search import layout
from oracle import indicator, keeps_rules, optimum, random_case, random_weights


def agrees_with_brute_force(seed, count=None, **settings):
    weights, rules = random_case(seed, count)
    best = optimum(weights, rules)
    problem = Problem(scipy.sparse.csr_array(weights) if seed % 2 else weights, **rules)
    if best is None:
        with pytest.raises(InfeasibleError):
            solve(problem, **settings)
        return None
    result = solve(problem, **settings)
    assert keeps_rules(indicator(result.selected, len(weights)), rules).all(), seed
    assert result.value == pytest.approx(best, abs=1e-9), seed
    assert result.bound >= best - 1e-9, seed
    return result


def test_the_default_proves_the_optimum_of_500_small_problems():
    results = [agrees_with_brute_force(seed) for seed in range(500)]
    assert 50 < results.count(None) < 300
    assert all(result.status == "optimal" for result in results if result)


def test_tabu_alone_finds_the_optimum_of_500_small_problems():
    for seed in range(500, 1000):
        agrees_with_brute_force(seed, method="tabu")


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_problems_of_15_items_are_proved(method):
    for seed in range(40):
        result = agrees_with_brute_force(seed + 40 * len(method), count=15, method=method)
        assert result is None or result.status == "optimal"


def test_conflicts_built_on_demand_give_the_same_search(monkeypatch):
    graph = nx.gnp_random_graph(600, 0.3, seed=1)
    rules = {"groups": np.arange(600) // 7, "at_most_one": [range(3, 90)], "conflicts": [(1, 500)]}
    problem = Problem.from_graph(graph, scores=np.arange(600) % 13, clique=True, **rules)
    tabulated = solve(problem, iterations=5000)
    monkeypatch.setattr(layout, "_table_pays", lambda *_: False)
    on_demand = solve(problem, iterations=5000)
    assert on_demand.selected.tolist() == tabulated.selected.tolist()
    assert on_demand.history[:, 1].tolist() == tabulated.history[:, 1].tolist()
    for seed in range(100):
        agrees_with_brute_force(seed, method="tabu")


def cp_sat_optimum(weights, rules):
    model, count = cp_model.CpModel(), len(weights)
    x = [model.new_bool_var(f"x{i}") for i in range(count)]
    terms = [int(weights[i, i]) * x[i] for i in range(count)]
    for i, j in np.argwhere(np.triu(weights, 1)).tolist():
        both = model.new_bool_var("")
        model.add_min_equality(both, [x[i], x[j]])
        terms.append(2 * int(weights[i, j]) * both)
    for members in rules["at_most_one"]:
        model.add_at_most_one(x[i] for i in members)
    for members in rules["exactly_one"]:
        model.add_exactly_one(x[i] for i in members)
    model.add_linear_constraint(sum(x), rules["min_size"], rules["max_size"])
    model.maximize(sum(terms))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    return round(solver.objective_value)


@pytest.mark.parametrize("seed", range(8))
def test_the_default_and_the_exact_method_agree_with_cp_sat(seed):
    random = np.random.default_rng(seed)
    kept = np.triu(random.random((32, 32)) < 0.25)
    weights = random_weights(32, seed, low=[-10, -30, 0][seed % 3]) * (kept | kept.T)
    rules = {
        "at_most_one": [random.permutation(32)[:4].tolist() for _ in range(8)],
        "exactly_one": [random.permutation(32)[:5].tolist() for _ in range(seed % 4)],
        "min_size": 7,
        "max_size": 7 + seed % 5,
    }
    problem, best = Problem(weights, **rules), cp_sat_optimum(weights, rules)
    assert solve(problem).value == best
    proved = solve(problem, method="exact")
    assert (proved.value, proved.bound, proved.status) == (best, best, "optimal")


def test_a_permutation_from_two_families_of_exactly_one_sets():
    cells, weights = np.arange(49).reshape(7, 7), -np.abs(random_weights(49))
    orders = np.array(list(itertools.permutations(range(7)))) + 7 * np.arange(7)
    best = weights[orders[:, :, None], orders[:, None, :]].sum(axis=(1, 2)).max()
    problem = Problem(weights, exactly_one=[*cells, *cells.T])
    assert solve(problem, iterations=50_000).value == best


@pytest.mark.parametrize(("count", "method"), [(10, "auto"), (60, "tabu")])
def test_huge_whole_weights_are_compared_exactly(count, method):
    extras = np.random.default_rng(0).permutation(count)
    problem = Problem(2**49 + extras, size=6, groups=extras // 2 if count > 12 else None)
    step = 2 if count > 12 else 1
    assert solve(problem, method=method).value == 6 * 2**49 + sum(range(count - 1, 0, -step)[:6])


@pytest.mark.parametrize("seed", range(10))
def test_exactly_one_sets_cost_no_exactness(seed):
    random = np.random.default_rng(seed)
    scores, cells = random.integers(0, 8, 16), np.arange(16).reshape(4, 4)
    best = max(scores[cells[range(4), order]].sum() for order in itertools.permutations(range(4)))
    problem = Problem([*scores, 2**51], exactly_one=[*cells, *cells.T])
    assert solve(problem).value == 2**51 + best


@pytest.mark.parametrize("seed", range(25))
def test_a_proof_holds_beside_a_huge_penalty(seed):
    weights = random_weights(8, seed) * 0.37
    weights[0, 1] = weights[1, 0] = 0
    best = optimum(weights, {"conflicts": [[0, 1]]})
    weights[0, 1] = weights[1, 0] = -1e18
    result = solve(Problem(weights))
    assert (result.value, result.status) == (pytest.approx(best), "optimal")


@pytest.mark.parametrize("method", ["auto", "tabu"])
def test_a_target_that_only_rounding_reaches_is_not_reached(method):
    problem = Problem([0.6, 0.3, 0, -1e6, 0.8, 0.9], conflicts=[(4, 5)])
    result = solve(problem, target=1.80000000001, method=method)
    assert result.value == pytest.approx(1.8)
    assert result.stop_reason != "target"


def test_weights_that_swamp_the_others_get_a_warning_that_filters_can_escalate():
    problem = Problem([0.5, 1, 0.1, 0.9, 0.3, -1e16, 0.8, 0.4])
    with pytest.warns(CoterieWarning, match="use conflicts, include or exclude") as caught:
        result = solve(problem)
    assert (result.value, result.warnings) == (pytest.approx(4), (caught[0].message,))
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        solve(Problem([0.5, -1e6, 0.25]), method="tabu")
        with pytest.raises(CoterieWarning):
            solve(problem)


def test_a_clique_planted_in_a_large_sparse_graph_is_found():
    random, count = np.random.default_rng(0), 30_000
    planted = np.sort(random.permutation(count)[:12])
    ends = np.vstack(
        [random.integers(0, count, (90_000, 2)), [*itertools.combinations(planted, 2)]]
    )
    graph = scipy.sparse.coo_array((np.ones(len(ends)), ends.T), shape=(count, count))
    problem = Problem.from_graph((graph + graph.T) > 0, clique=True)
    assert solve(problem, target=12).selected.tolist() == planted.tolist()


def test_an_item_may_have_hundreds_of_blockers():
    """The hub is blocked by every chosen spoke, and is worth more than them all."""
    problem = Problem([700.0] + [1.0] * 600, conflicts=[(0, k) for k in range(1, 601)])
    assert solve(problem, start=range(1, 601), iterations=100_000).selected.tolist() == [0]

"""`solve_distinct` against brute force, and its promises where it is a heuristic."""

import itertools
import time

import networkx as nx
import numpy as np
import pytest

from coterie import CoterieWarning, InfeasibleError, InputError, Problem, solve, solve_distinct
from oracle import indicator, random_case, random_weights, valid_selections


def check_promises(problem, results, difference):
    for result in results:
        assert problem.violations(result.selected) == []
        assert problem.value(result.selected) == pytest.approx(result.value)
        assert result.value <= result.bound
    for a, b in itertools.combinations(results, 2):
        assert a.value >= b.value and len(np.setxor1d(a.selected, b.selected)) >= difference


@pytest.mark.parametrize(
    "settings", [{}, {"method": "exact"}, {"method": "tabu", "iterations": 3}], ids=str
)
def test_each_answer_is_the_best_of_what_is_left(settings):
    for seed in range(120):
        (weights, rules), difference = random_case(seed), 1 + seed % 4
        x, values = valid_selections(weights, rules)
        problem = Problem(weights, **rules)
        if not len(x):
            with pytest.raises(InfeasibleError):
                solve_distinct(problem, 5, **settings)
            continue
        results = solve_distinct(problem, 5, min_difference=difference, **settings)
        check_promises(problem, results, difference)
        for result in results:
            assert result.bound >= values.max() - 1e-9, seed
            assert result.status == "optimal" or "iterations" in settings, seed
            far = (x != indicator(result.selected, len(weights))).sum(axis=1) >= difference
            x, values = x[far], values[far]
        assert len(results) == 5 or not len(x), seed


def test_all_largest_cliques_come_first():
    graph = nx.gnp_random_graph(60, 0.5, seed=3)
    sizes = sorted(map(len, nx.enumerate_all_cliques(graph)), reverse=True)
    results = solve_distinct(Problem.from_graph(graph, clique=True), 12, method="exact")
    assert [result.value for result in results] == sizes[:12]


@pytest.mark.parametrize("difference", [1, 6])
@pytest.mark.parametrize("rules", [{}, {"size": 8}, {"exactly_one": np.arange(30).reshape(6, 5)}])
def test_the_heuristic_comes_close_to_the_proved_answers(rules, difference):
    problem = Problem(random_weights(30), **rules)
    quick, proved = (
        solve_distinct(problem, 4, min_difference=difference, method=method, iterations=iterations)
        for method, iterations in (("tabu", 6000), ("auto", None))
    )
    check_promises(problem, quick, difference)
    assert {result.status for result in proved} == {"optimal"}
    assert sum(result.value for result in quick) >= 0.97 * sum(result.value for result in proved)


def test_a_large_problem_gets_answers_with_nothing_in_common():
    problem = Problem(random_weights(400), groups=np.arange(400) // 2, size=20)
    results = solve_distinct(problem, 4, min_difference=40, iterations=20_000)
    assert len(results) == 4
    check_promises(problem, results, 40)


def test_a_time_limit_ends_the_search_for_every_answer():
    problem = Problem(random_weights(400), size=20)
    results = solve_distinct(problem, 3, time_limit=0.2)
    assert [result.stop_reason for result in results] == ["time"] * 3
    check_promises(problem, results, 1)


def test_a_seed_gives_one_list_on_any_number_of_threads():
    problem = Problem(random_weights(150), max_size=30)
    one, many = (
        solve_distinct(problem, 3, min_difference=7, iterations=30_000, threads=k) for k in (1, 3)
    )
    assert [a.selected.tolist() for a in one] == [a.selected.tolist() for a in many]
    assert one[0].value >= solve(problem, iterations=30_000).value


@pytest.mark.parametrize("count", [12, 5000])
def test_embeddings(count):
    vectors = np.random.default_rng(0).normal(size=(count, 4))
    problem = Problem.from_features(vectors, scale=-1, size=4, groups=np.arange(count) // 2)
    results = solve_distinct(problem, 3, min_difference=4, iterations=5000)
    assert [result.status for result in results] == ["optimal" if count == 12 else "feasible"] * 3
    check_promises(problem, results, 4)


@pytest.mark.parametrize("difference", [10, 20])
def test_later_answers_among_many_embeddings_draw_on_all_items(difference):
    rows = np.random.default_rng(0).standard_normal((6000, 16), np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    problem = Problem.from_features(rows, scale=-1, size=10)
    results = solve_distinct(problem, 4, min_difference=difference, iterations=4000)
    check_promises(problem, results, difference)
    assert len(results) == 4 and results[-1].value > 0.95 * results[0].bound


def test_embeddings_without_a_matrix_keep_every_promise(monkeypatch):
    monkeypatch.setattr("coterie.problem.weights.TABULATED_FEATURES", 0)
    for seed in range(40):
        (square, rules), difference = random_case(seed), 1 + seed % 4
        rows, scale = np.random.default_rng(seed).normal(size=(len(square), 3)), seed % 3 - 1
        weights = rows @ rows.T * scale / 2
        np.fill_diagonal(weights, square.diagonal())
        if len(values := valid_selections(weights, rules)[1]):
            problem = Problem.from_features(rows, scores=square.diagonal(), scale=scale, **rules)
            results = solve_distinct(problem, 3, min_difference=difference, iterations=300)
            check_promises(problem, results, difference)
            if difference == 1:
                assert len(results) == min(3, len(values)), seed


def test_an_answer_that_meets_its_bound_is_optimal():
    problem = Problem.from_features(np.zeros((5000, 2)), size=2)
    results = solve_distinct(problem, 3, iterations=1000)
    assert [(result.bound, result.status) for result in results] == [(0, "optimal")] * 3


def test_swamping_weights_are_warned_of_once():
    weights = 0.37 * random_weights(60)
    weights[0, 1] = weights[1, 0] = -1e18
    with pytest.warns(CoterieWarning, match="Some weights") as caught:
        results = solve_distinct(Problem(weights), 3, method="tabu", iterations=2000)
    assert [result.warnings for result in results] == [(caught[0].message,)] * 3
    assert len(caught) == 1


def test_a_short_list_without_a_proof_is_warned_of():
    assert [result.warnings for result in solve_distinct(Problem([1, 2]), 9)] == [()] * 4
    problem = Problem(np.arange(5000), size=2)
    with pytest.warns(CoterieWarning, match="Found 1 of 2"):
        assert len(solve_distinct(problem, 2, min_difference=5, iterations=1000)) == 1


def test_a_list_that_the_time_limit_cut_short_is_warned_of():
    def dawdle(result):
        time.sleep(0.3 * (result.value == 9))

    with pytest.warns(CoterieWarning, match="no proof that they are all"):
        assert len(solve_distinct(Problem([1, 2, 3, 4]), 9, time_limit=0.3, callback=dawdle)) <= 2


def test_ctrl_c_keeps_the_answers_so_far():
    def interrupt(result):
        if result.value == 8:
            raise KeyboardInterrupt

    results = solve_distinct(Problem([1, 2, 3, 4]), 9, callback=interrupt)
    assert [result.value for result in results] == [10, 9, 8]
    assert results[-1].stop_reason == "interrupted"


@pytest.mark.parametrize(
    ("argument", "value"),
    [("count", 0), ("min_difference", 0), ("min_difference", 1.5), ("method", "particle-filter")],
)
def test_a_bad_argument_is_named(argument, value):
    with pytest.raises(InputError, match=f"^{argument}: "):
        solve_distinct(Problem([1, 2]), **{"count": 2, argument: value})

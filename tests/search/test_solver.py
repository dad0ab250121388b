"""The arguments of `solve`, and what it promises about its result."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

from coterie import InputError, NoSolutionError, Problem, solve
from coterie.search.tabu import engine as tabu
from oracle import random_weights


@pytest.fixture(scope="module")
def hard():
    return Problem(random_weights(400), groups=np.arange(400) // 2, max_size=60)


@pytest.mark.parametrize("limits", [{"iterations": 90_001}, {"target": 9000}, {"iterations": 7}])
def test_a_seed_gives_one_answer_on_any_number_of_threads(hard, limits):
    first, *others = (solve(hard, seed=5, threads=threads, **limits) for threads in (1, 2, 5, 64))
    for other in others:
        assert other.selected.tolist() == first.selected.tolist()
        assert (other.moves, other.stop_reason) == (first.moves, first.stop_reason)
        assert other.history[:, 1].tolist() == first.history[:, 1].tolist()


def test_a_callback_stops_at_the_same_answer_on_any_number_of_threads(hard):
    def stop(result):
        return result.moves > 60_000

    one, two = (solve(hard, callback=stop, iterations=10**9, threads=threads) for threads in (1, 2))
    assert one.stop_reason == "callback"
    assert (one.moves, one.selected.tolist()) == (two.moves, two.selected.tolist())


def test_seeds_differ(hard):
    assert len({solve(hard, seed=seed, iterations=100).value for seed in (0, 1, 2, 2**70)}) > 1


def test_the_budget_is_spent_exactly(hard):
    result = solve(hard, iterations=12_345)
    assert (result.moves, result.stop_reason, result.status) == (12_345, "iterations", "feasible")


def test_the_history_rises_to_the_value(hard):
    result = solve(hard, iterations=100_000)
    seconds, values = result.history.T
    assert (np.diff(values) > 0).all() and (np.diff(seconds) >= 0).all()
    assert values[-1] == result.value == hard.value(result.selected) < result.bound
    assert seconds[-1] <= result.elapsed


def test_the_target_stops_the_search(hard):
    result = solve(hard, target=3000, iterations=10**9)
    assert result.stop_reason == "target"
    assert result.value >= 3000


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("limit", [1e-9, 0.03])
def test_a_time_limit_still_gives_an_answer(hard, limit, threads):
    result = solve(hard.with_rules(size=20), time_limit=limit, threads=threads)
    assert (result.stop_reason, len(result.selected)) == ("time", 20)
    assert result.elapsed >= limit - 0.001


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_returns_the_best_so_far(hard, threads):
    seen = []

    def interrupt(result):
        seen.append(result.value)
        if len(seen) == 20:
            raise KeyboardInterrupt

    result = solve(hard, callback=interrupt, iterations=10**12, threads=threads)
    assert result.stop_reason == "interrupted"
    assert result.value >= seen[-1] > 0


def test_an_error_in_the_callback_reaches_the_caller(hard):
    with pytest.raises(ZeroDivisionError):
        solve(hard, callback=lambda result: 1 / 0, iterations=10**12)


@pytest.mark.parametrize("method", ["auto", "particle-filter"])
def test_a_valid_start_is_never_lost(hard, method):
    good = solve(hard, iterations=200_000)
    assert solve(hard, start=good, iterations=1, method=method).value == good.value


def test_the_search_goes_on_from_the_start(hard):
    good = solve(hard, iterations=200_000)
    assert solve(hard, start=good.selected[1:], iterations=61, seed=9).value >= good.value
    assert solve(hard, iterations=61, seed=9).value < good.value


def test_a_start_that_breaks_rules_is_a_hint(hard):
    assert hard.violations(solve(hard, start=range(400), iterations=3000).selected) == []


def test_one_move_is_enough_for_an_answer_of_the_right_size(hard):
    assert len(solve(hard.with_rules(size=50), iterations=1).selected) == 50


def test_meeting_the_bound_is_a_proof():
    result = solve(Problem(np.arange(1000) - 100, max_size=3), time_limit=1000)
    assert (result.value, result.status, result.stop_reason) == (2694, "optimal", "proved")


def test_scores_and_groups_alone_are_proved():
    result = solve(Problem(np.arange(1000), groups=np.arange(1000) // 10, size=3))
    assert (result.value, result.status) == (999 + 989 + 979, "optimal")


@pytest.mark.parametrize("method", ["auto", "tabu", "particle-filter"])
@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (Problem([]), []),
        (Problem([-1.0, -2.0]), []),
        (Problem([1.0, 2.0], size=0), []),
        (Problem([-1.5, 2.0], include=[0], max_size=1), [0]),
    ],
)
def test_nothing_left_to_choose(problem, expected, method):
    assert solve(problem, method=method).selected.tolist() == expected


def test_an_undecided_search_says_so():
    problem = Problem.from_graph(nx.gnp_random_graph(300, 0.9, seed=0), clique=True, min_size=52)
    with pytest.raises(NoSolutionError):
        solve(problem, iterations=100)


def test_the_checker_stops_a_faulty_answer(hard, monkeypatch):
    monkeypatch.setattr(tabu.TabuStream, "best_items", lambda self: np.array([0, 1]))
    with pytest.raises(RuntimeError, match='group "0" allows only one'):
        solve(hard, iterations=100)


def test_concurrent_calls_do_not_disturb_each_other(hard):
    def run(seed):
        return solve(hard, seed=seed, iterations=20_000).selected.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(4))) == [run(seed) for seed in range(4)]


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("method", "annealing"),
        ("time_limit", 0),
        ("time_limit", float("nan")),
        ("iterations", 0),
        ("iterations", 2.5),
        ("target", "high"),
        ("seed", -1),
        ("threads", 0),
        ("start", [400]),
        ("callback", 3),
    ],
)
def test_a_bad_argument_is_named(hard, argument, value):
    with pytest.raises(InputError, match=f"^{argument}: "):
        solve(hard, **{argument: value})


def test_numba_is_loaded_by_solve_and_cached_kernels_need_no_compiler():
    solve(Problem([1.0]))
    script = (
        "import sys, coterie; assert 'numba' not in sys.modules;"
        "print(coterie.solve(coterie.Problem([1, 2], groups='a a'.split())).value);"
        "assert 'scipy.linalg' not in sys.modules"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("2.0\n", "")


def test_the_callback_sees_a_large_selection_grow():
    problem = Problem(np.arange(60_000) % 7 + 1, groups=np.arange(60_000) // 2)
    assert 0 < len(solve(problem, method="tabu", callback=lambda result: True).selected) < 2000

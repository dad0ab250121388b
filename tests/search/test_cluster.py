"""A cluster of real worker processes gives the answers of one machine."""

import os
import signal

import numpy as np
import pytest

from coterie import InfeasibleError, InputError, Problem, solve, solve_many
from coterie._runtime import Pool
from oracle import random_weights


def dense():
    return Problem(random_weights(400), groups=np.arange(400) % 150, size=60)


def clique():
    upper = np.triu(np.random.default_rng(0).random((600, 600)) < 0.9, 1)
    return Problem.from_graph(upper | upper.T, clique=True)


def embeddings():
    rows = np.random.default_rng(0).standard_normal((5000, 24), np.float32)
    return Problem.from_features(rows, scale=-1, groups=np.arange(5000) % 500, size=20)


def sparse():
    edges = np.random.default_rng(0).integers(6000, size=(30_000, 2))
    return Problem(np.arange(6000) % 97 + 1, conflicts=edges[edges[:, 0] != edges[:, 1]])


def summary(result):
    return result.selected.tolist(), result.history[:, 1].tolist(), result.moves, result.bound


@pytest.fixture
def replies(monkeypatch):
    """The outcomes that came from other processes."""
    replies, outcome = [], Pool.outcome

    def noting(crew, ticket):
        value = outcome(crew, ticket)
        replies.extend([value] * (crew._dispatcher is not None))
        return value

    monkeypatch.setattr(Pool, "outcome", noting)
    return replies


@pytest.mark.parametrize("kind", ["sparse", "cover"])
def test_anneals_keep_their_state_from_worker_to_worker(cluster, replies, kind):
    rows = np.random.default_rng(0).random((500, 8))
    problem, moves = (
        (sparse(), 5_000_000) if kind == "sparse" else (Problem.cover(rows, size=12), 200_000)
    )
    there = solve(problem, iterations=moves, executor=cluster)
    assert len(replies) > 2
    assert summary(there) == summary(solve(problem, iterations=moves, threads=1))


@pytest.mark.parametrize("make", [dense, clique, embeddings])
def test_a_count_of_moves_gives_the_same_answer(cluster, replies, make):
    problem = make()
    there = solve(problem, iterations=70_001, seed=3, executor=cluster)
    assert len(replies) > 2
    assert summary(there) == summary(solve(problem, iterations=70_001, seed=3, threads=1))


@pytest.mark.parametrize("make", [dense, embeddings])
def test_a_time_limit_and_a_target_stop_a_cluster(cluster, make):
    problem = make()
    assert solve(problem, time_limit=0.2, executor=cluster).stop_reason == "time"
    target = solve(problem, iterations=40_000).value
    here, there = (solve(problem, target=target, executor=e) for e in (None, cluster))
    assert summary(here) == summary(there)


def test_a_killed_worker_changes_nothing(cluster, replies):
    problem, killed = dense(), []

    def kill_a_worker(_):
        if len(replies) >= 8 and not killed:
            busy = max(cluster.processing().items(), key=lambda entry: len(entry[1]))[0]
            killed.extend([processes[busy], len(replies)])
            os.kill(processes[busy], signal.SIGKILL)

    processes = cluster.run(os.getpid)
    there = solve(problem, iterations=600_000, executor=cluster, callback=kill_a_worker)
    cluster.wait_for_workers(2)
    assert killed[0] not in cluster.run(os.getpid).values()
    assert len(replies) > killed[1] + 8
    assert summary(there) == summary(solve(problem, iterations=600_000))


@pytest.mark.parametrize("remote", [False, True])
def test_a_batch_gives_the_answers_of_single_calls(cluster, remote):
    whole = dense()
    problems = [*(whole.with_rules(include=[item]) for item in range(6)), embeddings()]
    results = solve_many(iter(problems), iterations=3000, seed=1, executor=[None, cluster][remote])
    singles = [solve(problem, iterations=3000, seed=1) for problem in problems]
    assert list(map(summary, results)) == list(map(summary, singles))


@pytest.mark.parametrize("remote", [False, True])
def test_a_batch_raises_or_lists_an_error(cluster, remote):
    problems, executor = [Problem([1, 2]), Problem([1, 2], size=3)], [None, cluster][remote]
    with pytest.raises(InfeasibleError, match=r"problems\[1\]") as raised:
        solve_many(problems, executor=executor)
    result, error = solve_many(problems, executor=executor, errors="return")
    assert result.value == 3
    with pytest.raises(InfeasibleError) as single:
        solve(problems[1])
    assert (str(error), vars(error)) == (str(single.value), vars(single.value))
    assert str(raised.value) == str(error)


def test_a_failed_batch_ends_a_search_that_has_no_answer_yet():
    apart = np.triu(np.random.default_rng(0).random((500, 500)) < 0.1, 1)
    hopeless = Problem(np.ones(500), conflict_matrix=apart | apart.T, size=70)
    slow_to_refuse = Problem(np.ones(300), groups=np.arange(300) // 3, size=101)
    with pytest.raises(InfeasibleError, match=r"problems\[0\]"):
        solve_many([slow_to_refuse, hopeless], method="exact", threads=2)


def test_a_batch_checks_its_arguments():
    assert solve_many([]) == []
    with pytest.raises(InputError, match=r"problems\[1\]: expected a Problem"):
        solve_many([Problem([1]), [1]])
    with pytest.raises(InputError, match="problems: expected a list"):
        solve_many(Problem([1]))
    with pytest.raises(InputError, match=r"give \.values"):
        solve_many({"one": Problem([1])})
    with pytest.raises(InputError, match="solve_many takes a list"):
        solve([Problem([1])])
    with pytest.raises(InputError, match=r"distributed\.Client"):
        solve_many([], executor="a scheduler's address")
    with pytest.raises(InputError, match="errors: expected"):
        solve_many([], errors="ignore")

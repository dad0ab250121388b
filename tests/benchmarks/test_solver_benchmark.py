"""The parts of the solver benchmark on which its fairness rests. None of them needs a peer."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

from benchmarks.solver import summary
from benchmarks.solver.peers.clique_cover import clique_cover
from benchmarks.solver.peers.penalties import penalised
from benchmarks.solver.records import Record, read_records, write_records
from benchmarks.solver.report import report
from benchmarks.solver.shuffle import as_problem, shuffled
from benchmarks.solver.suite import Instance
from benchmarks.solver.task import Answer
from benchmarks.solver.trial import Trial
from coterie import Problem

UPPER = np.triu(np.random.default_rng(0).integers(0, 4, (6, 6)))
WEIGHTS = UPPER + UPPER.T
ROWS_THEN_COLUMNS = [[0, 1, 2], [3, 4, 5], [0, 3], [1, 4], [2, 5]]
PROBLEMS = {
    "free": Problem(WEIGHTS - 2),
    "size": Problem(WEIGHTS, size=3),
    "conflicts": Problem(WEIGHTS, conflicts=[(0, 1), (2, 5)]),
    "clique": Problem.from_graph(WEIGHTS, clique=True),
    "matching": Problem(WEIGHTS, at_most_one=ROWS_THEN_COLUMNS),
}
MASKS = np.array(list(itertools.product((0, 1), repeat=6)))


@pytest.mark.parametrize("kind", PROBLEMS)
def test_shuffling_keeps_every_value_and_rule(kind):
    problem = PROBLEMS[kind]
    task, original = shuffled(problem, seed=1)
    copy = as_problem(task)
    assert original.tolist() != sorted(original)
    for selected in map(np.flatnonzero, MASKS):
        assert copy.value(selected) == problem.value(original[selected])
        assert bool(copy.violations(selected)) == bool(problem.violations(original[selected]))


def test_points_keep_their_side():
    task, original = shuffled(PROBLEMS["matching"], seed=1, matching=True)
    for shuffled_points, points in zip(task.points.T, np.divmod(original, 3), strict=True):
        same = np.equal.outer(shuffled_points, shuffled_points)
        assert (same == np.equal.outer(points, points)).all()


@pytest.mark.parametrize("kind", PROBLEMS)
def test_penalties_leave_valid_answers_their_value(kind):
    task, _ = shuffled(PROBLEMS[kind], seed=1)
    problem, qubo = as_problem(task), penalised(task, {"penalty": 1.1, "price": 1})
    for mask in MASKS:
        if not problem.violations(selected := np.flatnonzero(mask)):
            energy = qubo.linear @ mask + mask @ qubo.quadratic @ mask / 2
            assert energy == qubo.offset - problem.value(selected)


def test_the_cover_holds_exactly_the_conflicts():
    upper = np.triu(np.random.default_rng(0).random((70, 70)) < 0.5, 1)
    covered = np.zeros_like(upper)
    for members in clique_cover(upper | upper.T):
        covered[np.ix_(members, members)] = True
    assert (np.triu(covered, 1) == upper).all()


def test_answers_are_judged_by_the_problem(tmp_path: Path):
    path = tmp_path / "path.clq"
    path.write_text("p edge 3 2\ne 1 2\ne 2 3\n")
    instance = Instance("clique", path, "dimacs", 2, 1)
    trial, moved = Trial(instance, seed=1), np.argsort(shuffled(instance.problem, seed=1)[1])
    assert trial.judge(Answer(moved[[0, 1]], 0.5), limit=1) == ("reached", 2)
    assert trial.judge(Answer(moved[[0, 1]], 1.5), limit=1) == ("late", 2)
    assert trial.judge(Answer(moved[[0]], 0.5), limit=1) == ("short", 1)
    assert trial.judge(Answer(moved[[0, 2]], 0.5), limit=1)[0] == "infeasible"


def runs(solver: str, *times: float) -> list[Record]:
    return [
        Record("clique", f"g{k}", solver, 1, 1.0, "reached", 10.0, 10.0, seconds, 0.0, 2.0)
        if math.isfinite(seconds)
        else Record("clique", f"g{k}", solver, 1, 1.0, "short", 9.0, 10.0, 1.0, 0.0, 2.0)
        for k, seconds in enumerate(times)
    ]


def test_a_median_that_is_a_miss_gives_only_a_bound():
    ours = runs("coterie", 0.01, 0.01, 0.01)
    assert summary.speed_up(runs("cp-sat", 0.1, 0.2, math.inf), ours) == "20"
    assert summary.speed_up(runs("cp-sat", 0.1, math.inf, math.inf), ours) == "> 100"
    assert summary.speed_up(runs("cp-sat", 0.2, math.inf), ours) == "> 60"


def test_the_report_reads_what_the_run_wrote(tmp_path: Path):
    records = runs("coterie", 0.01, 0.01, math.inf) + runs("cp-sat", 0.1, 0.2, 0.3)
    write_records(tmp_path / "runs.csv", records)
    assert read_records(tmp_path / "runs.csv") == records
    text = report(records)
    assert "| clique | cp-sat | 200 ms | 10 ms | 20 |" in text
    assert "| coterie | clique | g2 | 10 | 9 |" in text

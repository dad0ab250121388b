"""The instances of ``hard/suite.csv``, put to one solver at a time and judged."""

import csv
import math
from collections.abc import Container, Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.hard import families
from benchmarks.hard.case import Case
from benchmarks.hard.readers import read_case
from benchmarks.hard.report import Run
from benchmarks.solver.task import Answer, Goal, Indices
from benchmarks.solver.worker import NoReplyError, Worker

_UNLIMITED_SECONDS = 30.0
"""Stands in for the limit of a run that has none, in deciding when to kill it."""


def family_runs(
    data: Path, family: str, names: list[str], seed: int, limit: float, done: Container[tuple]
) -> Iterator[Run]:
    """Solvers take turns on each instance, so that a slow spell of the machine hits all alike."""
    with (data / "hard" / "suite.csv").open(newline="") as file:
        listed = [line for line in csv.DictReader(file) if line["family"] == family]
    own = families.FAMILIES[family]
    with ExitStack() as stack:
        workers = {name: Worker(families.__name__, own.building) for name in names}
        for worker in workers.values():
            stack.callback(worker.close)
        for row, line in enumerate(listed):
            path = data / "hard" / line["file"]
            instance = path.with_suffix("").stem
            if not (wanted := [n for n in names if (family, instance, n, seed) not in done]):
                continue
            case = read_case(path, line["format"]).shuffled(seed)
            best = float(line["best"]) * (-1 if line["sense"] == "min" else 1)
            for name in wanted:
                seconds = _UNLIMITED_SECONDS if name == families.UNLIMITED else limit
                goal, settings = Goal(math.inf, seconds, seed), {"family": family, "solver": name}
                try:
                    answer, failure = workers[name].solve(family, case, goal, settings), None
                except NoReplyError as error:
                    answer, failure = Answer(None, math.nan), str(error)
                outcome, value, gap = judge(case, answer.selected, best, own.tolerance)
                outcome = "crashed" if failure == "crashed" else outcome
                result = outcome, value, best, gap, round(answer.seconds, 4)
                yield Run(family, instance, name, seed, row, len(case), limit, *result)


def judge(
    case: Case, selected: Indices | None, best: float, tolerance: float
) -> tuple[str, float, float]:
    """The outcome, the value and the gap in percent."""
    if selected is None or not case.allows(selected):
        return "no answer" if selected is None else "infeasible", math.nan, 100.0
    value = case.value(selected)
    gap = 0.0 if abs(best - value) <= tolerance else 100 * (best - value) / abs(best)
    return "short" if gap > 0 else "reached", value, gap

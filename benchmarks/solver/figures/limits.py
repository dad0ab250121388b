"""How far a call runs past its time limit, by the wall clock around `solve`."""

import itertools
import time

import coterie
from benchmarks.solver.markdown import table
from benchmarks.solver.suite import Instance, largest_of_each_family

_CASES = list(itertools.product((0.1, 0.5), (1, 2)))


def measure(suite: list[Instance]) -> str:
    overruns = {}
    for instance in largest_of_each_family(suite):
        # The first call of a process loads the compiled code, which no limit covers.
        coterie.solve(instance.problem, time_limit=0.05)
        name = f"{instance.family}/{instance.name}"
        overruns[name] = [_overrun(instance.problem, *case) for case in _CASES]
    overruns["**worst**"] = list(map(max, zip(*overruns.values(), strict=True)))
    return table(
        "Milliseconds past the time limit (negative: it ended early)",
        ["Instance", *(f"{limit} s, threads={threads}" for limit, threads in _CASES)],
        ([name, *(f"{1000 * late:.1f}" for late in row)] for name, row in overruns.items()),
    )


def _overrun(problem: coterie.Problem, limit: float, threads: int) -> float:
    started = time.perf_counter()
    coterie.solve(problem, time_limit=limit, threads=threads)
    return time.perf_counter() - started - limit

"""Moves made in the same time by two threads and by one."""

import statistics

import coterie
from benchmarks.solver.markdown import table
from benchmarks.solver.suite import Instance, largest_of_each_family

_LIMIT = 0.3
_REPEATS = 9


def measure(suite: list[Instance]) -> str:
    rows = []
    for instance in largest_of_each_family(suite):
        # One and two threads take turns, so that a slow spell of the machine hits both.
        rates = [[_rate(instance, count, seed) for count in (1, 2)] for seed in range(_REPEATS)]
        one, two = map(statistics.median, zip(*rates, strict=True))
        ratio = f"{two / one:.2f}" if one else "-"
        rows.append([f"{instance.family}/{instance.name}", f"{one:,.0f}", f"{two:,.0f}", ratio])
    title = f"Moves a second, median of {_REPEATS} runs of up to {_LIMIT} s"
    return table(title, ["Instance", "One thread", "Two threads", "Ratio"], rows)


def _rate(instance: Instance, threads: int, seed: int) -> float:
    result = coterie.solve(instance.problem, time_limit=_LIMIT, threads=threads, seed=seed)
    return result.moves / result.elapsed

"""Up to a million items with three times as many conflicts or pairs, beside a one-pass greedy."""

import itertools
import time
from pathlib import Path

import numba
import numpy as np

import coterie
from benchmarks.hard.case import Case, symmetric
from benchmarks.hard.figures.process import apart, peak_megabytes
from benchmarks.hard.ours import as_problem
from benchmarks.solver.markdown import duration, table

_COUNTS = (100_000, 1_000_000)
_LIMIT = 3.0


def measure(_: Path) -> str:
    cases = itertools.product(("conflicts", "pairs"), _COUNTS)
    header = ["With", "Items", "Coterie", "Greedy", "Above greedy", "2% above after"]
    return table(
        f"Sparse problems, {_LIMIT:g} s, one thread",
        [*header, "`solve`", "`Problem(...)`", "Peak, MB"],
        ([kind, f"{count:,}", *apart(_row, kind, count, _LIMIT)] for kind, count in cases),
    )


def _row(kind: str, count: int, limit: float) -> list[str]:
    coterie.solve(as_problem(_case(kind, 20_000)), time_limit=0.2, threads=1)
    case, started = _case(kind, count), time.perf_counter()
    problem, built = as_problem(case), time.perf_counter()
    result = coterie.solve(problem, time_limit=limit, threads=1)
    seconds, peak = [time.perf_counter() - built, built - started], peak_megabytes()

    links = case.matrix + symmetric(count, case.conflicts, np.full(len(case.conflicts), -np.inf))
    rival = _one_pass(case.scores, links.indptr, links.indices, links.data)
    assert case.allows(result.selected) and case.allows(rival)
    ours, greedy = case.value(result.selected), case.value(rival)
    above = result.history[result.history[:, 1] >= 1.02 * greedy, 0]
    reached = duration(above[0]) if len(above) else "never"
    values = f"{ours:,.0f}", f"{greedy:,.0f}", f"{ours / greedy - 1:.2%}"
    return [*values, reached, *map(duration, seconds), peak]


def _case(kind: str, count: int) -> Case:
    """Uniform scores with conflicts, or normal scores and pair weights."""
    rng = np.random.default_rng(0)
    first = rng.integers(count, size=3 * count)
    pairs = np.column_stack([first, (first + rng.integers(1, count, 3 * count)) % count])
    if kind == "conflicts":
        return Case.of(scores=rng.random(count), conflicts=pairs)
    weights = symmetric(count, pairs, rng.normal(size=len(pairs)))
    return Case.of(scores=rng.normal(size=count), matrix=weights)


@numba.njit
def _one_pass(scores, starts, others, weights):
    """From the highest score down, take each item that still gains."""
    gains, chosen = scores.copy(), np.zeros(len(scores), np.bool_)
    for item in np.argsort(-scores):
        if gains[item] > 0:
            chosen[item] = True
            for link in range(starts[item], starts[item + 1]):
                gains[others[link]] += weights[link]
    return np.flatnonzero(chosen)

"""The cheapest labels for many sets."""

import math
from collections.abc import Generator, Mapping, Sequence

import numpy as np

from coterie._base.arrays import Indices
from coterie._runtime.limits import Limits
from coterie._runtime.result import Result, uninterrupted
from coterie._runtime.runner import Checker, Runner, Step
from coterie._runtime.schedule import Schedule
from coterie._runtime.streams import StreamPlan
from coterie.matching.cycles.costs import MultiCosts, PairCosts

_PATIENCE = 4


def consistent_labels(
    sizes: Sequence[int],
    costs: Mapping[tuple[int, int], PairCosts],
    *,
    unlisted: float = math.inf,
    seed: int = 0,
) -> list[Indices]:
    """An array per set, with the least `MultiCosts`. Equal labels match; -1 matches nothing."""
    whole = MultiCosts(sizes, costs, unlisted)
    return whole.per_set(uninterrupted(search_labels(whole, Limits(seed=seed))).selected)


def search_labels(costs: MultiCosts, limits: Limits) -> Result:
    """Search on one thread, until a limit is met or, with none, until rebuilds gain nothing.

    The result's `selected` holds a label per point. Values, and the target, are minus the cost.
    """
    from coterie.matching.cycles.stream import CycleStream  # This loads Numba.

    def steps() -> Generator[Step, None, None]:
        apart = np.arange(len(costs.set_of))
        yield Step(0, apart, -costs.total(apart), -costs.lower_bound(), urgent=True)
        stream = CycleStream(costs, limits.seed, math.inf if limits.limited else _PATIENCE)
        yield from Schedule([StreamPlan(lambda: stream, 1, 1)], run, limits.iterations).steps()

    run = Runner(Checker(lambda labels: (labels, -costs.total(labels))), limits)
    return run.result(run.run(steps()))

"""The cheapest labels for many sets."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.cycles.costs import MultiCosts, PairCosts
from coterie.search.methods import Limits
from coterie.search.running import Cheapest, Minimisation, Progress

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
    found = search_labels(whole, Limits(seed=seed))
    if found.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return whole.per_set(found.answer)


def search_labels(costs: MultiCosts, limits: Limits, progress: Progress | None = None) -> Cheapest:
    """Search on one thread, until a limit is met or, with none, until rebuilds gain nothing."""
    from coterie.matching.cycles.stream import CycleStream  # These load Numba.
    from coterie.search.plans import load_kernels
    from coterie.search.schedule import Plan

    if any(len(block.edge_costs) for block in costs.blocks.values()):
        load_kernels(False)
    limited = limits.time_limit is not None or limits.iterations is not None
    search = Minimisation(costs.total, np.arange(len(costs.set_of)), limits)
    stream = CycleStream(costs, limits.seed, math.inf if limited else _PATIENCE)
    plan = Plan(lambda _: stream, 1, 1, limits.iterations)
    return search.run(plan, costs.lower_bound(), progress)

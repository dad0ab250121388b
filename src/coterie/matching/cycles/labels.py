"""The cheapest labels for many sets."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coterie.matching.cycles.costs import MultiCosts, PairCosts
from coterie.problem.arrays import Indices
from coterie.search.methods import Limits
from coterie.search.running import Cheapest, Minimisation, Progress

_PATIENCE = 4


class ConsistentLabels(NamedTuple):
    labels: list[Indices]
    """An array per set. Equal labels match; -1 matches nothing."""
    cost: float


def consistent_labels(
    sizes: Sequence[int],
    costs: Mapping[tuple[int, int], PairCosts],
    *,
    unlisted: float = math.inf,
    seed: int = 0,
    rounds: int | None = None,
) -> ConsistentLabels:
    """Minimise the `MultiCosts` of these arguments, which are not checked."""
    whole = MultiCosts(sizes, costs, unlisted)
    found = search_labels(whole, Limits(seed=seed), rounds=rounds)
    if found.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return ConsistentLabels(whole.per_set(found.answer), found.cost)


def search_labels(
    costs: MultiCosts,
    limits: Limits,
    progress: Progress | None = None,
    *,
    rounds: int | None = None,
) -> Cheapest:
    """Search on one thread, until a limit is met or `rounds` rebuilds in a row gain nothing."""
    from coterie.matching.cycles.stream import CycleStream  # These load Numba.
    from coterie.search.plans import load_kernels
    from coterie.search.schedule import Plan

    if any(len(block.edge_costs) for block in costs.blocks.values()):
        load_kernels(False)
    limited = limits.time_limit is not None or limits.iterations is not None
    search = Minimisation(costs.total, np.arange(len(costs.set_of)), limits)
    stream = CycleStream(costs, limits.seed, rounds or (math.inf if limited else _PATIENCE))
    plan = Plan(lambda _: stream, 1, 1, limits.iterations)
    return search.run(plan, costs.lower_bound(), progress)

"""What no selection can exceed."""

import math
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats
from coterie.search.model import NO_PAIRS, Model
from coterie.search.result import Result


def upper_bound(model: Model, *, whole: bool) -> float:
    """The value if the best items that fit the size each earned all their positive pairs."""
    hopes = model.promise[model.items]
    if model.pairs.kind == NO_PAIRS and len(model.conflicts.sets.columns):
        hopes = _best_per_set(model, hopes)
    size = min(max(int(np.count_nonzero(hopes > 0)), model.min_size), model.max_size, len(hopes))
    if 0 < size < len(hopes):
        hopes.partition(-size)
    bound = model.base + float(hopes[len(hopes) - size :].sum())
    return float(math.floor(bound)) if whole else bound


def _best_per_set(model: Model, hopes: Floats) -> Floats:
    """A set yields one item at most. With scores alone, this is often the optimum itself."""
    homes = model.conflicts.sets.homes(len(model.promise))
    best = np.full(homes.max() + 1, -np.inf)
    np.maximum.at(best, homes[model.items], hopes)
    return best[best > -np.inf]


def rebounded(result: Result, bound: float) -> Result:
    """`result` under another valid bound, with the status that this gives it."""
    reason = result.stop_reason
    if result.value >= bound:
        reason = "proved" if reason == "iterations" else reason
        return replace(result, bound=result.value, status="optimal", stop_reason=reason)
    reason = "iterations" if reason == "proved" else reason
    return replace(result, bound=bound, status="feasible", stop_reason=reason)

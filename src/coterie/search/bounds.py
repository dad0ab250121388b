"""What no selection can exceed."""

import math

import numpy as np

from coterie.search.model import Model


def upper_bound(model: Model, *, whole: bool) -> float:
    """The value if the best items that fit the size each earned all their positive pairs."""
    hopes = model.promise[model.items]
    size = min(max(int(np.count_nonzero(hopes > 0)), model.min_size), model.max_size)
    if 0 < size < len(hopes):
        hopes.partition(-size)
    bound = model.base + float(hopes[len(hopes) - size :].sum())
    return float(math.floor(bound)) if whole else bound

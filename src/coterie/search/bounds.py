"""What no selection can exceed."""

import math

import numpy as np

from coterie.problem.weights import Weights
from coterie.search.model import Model


def upper_bound(weights: Weights, model: Model) -> float:
    """The value if the best items that fit the size each earned all their positive pairs."""
    items = model.items
    hopes = np.sort(model.gain[items] + (weights.upside - weights.scores)[items])[::-1]
    size = min(max(int(np.count_nonzero(hopes > 0)), model.min_size), model.max_size)
    bound = model.base + float(hopes[:size].sum())
    return float(math.floor(bound)) if weights.whole else bound

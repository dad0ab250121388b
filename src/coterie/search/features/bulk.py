"""Steps that change many items at once, for selections that are too large for a shortlist."""

import numpy as np

from coterie._base.arrays import Indices
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.picks import fill
from coterie.search.features.scan import Late
from coterie.search.features.shortlist import MOST_FREED

_MOST_STEPS = 30


def ascend(indexed: IndexedProblem, selected: Indices, late: Late) -> Indices:
    """Choose afresh by each item's gain, for as long as that pays. The result is no worse.

    Balancing items would overshoot, all leaning the same way. So present items get a bonus for
    staying, which is bisected between one that changes too much and one that changes nothing.
    """
    value, gains = indexed.value(selected), indexed.gains(selected)
    low, high, bonus = 0.0, float(np.ptp(gains) + np.abs(gains).max()), 0.0
    for _ in range(_MOST_STEPS):
        if late():
            break
        biased = gains - bonus
        biased[selected] += 2 * bonus
        other = fill(indexed, biased)
        if np.array_equal(other, selected):
            if not bonus or indexed.pairs.scale >= 0:
                break
            high = bonus
        elif (reached := indexed.value(other)) > value and indexed.rules.allows(other):
            selected, value, gains = other, reached, indexed.gains(other)
            low, high = 0.0, 2 * bonus or high
            if not bonus:
                continue
        elif indexed.pairs.scale >= 0 and len(selected) <= MOST_FREED:
            break
        else:
            low = bonus
        bonus = (low + high) / 2
    return selected

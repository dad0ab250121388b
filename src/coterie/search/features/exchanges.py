"""The check of a selection against all items: would one addition, drop or exchange improve it?"""

import numpy as np

from coterie._base.arrays import Indices
from coterie.search.features import scan
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.shortlist import MOST_FREED, weakest

_CANDIDATES = 4
_ROUNDING = 1e-12


def best_exchange(
    indexed: IndexedProblem, selected: Indices, late: scan.Late
) -> tuple[Indices | None, Indices]:
    """The best valid selection one step away, if it is better; and each item's best replacements.

    Of a large selection, only the items that contribute least are tried.
    """
    tried, worth = weakest(indexed, selected, MOST_FREED), indexed.value(selected)
    nothing, steps, suggested = tried[:0], [], [tried[:0]]
    if len(selected) < indexed.rules.largest_size:
        hits = indexed.best_additions(selected, [nothing], _CANDIDATES, late)
        suggested.append(hits.items[hits.items >= 0])
        steps += [(gain, -1, new) for gain, new in zip(hits.gains[0], hits.items[0], strict=True)]
    for top in range(0, len(tried), scan.MOST_QUERIES):
        batch = tried[top : top + scan.MOST_QUERIES]
        extras = [batch[batch != item] for item in batch]
        hits = indexed.best_additions(np.setdiff1d(selected, batch), extras, _CANDIDATES, late)
        suggested.append(hits.items[hits.items >= 0])
        for old, loss, items, gains in zip(
            batch, indexed.gains(selected, batch), *hits, strict=True
        ):
            steps += [(gain - loss, old, new) for gain, new in zip(gains, items, strict=True)]
            steps.append((-loss, old, -1))
    for change, old, new in sorted(steps, reverse=True):
        if change <= 0:
            break
        other = np.union1d(selected[selected != old], np.array([new] if new >= 0 else [], np.int64))
        if indexed.value(other) > worth + _ROUNDING * abs(worth) and indexed.rules.allows(other):
            return other, np.concatenate(suggested)
    return None, np.concatenate(suggested)

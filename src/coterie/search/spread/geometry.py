"""What the search for a spread asks of the rows."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, largest
from coterie.problem.distances import Distances

_FARTHEST = 2000
_MOST_PAIRS = 4_000_000


def farthest_first(
    distances: Distances, chosen: Indices, items: Indices, size: int
) -> tuple[Indices, float]:
    """Add the farthest of `items` until there are `size`, and say how far the last one was.

    One pass over all items serves many picks: they are made among the farthest, for as long as no
    other item could be farther.
    """
    if not len(chosen):
        chosen = items[[distances.nearest(items, items[:1])[0].argmax()]]
    picks, fresh, reach = chosen.tolist(), chosen, np.inf
    gaps = np.where(np.isin(items, chosen), -1.0, np.inf)
    while len(picks) < size and gaps.max(initial=-1) >= 0:
        for band in distances.bands(np.arange(len(items)), len(fresh)):
            gaps[band] = np.minimum(gaps[band], distances.between(items[band], fresh).min(axis=1))
        few = largest(gaps, _FARTHEST)
        own, before = gaps[few], len(picks)
        floor, table = (
            max(own.min(), 0) if len(few) < len(items) else 0,
            distances.between(items[few], items[few]),
        )
        while len(picks) < size and own[best := own.argmax()] >= floor:
            picks.append(items[few[best]])
            reach, own = own[best], np.minimum(own, table[best])
            own[best] = gaps[few[best]] = -1
        fresh = np.array(picks[before:])
    return np.sort(picks), float(reach)


def crowding(distances: Distances, items: Indices, chosen: Indices, reach: float) -> Floats:
    """How much each item is in the way of the chosen ones: about 1 for each within reach."""
    crowd = np.empty(len(items))
    for band in distances.bands(np.arange(len(items)), len(chosen)):
        ratios = distances.between(items[band], chosen) / (reach or 1.0)
        crowd[band] = np.clip(5 * (1.15 - ratios), 0, 1).sum(axis=1)
    return crowd


class ClosePairs(NamedTuple):
    """Pairs of positions, closest first. All pairs that are closer than `reach` are here."""

    ends: Indices
    lengths: Floats
    reach: float
    exact: bool


def close_pairs(distances: Distances, items: Indices, reach: float, exact: bool) -> ClosePairs:
    """Those up to `reach`, or if they are too many, the closest."""
    keys, lengths = np.zeros(0, np.int64), np.zeros(0)
    for band in distances.bands(np.arange(len(items)), len(items)):
        table = (distances.exact if exact else distances.between)(items[band], items[band[0] :])
        rows, columns = np.nonzero(table <= reach)
        rows, columns = rows[rows < columns], columns[rows < columns]
        keys = np.append(keys, band[rows] << 32 | band[0] + columns)
        lengths = np.append(lengths, table[rows, columns])
        if len(keys) > _MOST_PAIRS:
            reach = float(np.nextafter(np.median(lengths), -np.inf))
            keys, lengths = keys[lengths <= reach], lengths[lengths <= reach]
    order = lengths.argsort()
    ends = np.column_stack([keys[order] >> 32, keys[order] & 0xFFFFFFFF])
    return ClosePairs(ends, lengths[order], reach, exact)

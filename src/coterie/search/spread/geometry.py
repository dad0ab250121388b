"""What the search for a spread asks of the rows."""

from typing import NamedTuple

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Floats, Indices, Rows, largest
from coterie.problem.distances import Distances

_FARTHEST = 1500
_MOST_PAIRS = 4_000_000


def farthest_first(
    distances: Distances, chosen: Indices, items: Indices, size: int
) -> tuple[Indices, float]:
    """Add the farthest of `items` until there are `size`, and say how far the last one was.

    One pass over all items serves many picks: they are made among the farthest, for as long as no
    other item could be farther.
    """
    if not len(chosen):
        chosen = items[[distances.closest(items, items[:1])[0].argmax()]]
    picks, fresh, reach = chosen.tolist(), chosen, np.inf
    gaps = np.where(np.isin(items, chosen), -1.0, np.inf)
    while len(picks) < size and gaps.max(initial=-1) >= 0:
        gaps = np.minimum(gaps, distances.closest(items, fresh)[0])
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
    """For each item, the positions of all that lie within `reach` of it, and their distances."""

    rows: Rows
    lengths: Floats
    reach: float

    def within(self, radius: float) -> Rows:
        kept = np.flatnonzero(self.lengths <= radius)
        return Rows(kept.searchsorted(self.rows.starts), self.rows.columns[kept])


def close_pairs(
    distances: Distances, items: Indices, conflicts: Rows, reach: float, exact: bool
) -> ClosePairs:
    """Those up to `reach` or, of too many, the closest. `conflicts` count as a distance of -1."""
    with clock.paused():
        from scipy.sparse import csr_array

    first, second = (ends.astype(np.int32) for ends in conflicts.pairs().T)
    lengths = np.full(len(first), -1.0)
    for band in distances.bands(np.arange(len(items)), len(items)):
        table = (distances.exact if exact else distances.between)(items[band], items[band[0] :])
        owners, positions = conflicts.entries(band)
        later = conflicts.columns[positions] > owners
        table[owners[later] - band[0], conflicts.columns[positions[later]] - band[0]] = np.nan
        rows, columns = np.nonzero(np.triu(table <= reach, 1))
        first = np.append(first, (band[0] + rows).astype(np.int32))
        second = np.append(second, (band[0] + columns).astype(np.int32))
        lengths = np.append(lengths, table[rows, columns])
        if np.count_nonzero(lengths >= 0) > _MOST_PAIRS:
            reach = float(np.nextafter(np.median(lengths[lengths >= 0]), -np.inf))
            first, second, lengths = (part[lengths <= reach] for part in (first, second, lengths))
    ends = np.append(first, second), np.append(second, first)
    matrix = csr_array((np.tile(lengths, 2), ends), shape=(len(items), len(items)))
    listed = Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))
    return ClosePairs(listed, matrix.data, reach)

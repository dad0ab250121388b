"""Fresh starts for a coherent selection: from an anchor, move to the mean of its companions."""

import numpy as np

from coterie._base.arrays import Indices, champions, largest
from coterie.search.features import scan
from coterie.search.features.bulk import ascend
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.picks import fill

_MOST_COMPANIONS = 64
_GROWTH = (0.06, 0.15, 0.35, 0.7, 1.0)
"""Taking few companions at first lets them choose the direction, as a greedy search does."""

_CLOSE_ENTRIES = 2**20


def restart(
    indexed: IndexedProblem,
    promising: Indices,
    size: int,
    random: np.random.Generator,
    late: scan.Late,
) -> Indices:
    """A selection of about `size` items with no conflict, grown from the best of many anchors."""
    pairs, include = indexed.pairs, indexed.rules.include
    available = indexed.open_beside(include)
    share = scan.MOST_QUERIES // 4
    anchors = np.concatenate(
        [
            _close_items(indexed, np.flatnonzero(available), 2 * share, random, late),
            random.permutation(promising)[:share],
            random.choice(np.flatnonzero(available), share),
        ]
    )
    # Few companions from a thinned crowd lie as far around an anchor as many from all of it.
    thinned = available & (random.random(len(available)) * size < _MOST_COMPANIONS)
    base, barred = pairs.summed(include), (thinned if thinned.any() else available) - 1
    sums = base + size / 2 * pairs.vectors[anchors].astype(np.float64)
    for grown in _GROWTH:
        count = 1 + int(grown * (min(size, _MOST_COMPANIONS) - 1))
        hits = scan.best_companions(pairs, indexed.scores, sums, barred, count, late)
        circles = [_one_per_home(indexed, items[items >= 0]) for items in hits.items]
        sums = np.array([base + size / len(items) * pairs.summed(items) for items in circles])
    best = np.argmax([indexed.value(np.append(include, items)) for items in circles])
    return ascend(indexed, fill(indexed, indexed.scores + pairs.dots(sums[best])), late)


def _one_per_home(indexed: IndexedProblem, ranked: Indices) -> Indices:
    main_sets = np.unique_inverse(indexed.main_sets[ranked])[1]
    return ranked[champions(-np.arange(len(ranked), dtype=np.float64), main_sets)]


def _close_items(
    indexed: IndexedProblem,
    items: Indices,
    count: int,
    random: np.random.Generator,
    late: scan.Late,
) -> Indices:
    """Items with a very similar partner: a small tight cluster has no other sign among millions.

    Sorting by the side of some random planes that each item lies on makes such partners neighbours.
    """
    vectors = indexed.pairs.vectors
    planes = random.standard_normal((32, vectors.shape[1])).astype(vectors.dtype)
    middles = np.median(scan.products(vectors[random.choice(items, 255)], planes), axis=0)
    codes = np.empty(len(vectors), np.uint32)
    for top, band in scan.bands(vectors, planes, late):
        codes[top : top + len(band)] = np.packbits(band > middles.astype(band.dtype)).view(">u4")
    order = np.sort(codes[items].astype(np.int64) << 24 | items) & 2**24 - 1
    closeness, step = np.empty(len(order) - 1), max(1, _CLOSE_ENTRIES // vectors.shape[1])
    for top in range(0, len(closeness), step):
        rows = vectors.take(order[top : top + step + 1], axis=0)
        closeness[top : top + step] = np.einsum("ij,ij->i", rows[:-1], rows[1:])
    closeness[indexed.main_sets[order[:-1]] == indexed.main_sets[order[1:]]] = -np.inf
    return order[largest(closeness, count)]

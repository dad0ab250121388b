"""Undoing a slide along an outline.

On a smooth curve, pairs that are all one point along still fit a smooth warp, and no single pair
can move back by itself. So whole stretches are moved at once.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial.distance import pdist, squareform

from coterie._base.arrays import Indices, distinct
from coterie.matching.points.sets import Alignment, PointSets

_CHAINED = 0.72
"""On outlines, this share of a spanning tree's points have two neighbours. At random, 0.57 do."""

_MOST_POINTS, _MOST_STRETCHES = 2000, 16


def outline_order(sets: PointSets) -> Indices | None:
    """The target's points in order along the curves that they lie on, if they do."""
    if not 8 <= len(sets.target) <= _MOST_POINTS:
        return None
    tree = csgraph.minimum_spanning_tree(squareform(pdist(sets.target) + 1e-6))
    if np.mean(np.bincount(np.concatenate(tree.nonzero())) == 2) < _CHAINED:
        return None
    end = csgraph.breadth_first_order(tree, 0, directed=False)[0][-1]
    return np.asarray(csgraph.depth_first_order(tree, end, directed=False)[0], np.int64)


def slides(
    sets: PointSets, match: Alignment, order: Indices, random: np.random.Generator
) -> Iterator[Indices]:
    """The pairs with all of them, or one stretch, moved a point along in either direction.

    A stretch that has slid has a point left over at each end, in one set or the other.
    """
    pairs, count, positions = match.pairs, len(order), np.argsort(order)
    own = positions[pairs[:, 1]]
    alone = sets.target_tree.query(np.delete(match.places, pairs[:, 0], axis=0))[1]
    cuts = distinct(np.append(positions[alone], np.delete(positions, pairs[:, 1])))
    stretches = random.permutation(np.column_stack([cuts, np.roll(cuts, -1)]))[:_MOST_STRETCHES]
    for first, last in [(0, count - 1), *stretches.tolist()]:
        inside = (own - first) % count <= (last - first) % count
        for step in (1, -1):
            moved = np.column_stack([pairs[inside, 0], order[(own[inside] + step) % count]])
            moved = moved[sets.candidates.allows(moved) & sets.candidates.spares_pins(moved)]
            if len(moved):
                yield np.vstack([moved, pairs[~inside & ~np.isin(pairs[:, 1], moved[:, 1])]])

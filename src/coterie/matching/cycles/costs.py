"""What it costs to give points of different sets the same label."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices


class PairCosts(NamedTuple):
    """The matching problem between two sets. Leaving a point unmatched is free."""

    pairs: Indices
    """(k, 2) distinct assignments: a point of the first set, and one of the second."""
    costs: Floats
    edges: Indices = np.zeros((0, 2), np.int64)
    """(e, 2) rows of `pairs`."""
    edge_costs: Floats = np.zeros(0)
    """Each is paid once if both of its assignments are made."""


class Block(NamedTuple):
    """`PairCosts` with the points of all sets numbered end to end."""

    left: Indices
    right: Indices
    costs: Floats
    first: Indices
    second: Indices
    edge_costs: Floats


class MultiCosts:
    """The sum of the matching problems between some pairs of sets.

    A labeling is one array over the points of all sets, end to end. Points match if their labels
    are equal, so an unmatched point has a label of its own. `unlisted` is the cost of a match that
    its two sets' `PairCosts` leaves out; between sets that have none, matches are free.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        costs: Mapping[tuple[int, int], PairCosts],
        unlisted: float = math.inf,
    ) -> None:
        self.unlisted = unlisted
        self.starts = np.cumsum([0, *sizes], dtype=np.int64)
        self.set_of = np.repeat(np.arange(len(sizes)), np.diff(self.starts))
        self.linked = np.zeros((len(sizes), len(sizes)))
        self.blocks: dict[tuple[int, int], Block] = {}
        for (g, h), pair in costs.items():
            self.linked[g, h] = self.linked[h, g] = 1.0
            left, right = (np.reshape(pair.pairs, (-1, 2)) + self.starts[[g, h]]).astype(np.int64).T
            first, second = np.ascontiguousarray(pair.edges.T, np.int64)
            unary = np.asarray(pair.costs, np.float64)
            self.blocks[g, h] = Block(left, right, unary, first, second, pair.edge_costs)

    def members(self, labels: Indices, points: Indices) -> Floats:
        """A row per label, with a 1 for each set that has the label on one of `points`."""
        table = np.zeros((labels.max(initial=-1) + 1, len(self.linked)))
        table[labels, self.set_of[points]] = 1.0
        return table

    def total(self, labels: Indices) -> float:
        cost, listed = 0.0, 0
        for block in self.blocks.values():
            made = labels[block.left] == labels[block.right]
            if count := int(np.count_nonzero(made)):
                both = made.take(block.first) & made.take(block.second)
                cost += float(block.costs[made].sum() + block.edge_costs[both].sum())
                listed += count
        members = self.members(np.unique(labels, return_inverse=True)[1], np.arange(len(labels)))
        missing = round(float((members @ self.linked * members).sum()) / 2) - listed
        return cost + missing * self.unlisted if missing else cost

    def assignments(self, labels: Indices) -> list[tuple[int, int, int]]:
        """The matches that are made: two sets, and a row of their `PairCosts.pairs`."""
        return [
            (g, h, row)
            for (g, h), block in self.blocks.items()
            for row in np.flatnonzero(labels[block.left] == labels[block.right]).tolist()
        ]

    def lower_bound(self) -> float:
        """The cost if every point had its best assignment, with all of its negative edges."""
        bound = 0.0
        for block in self.blocks.values():
            count, halves = len(block.costs), np.minimum(block.edge_costs, 0) / 2
            bounds = block.costs + np.bincount(block.first, halves, count)
            bounds += np.bincount(block.second, halves, count)
            bound += max(_sum_of_least(block.left, bounds), _sum_of_least(block.right, bounds))
        return bound

    def per_set(self, labels: Indices) -> list[Indices]:
        """An array per set: shared labels count from 0 as they first appear; the rest are -1."""
        _, firsts, slots, counts = np.unique(
            labels, return_index=True, return_inverse=True, return_counts=True
        )
        shared = np.flatnonzero(counts > 1)
        numbers = np.full(len(counts), -1, np.int64)
        numbers[shared[np.argsort(firsts[shared])]] = np.arange(len(shared))
        return np.split(numbers[slots], self.starts[1:])[:-1]


def _sum_of_least(points: Indices, costs: Floats) -> float:
    least = np.zeros(points.max(initial=0) + 1)
    np.minimum.at(least, points, costs)
    return float(least.sum())

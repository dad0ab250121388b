"""A small dense problem that stands for the neighbourhood of a selection."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, largest
from coterie.problem import Problem, assembled, matrices
from coterie.problem.rules import LINEAR
from coterie.problem.weights import DensePairs, PairObjective
from coterie.search.features import scan
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.picks import Choice

MOST_FREED = 192
"""Of a larger selection only so many items are put in question at a time."""


_BALANCED_BY_GAIN, _COHERENT_BY_GAIN = 128, 640
"""Gains say much about coherent items; those of balanced ones turn with every exchange."""

_MOST_FELLOWS = 12
_ALL_FELLOWS = 600


class Shortlist(NamedTuple):
    """A selection of `problem`, with the `kept` items, is valid in the large problem."""

    problem: Problem
    items: Indices
    kept: Indices

    def narrowed(self, selected: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.items, selected))

    def widened(self, positions: Indices) -> Indices:
        return np.sort(np.append(self.kept, self.items[positions]))


def weakest(indexed: IndexedProblem, selected: Indices, count: int) -> Indices:
    """The movable items that contribute least."""
    movable = indexed.movable(selected)
    return movable[largest(-indexed.gains(selected, movable), count)]


def around(
    indexed: IndexedProblem, selected: Indices, freed: Indices, suggested: Indices
) -> Shortlist:
    """The `freed` items of a selection, and their rivals for a place.

    These are the items that would add most, the best in each freed item's set, and `suggested`.
    """
    kept = np.setdiff1d(selected, freed, assume_unique=True)
    choice = Choice.beside(indexed, kept)
    gains = indexed.gains(selected)[choice.items]
    gains[np.searchsorted(choice.items, freed)] = -np.inf
    count = _BALANCED_BY_GAIN if indexed.pairs.scale < 0 else _COHERENT_BY_GAIN
    listed = [freed, choice.items[choice.promising(gains, count)]]
    if indexed.rules.kinds & LINEAR:
        listed += _within_rows(indexed, selected, freed, choice.items, count)
    members = indexed.rules.sets.members
    each = min(_MOST_FELLOWS, 1 + _ALL_FELLOWS // max(1, len(freed)))
    for home in indexed.main_sets[freed].tolist():
        if home < len(indexed.rules.sets.exact):
            fellows = _found(choice.items, members.row(home).astype(np.int64))
            listed.append(choice.items[fellows[largest(gains[fellows], each)]])
    listed.append(choice.items[_found(choice.items, suggested)])
    items = np.unique(np.concatenate(listed))
    weights, rules = _weights(indexed, kept, items), indexed.rules.restricted(items, kept)
    return Shortlist(assembled(weights, rules, range(len(items))), items, kept)


def _within_rows(
    indexed: IndexedProblem, selected: Indices, freed: Indices, items: Indices, count: int
) -> list[Indices]:
    """The best `items` for their costs: of all, and in each quota that holds a freed item."""
    worth, rules = indexed.per_cost(indexed.gains(selected)), indexed.rules
    members = rules.quotas.rows.members
    rows = np.flatnonzero(members.count_marked(rules.mask(freed)))
    each = 1 + _ALL_FELLOWS // 2 // max(1, len(rows))
    fellows = [
        items[_found(items, members.row(row).astype(np.int64))] for row in rows[:_ALL_FELLOWS]
    ]
    return [
        items[largest(worth[items], count)],
        *(own[largest(worth[own], each)] for own in fellows),
    ]


def _found(ordered: Indices, wanted: Indices) -> Indices:
    """The positions in `ordered` of those wanted that are there."""
    places = np.searchsorted(ordered, wanted)
    inside = places < len(ordered)
    return np.compress(ordered[places[inside]] == wanted[inside], places[inside])


def _weights(indexed: IndexedProblem, kept: Indices, items: Indices) -> PairObjective:
    pairs = indexed.pairs
    vectors, dense = pairs.vectors[items].astype(np.float64), matrices.padded_square(len(items))
    np.multiply(scan.products(vectors, vectors), pairs.scale / 2, dense[:, : len(items)])
    np.fill_diagonal(dense, 0.0)
    scores = indexed.scores[items] + pairs.dots(pairs.summed(kept), items)
    return PairObjective.from_parts(scores, DensePairs(dense))

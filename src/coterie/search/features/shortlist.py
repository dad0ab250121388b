"""A small dense problem that stands for the neighbourhood of a selection."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Rows
from coterie.problem import Problem, assembled, matrices
from coterie.problem.rules import Rules, Sets
from coterie.problem.weights import DensePairs, PairObjective
from coterie.search.features import scan
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.picks import Choice, largest

MOST_FREED = 192
"""Of a larger selection only so many items are put in question at a time."""


_DIVERSE_BY_GAIN, _COHERENT_BY_GAIN = 128, 640
"""Gains say much about coherent items; those of diverse ones turn with every exchange."""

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


def weakest(catalogue: Catalogue, selected: Indices, count: int) -> Indices:
    """The movable items that contribute least."""
    movable = catalogue.movable(selected)
    return movable[largest(-catalogue.gains(selected, movable), count)]


def around(
    catalogue: Catalogue, selected: Indices, freed: Indices, suggested: Indices
) -> Shortlist:
    """The `freed` items of a selection, and their rivals for a place.

    These are the items that would add most, the best in each freed item's set, and `suggested`.
    """
    kept = np.setdiff1d(selected, freed, assume_unique=True)
    choice = Choice.beside(catalogue, kept)
    gains = catalogue.gains(selected)[choice.items]
    gains[np.searchsorted(choice.items, freed)] = -np.inf
    count = _DIVERSE_BY_GAIN if catalogue.pairs.scale < 0 else _COHERENT_BY_GAIN
    listed = [freed, choice.items[choice.promising(gains, count)]]
    members = catalogue.rules.sets.members
    each = min(_MOST_FELLOWS, 1 + _ALL_FELLOWS // max(1, len(freed)))
    for home in catalogue.homes[freed].tolist():
        if home < len(catalogue.rules.sets.exact):
            fellows = _found(choice.items, members.row(home).astype(np.int64))
            listed.append(choice.items[fellows[largest(gains[fellows], each)]])
    listed.append(choice.items[_found(choice.items, suggested)])
    items = np.unique(np.concatenate(listed))
    weights, rules = _weights(catalogue, kept, items), _rules(catalogue, kept, items)
    return Shortlist(assembled(weights, rules, range(len(items))), items, kept)


def _found(ordered: Indices, wanted: Indices) -> Indices:
    """The positions in `ordered` of those wanted that are there."""
    places = np.searchsorted(ordered, wanted)
    inside = places < len(ordered)
    return np.compress(ordered[places[inside]] == wanted[inside], places[inside])


def _weights(catalogue: Catalogue, kept: Indices, items: Indices) -> PairObjective:
    pairs = catalogue.pairs
    vectors, dense = pairs.vectors[items].astype(np.float64), matrices.padded_square(len(items))
    np.multiply(scan.products(vectors, vectors), pairs.scale / 2, dense[:, : len(items)])
    np.fill_diagonal(dense, 0.0)
    scores = catalogue.scores[items] + pairs.dots(pairs.summed(kept), items)
    return PairObjective.from_parts(scores, DensePairs(dense))


def _rules(catalogue: Catalogue, kept: Indices, items: Indices) -> Rules:
    rules = catalogue.rules
    owners, positions = catalogue.sets_of.entries(items)
    sets = catalogue.sets_of.columns[positions]
    binding = (np.bincount(sets, minlength=len(rules.sets.exact)) > 1) | catalogue.unmet(kept)
    numbers, listed = np.flatnonzero(binding), binding[sets]
    members = Rows.from_entries(
        len(numbers), numbers.searchsorted(sets[listed]), items.searchsorted(owners[listed])
    )
    owners, positions = rules.conflicts.entries(items)
    others = rules.conflicts.columns[positions]
    both = np.isin(others, items)
    return replace(
        Rules.none(len(items)),
        sets=Sets(members, rules.sets.exact[numbers], tuple(rules.sets.labels[k] for k in numbers)),
        conflicts=Rows.from_entries(
            len(items), items.searchsorted(owners[both]), items.searchsorted(others[both])
        ),
        min_size=max(0, rules.min_size - len(kept)),
        max_size=rules.largest_size - len(kept),
    )

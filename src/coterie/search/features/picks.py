"""Choosing by item values alone, with whole-array operations, so that any size is quick."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.search.features.catalogue import Catalogue, Mask

_MOST_REFILLS = 20


def largest(values: Floats, count: int) -> Indices:
    """The positions of the `count` largest values, in order of position; the first among equals."""
    if count >= len(values) or count <= 0:
        return np.arange(min(max(count, 0), len(values)))
    least = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > least)
    return np.sort(np.append(above, np.flatnonzero(values == least)[: count - len(above)]))


def champions(values: Floats, homes: Indices) -> Indices:
    """The position of the largest value in each home."""
    best = np.full(homes.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, homes, values)
    tied = np.flatnonzero(values == best[homes])
    first = np.full(len(best), len(values))
    np.minimum.at(first, homes[tied], tied)
    return np.compress(first[homes[tied]] == tied, tied)


class Choice(NamedTuple):
    """What may be added to some items, if only sizes and one set per item are kept to."""

    items: Indices
    homes: Indices | None
    """None if no two items share one."""
    needed: Mask
    """Whether an item's home must be given an item."""
    least: int
    most: int

    @classmethod
    def beside(cls, catalogue: Catalogue, kept: Indices) -> Choice:
        rules, available = catalogue.rules, catalogue.open_beside(kept)
        items, unmet = np.flatnonzero(available), catalogue.unmet(kept)
        homes, needed = catalogue.homes[items], np.zeros(len(items), bool)
        if unmet.any():
            # A set with members at home elsewhere may be met by one of those.
            residents = np.bincount(homes, minlength=len(unmet))[: len(unmet)]
            unmet &= residents == rules.sets.members.count_marked(available)
            needed = np.isin(homes, np.flatnonzero(unmet))
        least, most = max(0, rules.min_size - len(kept)), max(0, rules.largest_size - len(kept))
        return cls(items, homes if len(unmet) else None, needed, least, most)

    def among(self, positions: Indices) -> Choice:
        homes = None if self.homes is None else np.unique_inverse(self.homes[positions])[1]
        return self._replace(
            items=self.items[positions], homes=homes, needed=self.needed[positions]
        )

    def leaders(self, values: Floats) -> Indices:
        return np.arange(len(values)) if self.homes is None else champions(values, self.homes)

    def best(self, values: Floats) -> Indices:
        """The positions with the greatest sum of `values`, which has an entry per position."""
        leaders = self.leaders(values)
        worth = np.where(self.needed[leaders], np.inf, values[leaders])
        size = min(max(int(np.count_nonzero(worth > 0)), self.least), self.most)
        return leaders[largest(worth, size)]

    def promising(self, values: Floats, count: int) -> Indices:
        """Up to `count` positions: the best of all, and the best of the best homes."""
        leaders = self.leaders(values)
        best = leaders[largest(values[leaders], count // 2)]
        rest = values.copy()
        rest[best] = np.inf
        return largest(rest, count)


def fill(catalogue: Catalogue, values: Floats, kept: Indices | None = None) -> Indices:
    """A selection of high `values` with no conflict. It may be too small, or leave a set unmet."""
    selected = catalogue.rules.include if kept is None else kept
    for _ in range(_MOST_REFILLS):
        choice = Choice.beside(catalogue, selected)
        wanted = choice.items[choice.best(values[choice.items])]
        peaceful = _without_clashes(catalogue, wanted[np.argsort(-values[wanted], kind="stable")])
        selected = np.sort(np.append(selected, peaceful))
        if len(peaceful) == len(wanted):
            break
    return selected


def _without_clashes(catalogue: Catalogue, ranked: Indices) -> Indices:
    """The items that clash with none before them."""
    rank = np.full(catalogue.rules.count, len(ranked))
    rank[ranked] = np.arange(len(ranked))
    owners, positions = catalogue.sets_of.entries(ranked)
    beaten = np.ones(len(owners), bool)
    beaten[np.unique(catalogue.sets_of.columns[positions], return_index=True)[1]] = False
    conflicts = catalogue.rules.conflicts
    ends, positions = conflicts.entries(ranked)
    later = rank[conflicts.columns[positions]] < rank[ends]
    return np.setdiff1d(ranked, np.append(owners[beaten], ends[later]))

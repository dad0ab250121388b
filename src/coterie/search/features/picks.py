"""Choosing by item values alone, with whole-array operations, so that any size is quick."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask, champions, largest
from coterie.search.features.indexed import IndexedProblem

_MOST_REFILLS = 20


class Choice(NamedTuple):
    """What may be added to some items, if only sizes and one set per item are kept to."""

    items: Indices
    main_sets: Indices | None
    """None if no two items share one."""
    needed: Mask
    """Whether an item's main set must be given an item."""
    least: int
    most: int

    @classmethod
    def beside(cls, indexed: IndexedProblem, kept: Indices) -> Choice:
        rules, available = indexed.rules, indexed.open_beside(kept)
        items, unmet = np.flatnonzero(available), indexed.unmet(kept)
        main_sets, needed = indexed.main_sets[items], np.zeros(len(items), bool)
        if unmet.any():
            # A set with members at home elsewhere may be met by one of those.
            residents = np.bincount(main_sets, minlength=len(unmet))[: len(unmet)]
            unmet &= residents == rules.sets.members.count_marked(available)
            needed = np.isin(main_sets, np.flatnonzero(unmet))
        least, most = max(0, rules.min_size - len(kept)), max(0, rules.largest_size - len(kept))
        return cls(items, main_sets if len(unmet) else None, needed, least, most)

    def among(self, positions: Indices) -> Choice:
        main_sets = (
            None if self.main_sets is None else np.unique_inverse(self.main_sets[positions])[1]
        )
        return self._replace(
            items=self.items[positions], main_sets=main_sets, needed=self.needed[positions]
        )

    def leaders(self, values: Floats) -> Indices:
        return (
            np.arange(len(values)) if self.main_sets is None else champions(values, self.main_sets)
        )

    def best(self, values: Floats) -> Indices:
        """The positions with the greatest sum of `values`, which has an entry per position."""
        leaders = self.leaders(values)
        worth = np.where(self.needed[leaders], np.inf, values[leaders])
        size = min(max(int(np.count_nonzero(worth > 0)), self.least), self.most)
        return leaders[largest(worth, size)]

    def promising(self, values: Floats, count: int) -> Indices:
        """Up to `count` positions: the best of all, and the best of the best sets."""
        leaders = self.leaders(values)
        best = leaders[largest(values[leaders], count // 2)]
        rest = values.copy()
        rest[best] = np.inf
        return largest(rest, count)


def fill(indexed: IndexedProblem, values: Floats, kept: Indices | None = None) -> Indices:
    """A selection of high `values` with no conflict. It may be too small, or leave a set unmet."""
    selected = indexed.rules.include if kept is None else kept
    for _ in range(_MOST_REFILLS):
        choice = Choice.beside(indexed, selected)
        wanted = choice.items[choice.best(values[choice.items])]
        peaceful = _without_clashes(indexed, wanted[np.argsort(-values[wanted], kind="stable")])
        selected = np.sort(np.append(selected, peaceful))
        if len(peaceful) == len(wanted):
            break
    return selected


def _without_clashes(indexed: IndexedProblem, ranked: Indices) -> Indices:
    """The items that clash with none before them."""
    rank = np.full(indexed.rules.count, len(ranked))
    rank[ranked] = np.arange(len(ranked))
    owners, positions = indexed.sets_of.entries(ranked)
    beaten = np.ones(len(owners), bool)
    beaten[np.unique(indexed.sets_of.columns[positions], return_index=True)[1]] = False
    conflicts = indexed.rules.conflicts
    ends, positions = conflicts.entries(ranked)
    later = rank[conflicts.columns[positions]] < rank[ends]
    return np.setdiff1d(ranked, np.append(owners[beaten], ends[later]))

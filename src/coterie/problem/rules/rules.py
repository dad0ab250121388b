"""All the rules of a problem, and what can be done with them whatever their kind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from coterie._base.arrays import Indices, Mask, Rows, positions_of
from coterie._base.errors import Rule
from coterie.problem.names import Lookup, Names
from coterie.problem.rules.conflicts import Clique, Conflicts
from coterie.problem.rules.forced import Forced
from coterie.problem.rules.inequalities import Inequalities
from coterie.problem.rules.kind import Kind, Restriction
from coterie.problem.rules.linear import Budgets, Linear, Quotas, Requires
from coterie.problem.rules.sets import OnePerSet, Sets
from coterie.problem.rules.sizes import MaxSize, MinSize

KINDS: tuple[Kind, ...] = (
    Forced("include"),
    Forced("exclude"),
    OnePerSet(),
    Conflicts(),
    Clique(),
    MinSize(),
    MaxSize(),
    Budgets(),
    Quotas(),
    Requires(),
)
ARGUMENTS = tuple(dict.fromkeys(name for kind in KINDS for name in kind.arguments))
STORED_KEYS = tuple(kind.field for kind in KINDS)
LINEAR = frozenset({"budgets", "quotas", "requires"})

_NO_ITEMS = np.zeros(0, np.int64)
_NO_SETS = Sets(Rows.empty(0), np.zeros(0, bool), ())
_NO_ROWS = Linear.stacked([])


@dataclass(frozen=True, eq=False)
class Rules:
    """Checked rules over `count` items, with a field per kind. They may contradict each other."""

    count: int
    include: Indices
    exclude: Indices
    sets: Sets
    conflicts: Rows
    compatible: Rows | None
    """For a clique problem, the only pairs that do not conflict."""
    min_size: int = 0
    max_size: int | None = None
    budgets: Linear = _NO_ROWS
    quotas: Linear = _NO_ROWS
    requires: Linear = _NO_ROWS

    @classmethod
    def none(cls, count: int, compatible: Rows | None = None) -> Rules:
        """No rules, or only those of a clique in the graph `compatible`."""
        return cls(count, _NO_ITEMS, _NO_ITEMS, _NO_SETS, Rows.empty(count), compatible)

    @classmethod
    def loaded(cls, stored: Mapping[str, Any], count: int) -> Rules:
        """From the keys of a problem file."""
        none, lookup = cls.none(count), Lookup(range(count))
        kinds = [kind for kind in KINDS if kind.field in stored]
        return replace(none, **{k.field: k.loaded(none, stored[k.field], lookup) for k in kinds})

    def stored(self) -> dict[str, Any]:
        return {kind.field: kind.stored(self) for kind in KINDS}

    def extended(self, lookup: Lookup | None = None, **given: Any) -> Rules:
        """These rules and some more, given as to `Problem`; without a `lookup`, by index."""
        for name in sorted(given.keys() - ARGUMENTS):
            raise TypeError(f"no rule is called {name!r}; the rules are {', '.join(ARGUMENTS)}")
        given = {name: value for name, value in given.items() if not _is_default(value)}
        kinds = [kind for kind in KINDS if not given.keys().isdisjoint(kind.arguments)]
        lookup = lookup or Lookup(range(self.count))
        return replace(self, **{kind.field: kind.extended(self, given, lookup) for kind in kinds})

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The fields that hold any rule. An engine must keep them all."""
        return frozenset(kind.field for kind in KINDS if kind.count(self))

    def violations(self, selected: Indices, names: Names | None = None) -> Iterator[str]:
        """One sentence for each rule that the distinct items `selected` break."""
        chosen = self.mask(selected)
        for kind in KINDS:
            if kind.field in self.kinds:
                yield from kind.violations(self, selected, chosen, names or range(self.count))

    def allows(self, selected: Indices) -> bool:
        return not any(self.violations(selected))

    def restricted(self, items: Indices, fixed: Indices) -> Rules:
        """The rules for choosing among the sorted `items`, once the `fixed` ones are chosen.

        None of `items` may conflict with a fixed one. All other items are left out.
        """
        part = Restriction(items, positions_of(items, self.count), self.mask(fixed))
        return Rules(len(items), **{kind.field: kind.restricted(self, part) for kind in KINDS})

    def numbers(self, focus: Indices | None = None) -> Indices:
        """Numbers for the single rules, kind after kind: all, or those about the `focus` items."""
        if focus is None:
            return np.arange(sum(kind.count(self) for kind in KINDS))
        near = self.mask(focus)
        return np.flatnonzero(np.concatenate([kind.touching(self, near) for kind in KINDS]))

    def by_kind(self, numbers: Indices) -> Iterator[tuple[Kind, int, Indices]]:
        """For each kind: the number of its first rule, and its share of the sorted `numbers`."""
        starts = np.cumsum([0, *(kind.count(self) for kind in KINDS)])
        shares = [numbers[a:b] for a, b in pairwise(numbers.searchsorted(starts))]
        return zip(KINDS, starts.tolist(), shares, strict=False)

    def subset(self, numbers: Indices) -> Rules:
        """Only the single rules with these numbers."""
        fields = {k.field: k.subset(self, own - first) for k, first, own in self.by_kind(numbers)}
        return Rules(self.count, **fields)

    def described(self, numbers: Indices, names: Names) -> tuple[Rule, ...]:
        return tuple(
            rule
            for kind, first, own in self.by_kind(numbers)
            for rule in kind.described(self, own - first, names)
        )

    def mask(self, items: Indices) -> Mask:
        marked = np.zeros(self.count, bool)
        marked[items] = True
        return marked

    @property
    def largest_size(self) -> int:
        return self.count if self.max_size is None else min(self.max_size, self.count)

    @cached_property
    def whole_budgets(self) -> tuple[Inequalities, bool]:
        """The budgets in whole numbers, and whether they are exactly the same rules so."""
        return self.budgets.rows.in_whole_numbers()

    @cached_property
    def linear(self) -> Inequalities:
        """Budgets, quotas and requirements as engines see them: one block, in whole numbers."""
        return Inequalities.stacked([self.whole_budgets[0], self.quotas.rows, self.requires.rows])

    def different_from(self, selections: Iterable[Indices], difference: int = 1) -> Rules:
        """These rules, and that an answer differs from each selection in so many items."""
        rows = (Inequalities.different_from(one, self.count, difference) for one in selections)
        return replace(self, budgets=Linear.stacked([self.budgets, *map(Linear.unlabelled, rows)]))

    def without_clique(self) -> Rules:
        """The same rules, with the pairs that a clique's graph lacks listed as conflicts."""
        assert self.compatible is not None
        apart = np.ones((self.count, self.count), bool)
        apart[self.compatible.owners(), self.compatible.columns] = False
        return replace(self, compatible=None).extended(conflicts=np.argwhere(np.triu(apart, 1)))

    @cached_property
    def rounded(self) -> bool:
        """Whether some budget has more digits than engines can sum exactly."""
        return "budgets" in self.kinds and not self.whole_budgets[1]

    def in_whole_numbers(self, *, cautious: bool = False) -> Rules:
        """These rules, with budgets as `Inequalities.in_whole_numbers` gives them."""
        rows = self.budgets.rows.in_whole_numbers(cautious=cautious)[0]
        return replace(self, budgets=Linear.unlabelled(rows))

    @cached_property
    def conflict_pairs(self) -> Indices:
        return self.conflicts.pairs()

    @cached_property
    def sets_of(self) -> Rows:
        """The sets that each item is in."""
        members = self.sets.members
        return Rows.from_entries(self.count, members.columns, members.owners())

    def in_conflict(self, items: Indices) -> Mask:
        """Which items are in a pairwise conflict with one of `items`; sets are not looked at."""
        blocked = np.zeros(self.count, bool)
        blocked[self.conflicts.columns[self.conflicts.entries(items)[1]]] = True
        if self.compatible is not None:
            friends = self.compatible.columns[self.compatible.entries(items)[1]]
            blocked |= np.bincount(np.append(friends, items), minlength=self.count) < len(items)
        return blocked


def _is_default(value: Any) -> bool:
    return value is None or (isinstance(value, tuple) and not value)

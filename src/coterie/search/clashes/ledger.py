"""A problem's rules, numbered one by one, so that any of them can be left out."""

from itertools import pairwise

import numpy as np

from coterie._base.arrays import Indices, Rows
from coterie._base.errors import Rule, RuleKind
from coterie.problem.names import Names
from coterie.problem.rules import Rules, Sets

_CLIQUE, _MAX_SIZE, _MIN_SIZE = range(3)


class Ledger:
    """The numbers run through conflicts, sets, exclusions, inclusions and then the other rules."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._pairs = rules, rules.conflicts.pairs()
        counts = len(self._pairs), len(rules.sets.exact), len(rules.exclude), len(rules.include), 3
        self._starts = np.cumsum([0, *counts])

    def numbers(self, focus: Indices | None) -> Indices:
        """All rules; or, size apart, those that bear on the items in `focus`."""
        rules, everything = self._rules, focus is None
        near = np.full(rules.count, everything)
        near[focus] = True
        sets = rules.sets.members
        others = (
            rules.compatible is not None,
            everything and rules.max_size is not None,
            everything and rules.min_size > 0,
        )
        marks = (
            near[self._pairs].all(axis=1),
            (sets.count_marked(near) > 0) | (sets.lengths() == 0),
            near[rules.exclude],
            near[rules.include],
            others,
        )
        return np.flatnonzero(np.concatenate(marks))

    def by_kind(self, numbers: Indices) -> list[Indices]:
        return [numbers[a:b] for a, b in pairwise(numbers.searchsorted(self._starts))]

    def only(self, numbers: Indices) -> Rules:
        """The rules with these sorted numbers. Their sets have no labels."""
        rules, members = self._rules, self._rules.sets.members
        pairs, sets, exclude, include, others = self._positions(numbers)
        starts = np.append(0, members.lengths()[sets].cumsum())
        kept = Rows(starts, members.columns[members.entries(sets)[1]])
        return Rules(
            count=rules.count,
            include=rules.include[include],
            exclude=rules.exclude[exclude],
            sets=Sets(kept, rules.sets.exact[sets], ()),
            conflicts=Rows.from_pairs(rules.count, *self._pairs[pairs].T),
            compatible=rules.compatible if _CLIQUE in others else None,
            min_size=rules.min_size if _MIN_SIZE in others else 0,
            max_size=rules.max_size if _MAX_SIZE in others else None,
        )

    def described(self, numbers: Indices, names: Names) -> tuple[Rule, ...]:
        def about(kind: RuleKind, items: list[int], label: str | None = None) -> Rule:
            return Rule(kind, tuple(items), tuple(map(names.__getitem__, items)), label)

        rules, (members, exact, labels) = self._rules, self._rules.sets
        pairs, sets, exclude, include, others = self._positions(numbers)
        whole = (
            Rule("clique"),
            Rule("max_size", size=rules.max_size),
            Rule("min_size", size=rules.min_size),
        )
        return (
            *(about("include", [item]) for item in rules.include[include].tolist()),
            *(about("exclude", [item]) for item in rules.exclude[exclude].tolist()),
            *(
                about(
                    "exactly_one" if exact[k] else "at_most_one", members.row(k).tolist(), labels[k]
                )
                for k in sets.tolist()
            ),
            *(about("conflict", pair) for pair in self._pairs[pairs].tolist()),
            *(whole[k] for k in others.tolist()),
        )

    def _positions(self, numbers: Indices) -> list[Indices]:
        return [
            own - start for own, start in zip(self.by_kind(numbers), self._starts, strict=False)
        ]

"""Items that must be included, and items that must be excluded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from coterie._base.arrays import Indices, Mask, distinct
from coterie._base.errors import Rule
from coterie.problem.names import Lookup, Names, listing
from coterie.problem.rules.kind import Kind, Restriction, about

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules


class Forced(Kind):
    def __init__(self, field: Literal["include", "exclude"]) -> None:
        self.field, self.arguments, self._kind = field, (field,), field

    def _items(self, rules: Rules) -> Indices:
        return rules.include if self._kind == "include" else rules.exclude

    def count(self, rules: Rules) -> int:
        return len(self._items(rules))

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> Indices:
        return distinct(np.append(self._items(rules), lookup.set(given[self.field], self.field)))

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        items = self._items(rules)
        for item in items[chosen[items] != (self._kind == "include")].tolist():
            yield f"{listing([item], names)} must be {self._kind}d"

    def restricted(self, rules: Rules, part: Restriction) -> Indices:
        positions = part.positions[self._items(rules)]
        return positions[positions >= 0]

    def subset(self, rules: Rules, numbers: Indices) -> Indices:
        return self._items(rules)[numbers]

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (about(self._kind, [item], names) for item in self.subset(rules, numbers).tolist())

    def touching(self, rules: Rules, near: Mask) -> Mask:
        return near[self._items(rules)]

    def stored(self, rules: Rules) -> Any:
        return self._items(rules).tolist()

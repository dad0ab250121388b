"""The least and the greatest number of chosen items."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie._base.arguments import whole_number
from coterie._base.arrays import Indices, Mask
from coterie._base.errors import Rule
from coterie.problem.names import Lookup, Names
from coterie.problem.rules.kind import Kind, Restriction

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules


class _Size(Kind):
    def touching(self, rules: Rules, near: Mask) -> Mask:
        return np.zeros(self.count(rules), bool)

    def stored(self, rules: Rules) -> Any:
        return getattr(rules, self.field)

    def _stated(self, given: Mapping[str, Any]) -> list[int]:
        return [whole_number(given[name], name) for name in self.arguments if name in given]


class MinSize(_Size):
    field, arguments = "min_size", ("size", "min_size")

    def count(self, rules: Rules) -> int:
        return int(rules.min_size > 0)

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> int:
        return max(rules.min_size, *self._stated(given))

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        if len(selected) < rules.min_size:
            yield f"the size must be at least {rules.min_size}, not {len(selected)}"

    def restricted(self, rules: Rules, part: Restriction) -> int:
        return max(0, rules.min_size - int(part.fixed.sum()))

    def subset(self, rules: Rules, numbers: Indices) -> int:
        return rules.min_size if len(numbers) else 0

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (Rule("min_size", size=rules.min_size) for _ in numbers)


class MaxSize(_Size):
    field, arguments = "max_size", ("size", "max_size")

    def count(self, rules: Rules) -> int:
        return int(rules.max_size is not None)

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> int:
        return min(cap for cap in (rules.max_size, *self._stated(given)) if cap is not None)

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        if rules.max_size is not None and len(selected) > rules.max_size:
            yield f"the size must be at most {rules.max_size}, not {len(selected)}"

    def restricted(self, rules: Rules, part: Restriction) -> int | None:
        return None if rules.max_size is None else rules.max_size - int(part.fixed.sum())

    def subset(self, rules: Rules, numbers: Indices) -> int | None:
        return rules.max_size if len(numbers) else None

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (Rule("max_size", size=rules.max_size) for _ in numbers)

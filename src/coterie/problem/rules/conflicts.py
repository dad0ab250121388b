"""Pairs that cannot be chosen together: those listed, and those that a graph does not join."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from coterie._base.arrays import Indices, Mask, Rows
from coterie._base.errors import InputError, Rule
from coterie.problem import matrices
from coterie.problem.labels import in_order
from coterie.problem.names import Lookup, Names, listing
from coterie.problem.rules.kind import Kind, Restriction, about

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules


class Conflicts(Kind):
    field, arguments = "conflicts", ("conflicts", "conflict_matrix")

    def count(self, rules: Rules) -> int:
        return len(rules.conflicts.columns) // 2

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> Rows:
        pairs = [rules.conflict_pairs, lookup.pairs(given.get("conflicts", ()), "conflicts")]
        if "conflict_matrix" in given:
            matrix = in_order(given["conflict_matrix"], lookup.names)
            pairs.append(_matrix_pairs(matrix, rules.count))
        return Rows.from_pairs(rules.count, *np.vstack(pairs).T)

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        owners, positions = rules.conflicts.entries(selected)
        others = rules.conflicts.columns[positions]
        both = chosen[others] & (owners < others)
        for pair in zip(owners[both].tolist(), others[both].tolist(), strict=True):
            yield f"{listing(pair, names)} conflict"

    def restricted(self, rules: Rules, part: Restriction) -> Rows:
        return rules.conflicts.restricted(part.items, part.positions)[0]

    def subset(self, rules: Rules, numbers: Indices) -> Rows:
        return Rows.from_pairs(rules.count, *rules.conflict_pairs[numbers].T)

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (about("conflict", pair, names) for pair in rules.conflict_pairs[numbers].tolist())

    def touching(self, rules: Rules, near: Mask) -> Mask:
        return np.logical_and(*near[rules.conflict_pairs].T)  # type: ignore[no-any-return]

    def stored(self, rules: Rules) -> Any:
        return rules.conflict_pairs.tolist()


class Clique(Kind):
    """All the missing edges of a graph are one rule."""

    field = "compatible"

    def count(self, rules: Rules) -> int:
        return int(rules.compatible is not None)

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        assert rules.compatible is not None
        neighbours = rules.compatible.columns.take(rules.compatible.entries(selected)[1])
        if np.count_nonzero(chosen.take(neighbours)) < len(selected) * (len(selected) - 1):
            for item in selected.tolist():
                for other in np.setdiff1d(selected[selected > item], rules.compatible.row(item)):
                    yield f"{listing([item, other], names)} conflict"

    def restricted(self, rules: Rules, part: Restriction) -> Rows | None:
        return rules.compatible and rules.compatible.restricted(part.items, part.positions)[0]

    def subset(self, rules: Rules, numbers: Indices) -> Rows | None:
        return rules.compatible if len(numbers) else None

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (Rule("clique") for _ in numbers)

    def touching(self, rules: Rules, near: Mask) -> Mask:
        return np.ones(self.count(rules), bool)

    def stored(self, rules: Rules) -> Any:
        return rules.compatible and rules.compatible.pairs().tolist()

    def loaded(self, rules: Rules, stored: Any, lookup: Lookup) -> Rows:
        return Rows.from_pairs(rules.count, *lookup.pairs(stored, self.field).T)


def _matrix_pairs(matrix: Any, count: int) -> Indices:
    side, rows, columns, values = matrices.entries(matrix, "conflict_matrix")
    if side != count:
        raise InputError(f"conflict_matrix: expected shape {(count, count)}, found {(side, side)}")
    for k in np.flatnonzero(values != 1)[:1]:
        raise InputError(
            f"conflict_matrix[{rows[k]}, {columns[k]}]: expected True or False, found {values[k]:g}"
        )
    return np.column_stack([rows, columns])

"""``--budget`` and ``--quota``: limits on the columns of the items table."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats import columns
from coterie.formats.items import ItemsTable, column_of
from coterie.formats.names import VERBATIM, folded
from coterie.formats.tables import Table, numerals
from coterie.problem import Budget, Quota
from coterie.problem.names import Names

_LIMIT = re.compile(r"(.*?)\s*([<>=!]=|=[<>]|[<>=≤≥])\s*([^<>=≤≥]*)", re.DOTALL)
_SIDES = {"<=": "<", "≤": "<", ">=": ">", "≥": ">", "=": "<>", "==": "<>"}
_EXAMPLES = {"budget": '"Salary<=70"', "quota": '"Club<=3" or "Position:DEF>=3"'}
_LISTED = 20

Range = tuple[float, float]
_OPEN = -math.inf, math.inf


class Limit(NamedTuple):
    """One use of the flag `kind`, such as ``Position:DEF>=3``."""

    kind: str
    subject: str
    sides: str
    number: str

    @classmethod
    def parsed(cls, kind: str, text: str) -> "Limit":
        expected = (
            f"--{kind}: expected a column, <=, >= or =, and a number, as in {_EXAMPLES[kind]}"
        )
        if not (parts := _LIMIT.fullmatch(text.strip())):
            hint = "; put it in quotes, or the shell takes < and > for files"
            raise InputError(f"{expected}, found {shown(text)}" + hint * ("=" not in text))
        if not parts[1] or parts[2] not in _SIDES or not numerals.readings(parts[3]):
            hint = f"; a limit may be reached, so write {parts[2]}=" * (parts[2] in ("<", ">"))
            raise InputError(f"{expected}, found {shown(text)}{hint}")
        if re.match(r"[-\d.,\s]+[<>≤≥]", parts[1]):
            raise InputError(f"--{kind}: give the flag once for each end of {shown(text)}")
        return cls(kind, parts[1], _SIDES[parts[2]], parts[3])

    def titles(self) -> list[str]:
        """What could be the column, longest first, since a heading may hold a colon too."""
        colons = [m.start() for m in re.finditer(":", self.subject) if self.kind == "quota"]
        return [self.subject, *(self.subject[:end] for end in reversed(colons))]

    def column(self, tables: Sequence[ItemsTable]) -> tuple[ItemsTable, int, str | None]:
        """The table, the column and the label, if one is given."""
        known = (t for t in self.titles() if any(columns.matching(e.table, t) for e in tables))
        title = next(known, self.titles()[-1])
        label = None if title == self.subject else self.subject[len(title) + 1 :].strip()
        return *column_of(tables, title.strip(), self.kind), label

    def narrowed(self, earlier: Range, table: Table) -> Range:
        value, (lower, upper) = self._value(table), earlier
        if not math.isfinite(value) or (self.kind == "quota" and (value < 0 or value % 1)):
            expected = "a whole number from 0" if self.kind == "quota" else "a finite number"
            raise InputError(f"--{self.kind}: expected {expected}, found {shown(self.number)}")
        return (
            max(lower, value) if ">" in self.sides else lower,
            min(upper, value) if "<" in self.sides else upper,
        )

    def suits_a_sum(self, table: Table, column: int) -> bool:
        """Whether no count of a column's numbers reaches it, and it is above a typical one."""
        value = self._value(table)
        try:
            numbers = table.numbers([column])
        except InputError:
            return False
        amounts = (numbers % 1).any() or value > np.median(numbers)
        return bool(amounts and value > np.unique_counts(numbers).counts.max())

    def _value(self, table: Table) -> float:
        marks = numerals.readings(self.number)
        marks = [table.decimal] if table.decimal in marks else marks
        first, last = (numerals.parse(self.number, marks[k]) for k in (0, -1))
        # Hardly anyone pads a decimal, so 1.500 may be grouped where 1.125 is not.
        if first != last and (
            "," in self.number or self.number[-1] == "0" or table.delimiter == ";"
        ):
            doubt = f"{shown(self.number)} could be {first:.15g} or {last:.15g}"
            raise InputError(f"--{self.kind}: {doubt}; say which with --decimal point or comma")
        return first


def budgets(limits: Sequence[Limit], tables: Sequence[ItemsTable], names: Names) -> list[Budget]:
    """One for each column, with the tightest of its limits."""
    ranges: dict[tuple[ItemsTable, int], Range] = {}
    for limit in limits:
        each, column, _ = limit.column(tables)
        if not any(re.search(r"\d", cell) for cell in each.table.cells(column)):
            fault = f"{each.table.label(column)} of {each.table.place} has no numbers to sum"
            raise InputError(f"--budget: {fault}; to count the items per label, use --quota")
        ranges[each, column] = limit.narrowed(ranges.get((each, column), _OPEN), each.table)
    return [
        Budget(
            each.numbers(column, names),
            at_least=lower if lower > -math.inf else None,
            at_most=upper if upper < math.inf else None,
            name=each.table.title(column) or each.table.label(column),
        )
        for (each, column), (lower, upper) in ranges.items()
    ]


def quotas(limits: Sequence[Limit], tables: Sequence[ItemsTable]) -> list[Quota]:
    """One for each column, with the tightest limits on each of its labels."""
    stated: dict[tuple[ItemsTable, int], list[tuple[Limit, str | None]]] = {}
    for limit in limits:
        each, column, label = limit.column(tables)
        stated.setdefault((each, column), []).append((limit, label))
    return [_quota(each, column, own) for (each, column), own in stated.items()]


def _quota(each: ItemsTable, column: int, limits: list[tuple[Limit, str | None]]) -> Quota:
    table, labels = each.table, each.labels(column)
    ranges = {str(label): _OPEN for label in labels if label is not None}
    if not ranges:
        raise InputError(f"--quota: {table.label(column)} of {table.place} has no labels")
    for limit, wanted in limits:
        if wanted is None and not table.verbatim and limit.suits_a_sum(table, column):
            raise InputError(
                f"--quota counts items, and no number comes {limit.number} times in "
                f"{table.label(column)} of {table.place}; to limit their sum, use --budget",
                *VERBATIM,
            )
        for label in ranges if wanted is None else [_label(wanted, list(ranges), table, column)]:
            ranges[label] = limit.narrowed(ranges[label], table)
    return Quota(
        labels,
        at_least={label: int(lower) for label, (lower, _) in ranges.items() if lower > -math.inf},
        at_most={label: int(upper) for label, (_, upper) in ranges.items() if upper < math.inf},
        name=table.title(column) or table.label(column),
    )


def _label(wanted: str, labels: list[str], table: Table, column: int) -> str:
    alike = (label for label in labels if not table.verbatim and folded(label) == folded(wanted))
    if (found := wanted if wanted in labels else next(alike, None)) is None:
        there = ", ".join(map(shown, labels[:_LISTED])) + ", ..." * (len(labels) > _LISTED)
        place = f"{table.label(column)} of {table.place}"
        raise InputError(f"--quota: {shown(wanted)} is no label in {place}: {there}")
    return found

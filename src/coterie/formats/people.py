"""A table of people to split into teams: each row is one, with or without a name."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie.formats import columns
from coterie.formats.items import ItemsTable, header_row, optional_names
from coterie.formats.names import VERBATIM, folded, group_labels
from coterie.formats.summaries import refuse_summary_names, without_summary
from coterie.formats.tables import Table, is_numeric, numerals
from coterie.problem.names import Names
from coterie.problem.teams.balance import Labels
from coterie.problem.teams.dates import as_dates

_DISTINCT = 0.75
"""A column may hold names or ids if this share of its cells differ."""

_ID = re.compile(r"(id|nr|number|nummer|\bno|#)\W*(\(.*\))?$")


class People(ItemsTable):
    """Unlike items, people have no scores or groups, and two may have one name."""

    def __init__(self, table: Table, named: Sequence[str], titles: Sequence[str]) -> None:
        """The columns `named` make up a name. `titles` may be the columns that have another use."""
        name = named[0] if named else None
        if (header := header_row(table, [*named, *titles])) is None:
            table = table.without_title()
            if table.width == 1 or not (name or titles) or _starts_with_data(table):
                table.refuse(0, 'expected a header, such as "name" or "name,sex,mark"')
        table = table.below(header or 0)
        _refuse_footnote(table)
        used = [column for title in titles for column in columns.matching(table, title)]
        self.name = optional_names(table, name, [*used])
        if self.name is None and name is None:
            _refuse_likely_names(table, used)
        self.parts = [] if self.name is None else [self.name]
        if len(named) > 1:
            self.parts = list(dict.fromkeys(columns.required(table, t, "name") for t in named))
        labels = [column for column in self.parts or [0] if column not in used]
        table = without_summary(table, labels, [])
        refuse_summary_names(table, labels)
        if not table.rows:
            raise InputError(f"{table.place}: expected people under the header, found none")
        self.table, self.rows = table, np.arange(len(table.rows))

    def distinct_names(self) -> Names:
        """Namesakes are told apart by their lines. Without names, people are numbered from 1."""
        if self.name is None:
            return range(1, len(self.rows) + 1)
        table = self.table
        parts = zip(*map(table.cells, self.parts), strict=True)
        names = [" ".join(filter(None, own)) for own in parts]
        names = names if all(names) else table.names(self.name)  # This refuses the empty cell.
        keys = names if table.verbatim else list(map(folded, names))
        counts = Counter(keys)
        return tuple(
            f"{name} (line {line})" if counts[key] > 1 else name
            for name, key, line in zip(names, keys, table.lines, strict=True)
        )

    def attributes(self, balance: Sequence[str], counted: Sequence[str]) -> list[tuple[str, Any]]:
        """The columns of `balance` as dates, numbers or labels; the `counted` ones as labels."""
        table, found = self.table, {}
        for argument, titles in ("balance", balance), ("balance_counts", counted):
            for title in titles:
                column = columns.required(table, title, argument)
                if not any(table.cells(column)):
                    raise InputError(Argument(argument), f": {table.label(column)} is empty")
                values = self._amounts(column) if argument == "balance" else None
                numeric = values is not None
                values = values if numeric else Labels(group_labels(table, column))
                own = table.title(column)
                own = own if own and table.header.count(own) == 1 else f"column {column + 1}"
                found[column, numeric] = own, values
        return list(found.values())

    def _amounts(self, column: int) -> Any:
        """Dates or numbers, or None for a column of labels."""
        table, cells = self.table, self.table.cells(column)
        given = [c for c in cells if c and (numerals.readings(c) or not is_numeric(c))]
        try:
            dates = as_dates(given)
        except InputError as error:
            place = f"{table.place}, {table.label(column)}: "
            remedy = ", or balance how often each value comes with "
            raise InputError(place, *error.parts, remedy, Argument("balance_counts", ...)) from None
        if dates:
            return list(map(dict(zip(given, dates, strict=True)).get, cells))
        return self._numbers(column) if columns.holds_numbers(table, column) else None

    def _numbers(self, column: int) -> Any:
        """NaN where a cell is empty or says that the number is missing."""
        table = self.table
        cells = numerals.without_currency(table.cells(column))
        for row, cell in enumerate(cells):
            if cell and not is_numeric(cell):
                table.refuse(
                    row,
                    f"expected a number in {table.label(column)}, found {shown(cell)}; correct it, "
                    "or balance how often each value comes with ",
                    Argument("balance_counts", ...),
                )
        given = [row for row, cell in enumerate(cells) if numerals.readings(cell)]
        numbers = np.full(len(cells), np.nan)
        numbers[given] = table.subset(given).numbers([column])[:, 0]
        return numbers


def _starts_with_data(table: Table) -> bool:
    """Whether the first row holds a number, or a value that comes again in its column."""
    cells = ((k, cell) for k, cell in enumerate(table.rows[0]) if cell)
    return any(is_numeric(cell) or cell in table.cells(k)[1:] for k, cell in cells)


def _refuse_footnote(table: Table) -> None:
    """Lone cells at the end of a wider table, after a gap, are hardly people."""
    first = 1 + max((row for row, cells in enumerate(table.rows) if len(cells) > 1), default=0)
    gaps = np.diff(table.lines)
    if table.width > 1 and 1 < first < len(table.rows) and not table.verbatim:
        for row in first + np.flatnonzero(gaps[first - 1 :] > gaps[0])[:1]:
            table.refuse(row, f"{shown(table.rows[row][0])} may be a note; delete it", *VERBATIM)


def _refuse_likely_names(table: Table, used: list[int]) -> None:
    """Row numbers would be mistaken for a column's ids, or would hide names of which few repeat."""
    row_numbers = [str(row + 1) for row in range(len(table.rows))]
    for column, title in enumerate(table.header):
        cells = table.cells(column)
        placed = column == columns.first_titled(table) or _ID.search(title.lower())
        varied = len(set(cells)) >= _DISTINCT * len(cells) and cells != row_numbers
        whole = all(cell.isdecimal() or not numerals.readings(cell) for cell in set(cells))
        if placed and varied and whole and column not in used:
            columns.ask(table, "name", f"the names could be in {table.label(column)}")

"""A table of people to split into teams: each row is one, with or without a name."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie.formats import columns
from coterie.formats.items import ItemsTable, header_row, optional_names
from coterie.formats.names import group_labels
from coterie.formats.summaries import without_summary
from coterie.formats.tables import Table, is_numeric, numerals
from coterie.problem.names import Names


class People(ItemsTable):
    """Unlike items, people have no scores or groups, and two may have one name."""

    def __init__(self, table: Table, name: str | None, titles: Sequence[str]) -> None:
        """`titles` may be the columns that have another use."""
        if (header := header_row(table, [name, *titles])) is None:
            table = table.without_title()
        table = table.below(header or 0)
        used = [column for title in titles for column in columns.matching(table, title)]
        self.name = optional_names(table, name, [*used])
        if self.name is not None:
            table = without_summary(table, [self.name], [])
        if not table.rows:
            raise InputError(f"{table.place}: expected people under the header, found none")
        self.table, self.rows = table, np.arange(len(table.rows))

    def distinct_names(self) -> Names:
        """Namesakes are told apart by their lines. Without names, people are numbered from 1."""
        if self.name is None:
            return range(1, len(self.rows) + 1)
        names = self.table.names(self.name)
        counts = Counter(names)
        return tuple(
            f"{name} (line {line})" if counts[name] > 1 else name
            for name, line in zip(names, self.table.lines, strict=True)
        )

    def attributes(self, balance: Sequence[str], counted: Sequence[str]) -> dict[str, Any]:
        """The columns of `balance` as numbers or labels, and the `counted` ones as labels."""
        table, found = self.table, {}
        for argument, titles in ("balance", balance), ("balance_counts", counted):
            for title in titles:
                column = columns.required(table, title, argument)
                if not any(table.cells(column)):
                    raise InputError(Argument(argument), f": {table.label(column)} is empty")
                numeric = argument == "balance" and columns.holds_numbers(table, column)
                values = self._numbers(column) if numeric else group_labels(table, column)
                own = table.title(column)
                found[own if table.header.count(own) == 1 else table.label(column)] = values
        return found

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

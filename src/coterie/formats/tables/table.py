"""Rows of cells, with their header and their line numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from coterie._base.arguments import one_of
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie.formats.tables import numerals

TITLE_ROWS = 20
"""How far down a header is looked for."""


@dataclass(frozen=True)
class TableStyle:
    """What a table cannot always say about itself."""

    encoding: str = "UTF-8"
    decimal: str | None = None
    """``"point"`` or ``"comma"``; by default the numbers themselves must show which."""
    verbatim: bool = False
    """Whether names and rows count as written, even where they look like slips or totals."""
    sheet: str | None = None
    """A workbook's sheet, by its name or its number from 1. It is needed among several."""
    sheet_argument: str = "sheet"
    """What messages call `sheet`."""

    def __post_init__(self) -> None:
        if self.decimal is not None:
            object.__setattr__(self, "decimal", one_of(self.decimal, numerals.MARKS, "decimal"))
        try:
            bytes(4).decode(self.encoding)
        except (LookupError, ValueError) as error:
            message = f': expected a name such as cp1252, found "{self.encoding}"'
            raise InputError(Argument("encoding"), message) from error


class TypedCell(str):
    """A workbook's number, date or truth value, as text. No decimal mark applies to it."""

    value: Any
    number_format: str

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float)


def is_untitled(cell: str) -> bool:
    """Whether a header cell is that of a pandas index, as first saved or once read back."""
    return not cell or cell.startswith("Unnamed: ")


def heading(cell: str) -> str:
    """A header cell without letter case, punctuation, or a unit in brackets."""
    return re.sub(r"\([^()]*\)$|[\W_]", "", cell).casefold()


def has_headings(cells: list[str], words: set[str]) -> bool:
    """Whether a row consists of these headings, in any order. Most fail at their first cell."""
    first = not numerals.is_numeric(cells[0]) and heading(cells[0]) in words
    return first and set(map(heading, cells)) == words


@dataclass(frozen=True)
class Table:
    """Rows may be short: cells past their end count as empty."""

    place: str
    rows: list[list[str]]
    lines: list[int]
    delimiter: str
    """Empty for a workbook."""
    decimal: str | None
    header: list[str] = field(default_factory=list)
    comments: Sequence[str] = ()
    """The comment lines above the first row, without their sign."""
    verbatim: bool = False

    @cached_property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)

    def refuse(self, row: int, *parts: str | Argument) -> NoReturn:
        raise InputError(f"{self.place}, line {self.lines[row]}: ", *parts)

    def subset(self, rows: Sequence[int]) -> Table:
        return replace(self, rows=[self.rows[k] for k in rows], lines=[self.lines[k] for k in rows])

    def without_title(self, width: int = 2) -> Table:
        """Without the leading rows of text, or a year over text, that are narrower than `width`."""
        for top, row in enumerate(self.rows[:TITLE_ROWS]):
            following = [cell for own in self.rows[top + 1 : top + 2] for cell in own[:2]]
            year = len(row) == 1 and not all(map(numerals.is_numeric, following))
            if len(row) >= width or (numerals.is_numeric(row[0]) and not year):
                return replace(self, rows=self.rows[top:], lines=self.lines[top:])
        return self

    def find_header(self, score: Callable[[int], int]) -> int | None:
        """The first of the top rows with the best score, if any scores at all."""
        scores = [score(row) for row in range(min(len(self.rows), TITLE_ROWS))]
        return scores.index(max(scores)) if any(scores) else None

    def below(self, header: int) -> Table:
        """The rows under a header. What stands above it is a title."""
        cells = self.rows[header]
        body = self._without_repeats_of(header)
        kinds = [list(map(numerals.is_numeric, row)) for row in body.rows[:1]]
        for row, above in enumerate(self.rows[:header]):
            apart = len(above) < 3 and self.lines[header] - self.lines[row] > header - row
            if [list(map(numerals.is_numeric, above))] == kinds and any(kinds[0]) and not apart:
                self.refuse(
                    row, "this may be a title or data; move it under the header, or delete it"
                )
        if not self.delimiter:  # In a sheet, a note beside the table has shifted no cell.
            cells = [*cells, *[""] * (body.width - len(cells))]
        elif body._has_row_numbers(len(cells)):
            cells = ["", *cells]
        for row, own in enumerate(body.rows):
            if (found := len(own)) > len(cells):
                body.refuse(
                    row,
                    f"expected {len(cells)} cells as in the header, found {found}; "
                    f'a cell that holds "{self.delimiter}" needs quotes',
                )
        return replace(body, header=cells)

    def _without_repeats_of(self, header: int) -> Table:
        """The rows under the header, without the copies of it that joining files leaves."""
        cells = self.rows[header]
        body = replace(self, rows=self.rows[header + 1 :], lines=self.lines[header + 1 :])
        if len(cells) < 2 or any(map(numerals.is_numeric, cells)):
            return body
        ends, words = set(map(str.lower, cells)), set(map(heading, cells))
        likely = (row for row, own in enumerate(body.rows) if own[-1].lower() in ends)
        repeats = {row for row in likely if has_headings(body.rows[row], words)}
        for row in sorted(repeats):
            if list(map(heading, body.rows[row])) != list(map(heading, cells)):
                body.refuse(row, "the header is repeated here, with its columns in another order")
        return body.subset(sorted(set(range(len(body.rows))) - repeats)) if repeats else body

    def _has_row_numbers(self, titles: int) -> bool:
        """Whether rows are numbered in a column with no heading, as by R's ``write.table``."""
        counted = all(row[0] == str(k) and len(row) > titles for k, row in enumerate(self.rows, 1))
        return counted and len(self.rows) > 1 and self.delimiter != ","

    def column(self, usual: str, synonyms: Collection[str] = (), argument: str = "") -> int | None:
        """The column with the usual heading or else a synonym. `argument` would settle a tie."""
        for words in ([usual], synonyms):
            found = [k for k, cell in enumerate(self.header) if heading(cell) in words]
            if len(found) > 1:
                raise InputError(
                    f"{self.place}: both {self.label(found[0])} and {self.label(found[1])} "
                    f'could be the {usual}; call exactly one of them "{usual}"',
                    *((", or give ", Argument(argument, ...)) if argument else ()),
                )
            if found:
                return found[0]
        return None

    def cells(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.rows]

    def names(self, column: int) -> list[str]:
        cells = self.cells(column)
        if not all(cells):
            self.refuse(cells.index(""), f"expected a name in {self.label(column)}, found nothing")
        return cells if self.delimiter else list(map(str, cells))

    def numbers(self, columns: Sequence[int], empty: str = "") -> Floats:
        """Finite numbers, shaped (rows, columns). One decimal mark holds for them all."""
        cells = [(k < len(row) and row[k]) or empty for row in self.rows for k in columns]
        values = None
        if self.decimal != "comma" and self.delimiter != ";":
            with suppress(ValueError):
                values = np.array(cells, np.float64)
        if values is None:
            written, cells = cells, numerals.without_currency(cells)
            decimal = self.decimal or self._decimal(cells, len(columns), money=cells != written)
            values = np.array(
                [numerals.parse(c, "point" if type(c) is TypedCell else decimal) for c in cells]
            )
        for k in np.flatnonzero(~np.isfinite(values))[:1].tolist():
            row, column = divmod(k, len(columns))
            other_mark = len(numerals.readings(cells[k])) == 1 and np.isnan(values[k])
            hint = f"; this table has a decimal {decimal}" if other_mark else ""
            if re.search(r"\d", cells[k]) and not numerals.readings(cells[k]):
                hint = "; write the column as plain numbers, in one unit"
            label = self.label(columns[column])
            self.refuse(row, f"expected a number in {label}, found {shown(cells[k])}{hint}")
        return values.reshape(len(self.rows), len(columns))

    def _decimal(self, cells: list[str], width: int, *, money: bool) -> str:
        # A thousand may be 1.000 in amounts of money, and in countries that use semicolons.
        doubtful, grouped = None, money or self.delimiter == ";"
        for k, cell in enumerate(cells):
            if ("," in cell or "." in cell) and type(cell) is not TypedCell:
                readings = numerals.readings(cell)
                if len(readings) == 1:
                    return readings[0]
                if readings and doubtful is None and ("," in cell or grouped):
                    doubtful = k
        if doubtful is not None:
            point, comma = (numerals.parse(cells[doubtful], mark) for mark in numerals.MARKS)
            self.refuse(
                doubtful // width,
                f"{shown(cells[doubtful])} could be {point:.15g} or {comma:.15g}; say which with ",
                *(Argument("decimal", "point"), " or ", Argument("decimal", "comma")),
            )
        return "point"

    def title(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    def label(self, column: int) -> str:
        return f"column {shown(title) if (title := self.title(column)) else column + 1}"

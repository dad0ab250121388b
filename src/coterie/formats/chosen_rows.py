"""The chosen items' rows, with all their columns, and those rows as CSV or .xlsx."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from coterie._base import files, limits
from coterie._base.errors import InputError
from coterie.formats.cells import csv_line
from coterie.formats.items import ItemsTable
from coterie.formats.tables import Table, TypedCell, is_numeric, numerals
from coterie.problem.names import Names

_CODE = re.compile(r"0\d|\+|\d{16}")
"""Digits that a number would lose: a postcode, a telephone number or a long id."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SAMPLE, _SHEET_ROWS, _WIDEST = 1000, 2**20 - 1, 50


class ChosenRows(NamedTuple):
    header: list[str]
    blocks: list[list[list[Any]]]
    """Each answer's rows. A cell is text, a number or a `TypedCell`."""


def chosen_rows(
    tables: Sequence[ItemsTable], names: Names, answers: Sequence[Sequence[int]]
) -> ChosenRows:
    """Without a table, the only column is the name."""
    items = sorted({item for answer in answers for item in answer})
    own = {item: name if isinstance(name := names[item], int) else str(name) for item in items}
    named = bool(tables) and tables[0].name is not None
    header, columns = ([], []) if named else (["name"], [own])
    for each in tables:
        rows = {item: row for item in items if (row := each.rows[item]) >= 0}
        part = each.table.subset([*rows.values(), *range(min(_SAMPLE, len(each.table.rows)))])
        for k, title in enumerate(part.header):
            if k == each.name and each is not tables[0]:
                continue
            cells = part.cells(k) if k == each.name else _values(part, k)
            header.append(title)
            columns.append((own if k == each.name else {}) | dict(zip(rows, cells, strict=False)))
    blocks = [[[column.get(item, "") for column in columns] for item in one] for one in answers]
    return ChosenRows(header, blocks)


def _values(table: Table, column: int) -> list[Any]:
    """The cells, as numbers if the column holds nothing else. Text in a workbook stays text."""
    cells: list[Any] = table.cells(column)
    if table.delimiter and all(is_numeric(c) and not _CODE.match(c) for c in cells if c):
        rows = [row for row, cell in enumerate(cells) if numerals.readings(cell)]
        with suppress(InputError):
            for row, (value,) in zip(rows, table.subset(rows).numbers([column]), strict=True):
                plain = re.fullmatch(r"-?\d+(\.\d+)?", cells[row]) and float(cells[row]) == value
                cells[row] = Decimal(cells[row] if plain else repr(float(value)).removesuffix(".0"))
    return cells


def write_rows(path: str, chosen: ChosenRows, *, ranked: bool) -> None:
    """If `ranked`, each answer has a numbered sheet, or a block with its number in each row."""
    workbook = path.lower().endswith(".xlsx")
    files.write_bytes(path, _workbook(chosen, ranked, path) if workbook else _csv(chosen, ranked))


def _csv(chosen: ChosenRows, ranked: bool) -> bytes:
    lines = [csv_line(["Answer"] * ranked + chosen.header)]
    for rank, block in enumerate(chosen.blocks, 1):
        for row in block:
            cells = [Decimal(c) if isinstance(c, TypedCell) and c.is_number else c for c in row]
            lines.append(csv_line([*[rank] * ranked, *cells]))
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def _workbook(chosen: ChosenRows, ranked: bool, path: str) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.worksheets[0])
    for rank, block in enumerate(chosen.blocks, 1):
        limits.check(len(block), _SHEET_ROWS, "rows in a sheet", path, "write CSV instead")
        sheet = book.create_sheet(f"Answer {rank}" if ranked else "Answer")
        sheet.freeze_panes = "A2"
        for k, column in enumerate(zip(chosen.header, *block, strict=True), 1):
            for line, value in enumerate(column, 1):
                _fill(sheet.cell(line, k), value)
            (top := sheet.cell(1, k)).font = Font(bold=True)
            width = max(len(str(value)) for value in column)
            sheet.column_dimensions[top.column_letter].width = min(width + 3, _WIDEST)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _fill(cell: Any, value: Any) -> None:
    if isinstance(value, TypedCell):
        cell.value, cell.number_format = value.value, value.number_format
    elif not isinstance(value, str):
        cell.value = value
    elif value:
        cell.value = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", value)
        # openpyxl takes text that starts with = for a formula, and #N/A for an error.
        if cell.data_type != "s":
            cell.data_type, cell.quotePrefix = "s", True

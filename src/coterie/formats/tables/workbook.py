"""A sheet of an .xlsx workbook as rows of cells, read by openpyxl."""

import datetime
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from coterie._base.errors import Argument, InputError
from coterie._base.limits import LimitError
from coterie._base.messages import shown
from coterie.formats.tables.table import TableStyle, TypedCell

MAX_BYTES = 2**28
"""Unpacked. The whole workbook is held in memory, at about ten times this."""

WORKBOOKS = (".xlsx", ".xlsm")
SPREADSHEETS = (*WORKBOOKS, ".xlsb", ".xls", ".ods", ".numbers")

Position = tuple[int, int]


def is_workbook(content: bytes, place: str) -> bool:
    """Whether it is a zip archive that lists a workbook. Any other spreadsheet is refused."""
    found = content.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in content[-(2**20) :]
    if not found and place.lower().endswith(SPREADSHEETS):
        raise InputError(f"{place}: save the spreadsheet as CSV, or as .xlsx with no password")
    return found


def text_rows(content: bytes, place: str) -> Iterator[list[str]]:
    """The cells of text in each row of every sheet."""
    for sheet in _opened(content, place, results=True).worksheets:
        for _, cells in groupby(sorted(_filled(sheet).items()), lambda entry: entry[0][0]):
            yield [cell.value for _, cell in cells if isinstance(cell.value, str)]


def read_sheet(content: bytes, place: str, style: TableStyle) -> dict[int, list[str]]:
    """The rows that hold anything, by their numbers from 1."""
    sheet = _chosen(_opened(content, place, results=False), place, style)
    cells = _filled(sheet)
    if formulas := [position for position, cell in cells.items() if cell.data_type == "f"]:
        computed = _opened(content, place, results=True)[sheet.title]
        for position in formulas:
            cells[position] = cell = computed.cell(*position)
            if cell.value is None and cell.data_type == "n":
                raise InputError(
                    f"{place}, cell {cell.coordinate}: the formula has no saved result; open the "
                    "file in a spreadsheet program, and save it again"
                )
    for merged in sheet.merged_cells.ranges:
        # A label that is merged down a column stands for each of its rows.
        if (first := cells.get((merged.min_row, merged.min_col))) is not None:
            cells |= dict.fromkeys(merged.left, first)
    rows: dict[int, list[str]] = {}
    for (line, column), cell in sorted(cells.items()):
        if text := _text(cell):
            row = rows.setdefault(line, [])
            row += [*[""] * (column - 1 - len(row)), text]
    return rows


def _opened(content: bytes, place: str, *, results: bool) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                limit = f"larger than the limit of {MAX_BYTES // 2**20} MiB, unpacked"
                raise LimitError(f"{place}: {limit}; save the sheet as CSV")
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            return openpyxl.load_workbook(io.BytesIO(content), data_only=results, keep_links=False)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Damage shows as any error of zipfile, the XML parser or openpyxl.
        raise InputError(f"{place}: the workbook is truncated or damaged") from error


def _chosen(book: Any, place: str, style: TableStyle) -> Any:
    sheets, title = book.worksheets, style.sheet
    if title is None:
        found = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _filled(sheet)]
        if len(found) > 1:
            titles = ", ".join(shown(sheet.title) for sheet in found)
            raise InputError(
                f"{place}: has the sheets {titles}; give ", Argument(style.sheet_argument, ...)
            )
        if not found:
            raise InputError(f"{place}: expected a table, found no rows")
        return found[0]
    named = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    named |= {sheet.title.strip().casefold(): sheet for sheet in sheets}
    if (sheet := named.get(title.strip().casefold())) is None:
        titles = ", ".join(shown(sheet.title) for sheet in sheets)
        raise InputError(f"{place}: no sheet is called {shown(title)}; there are {titles}")
    return sheet


def _filled(sheet: Any) -> dict[Position, Any]:
    # The public `iter_rows` creates every cell up to the last one that has a style.
    return {position: cell for position, cell in sheet._cells.items() if cell.value is not None}


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return unicodedata.normalize("NFC", value or "").strip()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, so that a computed 0.1 + 0.2 is 0.3 there.
        text = str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    elif isinstance(value, datetime.datetime):
        text = str(value).removesuffix(" 00:00:00")
    else:
        text = str(value).upper() if isinstance(value, bool) else str(value)
    typed = TypedCell(text)
    typed.value, typed.number_format = value, cell.number_format
    return typed

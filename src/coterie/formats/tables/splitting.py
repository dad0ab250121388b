"""From the bytes of a table to rows of cells."""

import csv
import io
import re
import unicodedata
from itertools import islice, takewhile

import numpy as np

from coterie._base import limits
from coterie._base.errors import InputError
from coterie._base.text import decoded
from coterie.formats.tables.numerals import is_numeric
from coterie.formats.tables.table import Table, TableStyle
from coterie.formats.tables.workbook import is_workbook, read_sheet

_SAMPLE = 50
_COMMENT = re.compile(r"[#%](\s|$)|\s*$")
"""A space must follow the sign: ``#python`` is a name."""
_FENCE = "```"
"""Surrounds a table that is copied from Markdown."""
_NUMBERS = re.compile(r"\d +[-+]?\d|\S +\S+ +[-+]?\d")
"""Two numbers, or two names and a number, between spaces."""
_LEAST_FILLED, _SMALL = 0.01, 1_000_000

_EVIDENCE = {
    "\t": re.compile(r"(?<![,;])\t"),
    ";": re.compile(";"),
    ",": re.compile(r"(?<!\d),|,(?!\d)"),
    "|": re.compile(r"\|"),
}
"""What shows that a line uses each delimiter; a comma between digits may be a decimal mark.

Ties go to the earlier one, because cells hold commas more often than tabs or semicolons.
"""


def read_table(
    content: bytes, place: str, style: TableStyle, *, most_rows: int = limits.MAX_ROWS
) -> Table:
    """The rows that hold anything, with the spaces around each cell removed."""
    if is_workbook(content, place):
        rows = read_sheet(content, place, style)
        limits.check(len(rows) - 1, most_rows, "rows under the first", place)
        return _table(place, list(rows.values()), list(rows), "", [], style)
    text = _normalised(content, place, style)
    _check_rows(text, place, most_rows)
    return _split(text, place, style, None)


def read_top(content: bytes, place: str, style: TableStyle, count: int) -> Table:
    """As `read_table` for text, but only so many rows of a table of any size."""
    return _split(_normalised(content, place, style), place, style, count)


def _normalised(content: bytes, place: str, style: TableStyle) -> bytes:
    """The text as UTF-8 in Unicode's composed form, so that equal names have equal bytes."""
    limits.check_lines(content, place)
    if len(content) > limits.MAX_VALUES:
        limits.check(limits.commonest(content, b"\t;,| "), limits.MAX_VALUES, "cells", place)
    text = decoded(content, place, style.encoding)
    return unicodedata.normalize("NFC", text).encode(errors="replace")


def _check_rows(text: bytes, place: str, most_rows: int) -> None:
    """Refuse too many rows by counting bytes, at a hundredth of the cost of splitting them."""
    if limits.commonest(text, b"\n\r") > most_rows:
        bare = text.translate(bytes.maketrans(b"\r", b"\n"), b' \t,;|"') + b"\n"
        ends = np.frombuffer(bare, np.uint8) == ord("\n")
        rows = int(np.count_nonzero(ends[1:] > ends[:-1]))
        limits.check(rows - 1, most_rows, "rows under the first", place)


def _split(text: bytes, place: str, style: TableStyle, count: int | None) -> Table:
    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")

    above = list(takewhile(_COMMENT.match, lines()))
    sample = islice(filter(str.strip, islice(lines(), len(above), None)), _SAMPLE)
    delimiter, body = _delimiter(list(sample)), islice(lines(), len(above), None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    numbers: list[int] = []
    line = first = len(above) + 1
    try:
        for cells in reader:
            row = list(map(str.strip, cells))
            while row and not row[-1]:
                row.pop()
            if row:
                rows.append(row)
                numbers.append(line)
            if len(rows) == count:
                break
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"{place}, line {line}: a stray quote or a huge cell ({error})") from error
    for end in 0, -1:
        if rows and len(rows[end]) == 1 and rows[end][0].startswith(_FENCE):
            del rows[end], numbers[end]
    comments = [line[1:].strip() for line in above if line[1:].strip()]
    return _table(place, rows, numbers, delimiter, comments, style)


def _table(
    place: str,
    rows: list[list[str]],
    numbers: list[int],
    delimiter: str,
    comments: list[str],
    style: TableStyle,
) -> Table:
    if not rows:
        raise InputError(f"{place}: expected a table, found no rows")
    if not any(row[0] for row in rows):
        margin = min(next(k for k, cell in enumerate(row) if cell) for row in rows)
        rows = [row[margin:] for row in rows]
    table = Table(place, rows, numbers, delimiter, style.decimal, [], comments, style.verbatim)
    _check_shape(table)
    return table


def _check_shape(table: Table) -> None:
    """Refuse a huge, nearly empty table, since short rows are later padded to the longest."""
    lengths = list(map(len, table.rows))
    if (cells := len(lengths) * table.width) > max(_SMALL, sum(lengths) / _LEAST_FILLED):
        table.refuse(
            lengths.index(table.width),
            f"with this row of {table.width:,} cells the table has {cells:,}, and is past the "
            f"limit of {1 - _LEAST_FILLED:.0%} left out",
        )


def _delimiter(sample: list[str]) -> str:
    """The likeliest delimiter. Punctuation in a title does not outvote rows of numbers below."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip() for line in sample]
    best, lower = _likeliest(bare), bare[len(bare) // 2 :]
    if best == " " or any(not line[-1:].isdigit() for line in lower):
        return best
    sign = _EVIDENCE[best]
    prose = all(line.startswith(" ", mark.end()) for line in bare for mark in sign.finditer(line))
    if not prose or any(map(sign.search, lower)):
        return best
    other = _likeliest(lower)
    # A lone column may hold names such as "Room 1".
    return best if other == " " and not all(map(_NUMBERS.search, lower)) else other


def _likeliest(lines: list[str]) -> str:
    votes = {
        mark: sum(bool(sign.search(line)) for line in lines) for mark, sign in _EVIDENCE.items()
    }
    best = max(votes, key=votes.__getitem__)
    if votes[best]:
        return best
    decimal = all(is_numeric(word) for line in lines for word in line.split() if "," in word)
    return " " if decimal and all(" " in line for line in lines) else ","

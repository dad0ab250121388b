"""A table of points: two or three coordinates on each row, and perhaps a name."""

import logging
import re
from collections import Counter
from dataclasses import replace

from coterie.errors import InputError
from coterie.formats.messages import shown
from coterie.formats.tables import Table, heading, is_numeric, is_untitled
from coterie.problem.arrays import Floats

_WORDS = "pos|position|coord|coordinate|centroid|center|centre|location|point|image"
_AXIS = re.compile(rf"(?:{_WORDS})?([xyz])(?:{_WORDS})?(?:px|pixels?|[nuµμmck]?m)?")
_NAMES = ("name", "names", "id", "label", "landmark", "point", "marker", "fiducial", "index")
_REMEDY = 'call them "x", "y" and, in space, "z" in a header, or pick them with --columns'

_log = logging.getLogger("coterie")


def parse(table: Table, columns: list[str] | None) -> tuple[Floats, tuple[str, ...]]:
    """The points, and their names if they have any."""
    table = _body(table, columns)
    axes = _picked(table, columns) if columns else _titled_axes(table)
    if axes and not table.rows:
        return table.numbers(axes), ()
    if not table.rows:
        raise InputError(f"{table.place}: expected rows of numbers, found none")
    name = _name_column(table, axes)
    axes = axes or _numeric_columns(table, name)
    return table.numbers(axes), () if name is None else _names(table, name)


def _axis(cell: str) -> str | None:
    found = _AXIS.fullmatch(heading(re.sub(r"\[.*\]$", "", cell)))
    return found[1] if found else None


def _body(table: Table, columns: list[str] | None) -> Table:
    """The rows of points, with the header if there is one."""
    remarks = [re.match(r"#(\s|$)", row[0]) for row in table.rows[1:]]
    table = table.subset([0, *(k for k, remark in enumerate(remarks, 1) if not remark)])
    wanted = {heading(title) for title in columns or () if not title.isdecimal()}

    def score(row: int) -> int:
        cells = table.rows[row]
        return (
            wanted <= set(map(heading, cells)) if wanted else {"x", "y"} <= set(map(_axis, cells))
        )

    if (header := table.find_header(score)) is not None:
        return table.below(header)
    # Pandas heads unnamed columns with 0, 1 and 2, which would pass for a point.
    top, rest = [cell for cell in table.rows[0] if cell], table.rows[1:]
    decimals = rest and all(re.search("[.,]", cell) for row in rest for cell in row[-len(top) :])
    if top in (["0", "1"], ["0", "1", "2"]) and (decimals or not table.rows[0][0]):
        return table.below(0)
    first = table.find_header(lambda row: sum(map(is_numeric, table.rows[row])) >= 2)
    if first is None:
        table.refuse(0, f"expected two or three numbers on a row, found {shown(table.rows[0][0])}")
    if first and any(map(is_numeric, table.rows[first - 1])):
        table.refuse(first - 1, "expected a header, or two or three coordinates, found one number")
    if first and len(table.rows[first - 1]) >= len(table.rows[first]):
        return table.below(first - 1)
    return replace(table, rows=table.rows[first:], lines=table.lines[first:])


def _picked(table: Table, columns: list[str]) -> list[int]:
    picked = []
    for title in columns:
        numbered = title.isdecimal() and len(title) < 9 and 0 < int(title) <= table.width
        column = int(title) - 1 if numbered else table.column(heading(title))
        if column is None:
            raise InputError(f"{table.place}: expected a column {shown(title)}, found none")
        picked.append(column)
    return picked


def _titled_axes(table: Table) -> list[int]:
    axes = []
    for letter in "xyz":
        synonyms = [heading(cell) for cell in table.header if _axis(cell) == letter]
        axes.append(table.column(letter, synonyms))
    return [] if None in axes[:2] else [axis for axis in axes if axis is not None]


def _name_column(table: Table, axes: list[int]) -> int | None:
    others = [column for column in range(table.width) if column not in axes]
    titles = {heading(table.header[column]): column for column in others if table.header}
    for title in _NAMES:
        if title in titles:
            return titles[title]
    for column in others:
        if not _holds_numbers(table, column) and all(table.cells(column)):
            return column
    if 0 not in others or not all(map(str.isdecimal, cells := table.cells(0))):
        return None
    if table.header:
        return 0 if is_untitled(table.header[0]) else None
    # Four numbers are too many for a point, so distinct whole ones in front must be names.
    return 0 if not axes and table.width == 4 and len(set(cells)) == len(cells) else None


def _numeric_columns(table: Table, name: int | None) -> list[int]:
    """The coordinates of a table that does not say which they are."""
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    axes = [column for column in range(usual) if column != name and _holds_numbers(table, column)]
    if len(axes) not in (2, 3):
        raise InputError(
            f"{table.place}: expected two or three columns of coordinates, found {len(axes)}; "
            + _REMEDY
        )
    for row, cells in enumerate(table.rows):
        if any(map(is_numeric, cells[usual:])):
            table.refuse(row, f"expected {usual} cells as on most rows, found {len(cells)}")
    counting = [[str(k + first) for k in range(len(table.rows))] for first in (0, 1)]
    doubtful = any(title and not title.isdecimal() for title in table.header[axes[0] :])
    if len(axes) == 3 and (doubtful or table.cells(axes[0]) in counting):
        labels = ", ".join(map(table.label, axes))
        _log.warning(
            "%s: read %s as x, y and z; for other columns, %s", table.place, labels, _REMEDY
        )
    return axes


def _holds_numbers(table: Table, column: int) -> bool:
    return 2 * sum(map(is_numeric, table.cells(column))) >= len(table.rows)


def _names(table: Table, column: int) -> tuple[str, ...]:
    names = table.cells(column)
    if all(names) and len(set(names)) == len(names):
        return tuple(names)
    message = "%s: %s has empty or repeated names, so points are numbered from 0 instead"
    _log.warning(message, table.place, table.label(column))
    return ()

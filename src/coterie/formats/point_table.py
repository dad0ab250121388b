"""A table of points: two or three coordinates on each row, and perhaps a name."""

import logging
import re
from collections import Counter

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats import point_rows
from coterie.formats.tables import Table, heading, is_numeric, is_untitled

_WORDS = "pos|position|coord|coordinate|centroid|center|centre|location|point|image|mid"
_AXIS = re.compile(rf"(?:{_WORDS}){{0,2}}([xyz])(?:{_WORDS})?(?:px|pixels?|[nuµμmck]?m)?")
_SURVEYED = (("easting", "northing"), ("east", "north"), ("e", "n"))
_HEIGHTS = ("z", "elevation", "elev", "height", "h")
_RARER_HEIGHTS = ("orthoheight", "altitude", "rl")
_NAMES = ("name", "names", "id", "label", "landmark", "point", "marker", "fiducial", "index")
_POINT_NUMBER = re.compile(r"(?:point|pt|station)(?:name|id|no|number)?|p")
"""Over fractions, such a heading is a coordinate's, as in station, offset and elevation."""
_NUMBERS = ("number", "objectnumber", "nr", "no")
_LEAST_COUNTER, _PADDED = 4, re.compile(r"0\d")
_REMEDY = 'call them "x", "y" and, in space, "z" in a header, or pick them with --columns'

_log = logging.getLogger("coterie")


def parse(
    table: Table, columns: list[str] | None
) -> tuple[Floats, tuple[str, ...], tuple[str, ...]]:
    """The points, their names if they have any, and the headings of the coordinates."""
    wanted = {heading(title) for title in columns or () if not title.isdecimal()}

    def is_header(cells: list[str]) -> bool:
        if wanted:
            return wanted <= set(map(heading, cells))
        return {"x", "y"} <= set(_axes(cells))

    table = point_rows.body(table, is_header)
    axes = _picked(table, columns) if columns else _titled_axes(table)
    if axes and not table.rows:
        return table.numbers(axes), (), ()
    if not table.rows:
        raise InputError(f"{table.place}: expected rows of numbers, found none")
    names = _name_columns(table, axes)
    axes = axes or _numeric_columns(table, names)
    titles = () if columns or not table.header else (heading(table.header[k]) for k in axes)
    return table.numbers(axes), _names(table, names), tuple(titles)


def _axes(cells: list[str]) -> list[str | None]:
    """The letter of the axis that each title names, if any."""
    titles = [heading(re.sub(r"\[.*\]$", "", cell)) for cell in cells]
    letters = [found[1] if (found := _AXIS.fullmatch(title)) else None for title in titles]
    for east, north in () if "x" in letters and "y" in letters else _SURVEYED:
        if east in titles and north in titles:
            heights = _RARER_HEIGHTS if set(titles).isdisjoint(_HEIGHTS) else _HEIGHTS
            meanings = {east: "x", north: "y", **dict.fromkeys(heights, "z")}
            return [meanings.get(title) for title in titles]
    return letters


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
    axes, titles = [], list(zip(table.header, _axes(table.header), strict=True))
    for letter in "xyz":
        axes.append(table.column(letter, [heading(cell) for cell, own in titles if own == letter]))
    return [] if None in axes[:2] else [axis for axis in axes if axis is not None]


def _name_columns(table: Table, axes: list[int]) -> list[int]:
    """The columns that may hold names, likeliest first."""
    others = [column for column in range(table.width) if column not in axes]
    titles = {heading(table.header[column]): column for column in others if table.header}
    found = [titles[title] for title in _NAMES if title in titles]
    found += [
        column
        for title, column in titles.items()
        if axes and _POINT_NUMBER.fullmatch(title) and not _holds_fractions(table, column)
    ]
    found += [k for k in others if not _holds_numbers(table, k) and all(table.cells(k))]
    found += [titles[title] for title in _NUMBERS if title in titles]
    return [*found, 0] if 0 in others and _starts_with_an_index(table, axes) else found


def _holds_fractions(table: Table, column: int) -> bool:
    return any(is_numeric(cell) and not cell.isdecimal() for cell in table.cells(column))


def _starts_with_an_index(table: Table, axes: list[int]) -> bool:
    if not all(map(str.isdecimal, cells := table.cells(0))):
        return False
    if table.header and is_untitled(table.header[0]):
        return True
    numeric = sum(_holds_numbers(table, column) for column in range(table.width))
    # Four columns are too many for a point, so distinct whole numbers in front must be names.
    if not table.header and (axes or 4 in (table.width, numeric)):
        return len(set(cells)) == len(cells)
    if axes or numeric <= 2:
        return False
    padded = [k for k in range(table.width) if any(map(_PADDED.match, table.cells(k)))]
    return padded == [0] or (len(cells) >= _LEAST_COUNTER and _counts_rows(table, 0))


def _counts_rows(table: Table, column: int) -> bool:
    """From 0 or 1; or, with no heading to say that it is something else, from any start."""
    cells = table.cells(column)
    first = int(cells[0]) if cells[0].isdecimal() and len(cells[0]) < 10 else 0
    counted = all(cell == str(first + k).zfill(len(cell)) for k, cell in enumerate(cells))
    return counted and (first <= 1 or not table.header)


def _numeric_columns(table: Table, names: list[int]) -> list[int]:
    """The coordinates of a table that does not say which they are."""
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    axes = [k for k in range(usual) if k not in names and _holds_numbers(table, k)]
    if len(axes) not in (2, 3):
        titles = ", ".join(shown(table.header[k]) for k in axes[:12] if table.header)
        raise InputError(
            f"{table.place}: expected two or three columns of coordinates, found {len(axes)}"
            f"{titles and f' ({titles})'}; {_REMEDY}"
        )
    for row, cells in enumerate(table.rows):
        if any(map(is_numeric, cells[usual:])):
            table.refuse(row, f"expected {usual} cells as on most rows, found {len(cells)}")
    doubtful = any(title and not title.isdecimal() for title in table.header[axes[0] :])
    if names == [0] and len(axes) == 2 and not table.header and _holds_numbers(table, 0):
        message = "%s: column 1 numbers the rows, so it is read as names; if it is x, %s"
        _log.warning(message, table.place, _REMEDY)
    if len(axes) == 3 and (doubtful or _counts_rows(table, axes[0])):
        labels = ", ".join(map(table.label, axes))
        _log.warning(
            "%s: read %s as x, y and z; for other columns, %s", table.place, labels, _REMEDY
        )
    return axes


def _holds_numbers(table: Table, column: int) -> bool:
    return 2 * sum(map(is_numeric, table.cells(column))) >= len(table.rows)


def _names(table: Table, columns: list[int]) -> tuple[str, ...]:
    for names in map(table.cells, columns):
        if all(names) and len(set(names)) == len(names):
            return tuple(names)
    for column in columns[:1]:
        message = "%s: %s has empty or repeated names, so points are numbered from 0 instead"
        _log.warning(message, table.place, table.label(column))
    return ()

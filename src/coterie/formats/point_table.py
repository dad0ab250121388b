"""A table of points: two or three coordinates on each row, and perhaps a name."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie._base.warnings import warn
from coterie.formats import columns
from coterie.formats.summaries import without_summary
from coterie.formats.tables import Table, heading, is_numeric, is_untitled
from coterie.problem.names import Names

_WORDS = "pos|position|coord|coordinate|centroid|center|centre|location|point|image|mid"
_AXIS = re.compile(rf"(?:{_WORDS}){{0,2}}([xyz])(?:{_WORDS})?(?:px|pixels?|[nuµμmck]?m)?")
_GAP = re.compile(r"(?i)(^| )([-+]?(nan|inf)|na|)( |$)")
_SURVEYED = (("easting", "northing"), ("east", "north"), ("e", "n"))
_HEIGHTS = ("z", "elevation", "elev", "height", "h")
_RARER_HEIGHTS = ("orthoheight", "altitude", "rl")
_NAMES = ("name", "names", "id", "label", "landmark", "point", "marker", "fiducial", "index")
_NUMBERS = ("number", "objectnumber", "nr", "no")
_POINT_NUMBER = re.compile(r"(?:point|pt|station)(?:name|id|no|number)?|p")
"""These name points only beside known axes: station, offset and elevation are coordinates."""


class PointFile(NamedTuple):
    points: Floats
    names: Names
    """The file's own names, or else the points' numbers from 0."""
    titles: tuple[str, ...] = ()
    """The headings of the coordinates, if a table has any."""
    other_ids: str = ""
    """A column of whole numbers that a typed number could mean, where points go by position."""
    values: Floats | None = None
    """The further columns that were asked for."""


def parse(
    table: Table,
    picked: list[str] | None,
    name: str | None,
    values: Sequence[tuple[str, str]] = (),
    *,
    gaps: bool = False,
) -> PointFile:
    """The arguments are those of `read_points`. With `gaps`, a coordinate may be NaN."""
    table = _body(table, {heading(title) for title in picked or () if not title.isdecimal()})
    found = [columns.find(table, title, "columns") for title in picked or ()]
    axes = [axis for axis in found if axis is not None] or _titled_axes(table)
    if len(set(axes)) < len(found):
        raise InputError(Argument("columns"), f": expected different columns of {table.place}")
    if not axes and not table.rows:
        raise InputError(f"{table.place}: expected rows of numbers, found none")
    stated = None if name is None else columns.find(table, name, "name")
    labels = _name_columns(table, axes) if stated is None else [stated]
    further = [_value_column(table, *value) for value in values]
    axes = axes or _numeric_columns(table, labels + further)
    if not (table := _without_units(table, axes)).rows:
        return PointFile(table.numbers(axes), (), values=table.numbers(further))
    # A word that recurs, such as "mean", is a category.
    marks = [k for k in range(table.width) if (own := table.cells(k)).count(own[-1]) == 1]
    if not gaps:
        table = without_summary(table, [k for k in marks if k == 0 or k not in axes], axes)
    titles = () if picked or not table.header else tuple(heading(table.header[k]) for k in axes)
    numbers = _with_gaps(table, axes) if gaps else table.numbers(axes)
    points = PointFile(numbers, range(len(table.rows)), titles, values=table.numbers(further))
    if name is not None and stated is None:
        return points
    for column in labels:
        if all(names := table.cells(column)) and len(set(names)) == len(names):
            return points._replace(names=tuple(names))
    for column in labels[:1]:
        fault = f"{table.place}: {table.label(column)} has empty or repeated names"
        if name is not None:
            raise InputError(fault)
        warn(f"{fault}, so points are numbered from 0")
    ids = [k for k in (*labels, 0) if k not in axes and _holds_whole_numbers(table, k)]
    return points._replace(other_ids=f"{table.label(ids[0])} of {table.place}" if ids else "")


def _value_column(table: Table, title: str, argument: str) -> int:
    if (column := columns.find(table, title, argument)) is None:
        raise InputError(Argument(argument), f": expected a column of {table.place}")
    return column


def _with_gaps(table: Table, axes: list[int]) -> Floats:
    cells = zip(*map(table.cells, axes), strict=True)
    rows = [k for k, row in enumerate(cells) if not _GAP.search(" ".join(row))]
    numbers = np.full((len(table.rows), len(axes)), np.nan)
    numbers[rows] = table.subset(rows).numbers(axes)
    return numbers


def _body(table: Table, wanted: set[str]) -> Table:
    """The rows of points, with their header: the row with the `wanted` headings, or x and y."""
    remarks = [re.match(r"#(\s|$)", row[0]) for row in table.rows[1:]]
    table = table.subset([0, *(k for k, remark in enumerate(remarks, 1) if not remark)])

    def is_header(row: int) -> bool:
        cells = table.rows[row]
        return wanted <= set(map(heading, cells)) if wanted else {"x", "y"} <= set(_axes(cells))

    if (header := table.find_header(is_header)) is not None:
        return table.below(header)
    # Pandas heads unnamed columns with 0, 1 and 2, which would pass for a point.
    top, rest = [cell for cell in table.rows[0] if cell], table.rows[1:]
    decimals = rest and all(re.search("[.,]", cell) for row in rest for cell in row[-len(top) :])
    if top in (["0", "1"], ["0", "1", "2"]) and (decimals or not table.rows[0][0]):
        return table.below(0)
    first = table.find_header(lambda row: sum(map(is_numeric, table.rows[row])) >= 2)
    if first is None:
        # Rows without a digit are titles, and not to blame.
        row = table.find_header(lambda row: bool(re.search(r"\d", "".join(table.rows[row])))) or 0
        found = shown((table.delimiter or ",").join(table.rows[row]))
        fault = f"expected two or three numbers on a row, without units, found {found}"
        table.refuse(row, fault + "; for edge tables, give --graphs" * (table.width in (2, 3)))
    if first and any(map(is_numeric, table.rows[first - 1])):
        table.refuse(first - 1, "expected a header, or two or three coordinates, found one number")
    if first and len(table.rows[first - 1]) >= len(table.rows[first]):
        return table.below(first - 1)
    table = table.subset(range(first, len(table.rows)))
    return replace(table, header=_commented_header(table))


def _commented_header(table: Table) -> list[str]:
    """NumPy writes the titles as the last comment, and SExtractor as a numbered comment each."""
    words = [comment.split() for comment in table.comments[-table.width :]]
    if [own[0] for own in words if len(own) > 1] == [str(k + 1) for k in range(table.width)]:
        return [own[1] for own in words]
    last = table.comments[-1] if table.comments else ""
    for titles in (re.split(r"\s*[,;\t|]\s*", last), last.split()):
        if len(titles) == table.width and not any(map(is_numeric, titles)):
            return titles
    return []


def _without_units(table: Table, axes: list[int]) -> Table:
    """Without the rows of longer titles and of units that some programs put under the header."""
    cells = list(zip(*map(table.subset(range(min(len(table.rows), 4))).cells, axes), strict=True))
    text = [
        all(row) and not all(map(is_numeric, row)) and not re.search(r"\d", "".join(row))
        for row in cells
    ]
    count = text.index(False) if table.header and False in text else 0
    return table.subset(range(count, len(table.rows))) if count else table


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


def _titled_axes(table: Table) -> list[int]:
    axes, titles = [], list(zip(table.header, _axes(table.header), strict=True))
    for letter in "xyz":
        synonyms = [heading(cell) for cell, own in titles if own == letter]
        axes.append(table.column(letter, synonyms, "columns"))
    return [] if None in axes[:2] else [axis for axis in axes if axis is not None]


def _name_columns(table: Table, axes: list[int]) -> list[int]:
    """The columns that may hold names, likeliest first."""
    others = [column for column in range(table.width) if column not in axes]
    titles = {heading(table.title(column)): column for column in others}
    found = [titles[title] for title in _NAMES if title in titles]
    numbered = [column for title, column in titles.items() if _POINT_NUMBER.fullmatch(title)]
    texts = [k for k in others if not _holds_numbers(table, k) and all(table.cells(k))]
    found += [k for k in numbered if k in texts or (axes and _holds_whole_numbers(table, k))]
    found += texts + [titles[title] for title in _NUMBERS if title in titles]
    if 0 not in others or not _holds_whole_numbers(table, 0):
        return found
    if table.header:
        index = is_untitled(table.header[0]) or (axes and _counts_rows(table, 0))
    else:
        # Four numbers are too many for a point, and no coordinate alone has leading zeros.
        padded = [k for k in others if any(re.match(r"0\d", cell) for cell in table.cells(k))]
        spare = axes or sum(_holds_numbers(table, k) for k in others) == 4
        index = padded == [0] or (spare and _looks_like_ids(table, 0))
    return [*found, 0] if index else found


def _numeric_columns(table: Table, names: list[int]) -> list[int]:
    """The coordinates of a table that does not say which they are, if there is no doubt."""
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    axes = [k for k in range(usual) if k not in names and _holds_numbers(table, k)]
    # Headings such as axis-0, axis-1 and axis-2 belong together.
    titles = {heading(table.title(k)) for k in axes}
    series = len(titles) == 3 and len({title.rstrip(string.digits) for title in titles}) == 1
    ids = not table.header and any(_looks_like_ids(table, k) for k in axes[::2])
    if len(axes) not in (2, 3) or (len(axes) == 3 and (ids or not (series or titles == {""}))):
        raise InputError(
            f"{table.place}: cannot tell the two or three coordinates among "
            f"{columns.listed(table, axes or range(usual))}; "
            'head them "x", "y" and "z", or pick them with ',
            Argument("columns", ...),
        )
    for row, cells in enumerate(table.rows):
        if any(map(is_numeric, cells[usual:])):
            table.refuse(row, f"expected {usual} cells as on most rows, found {len(cells)}")
    return axes


def _looks_like_ids(table: Table, column: int) -> bool:
    """Whether it counts the rows, or holds distinct whole numbers in front of fractions."""
    cells, rest = table.cells(column), range(1, table.width)
    if len(set(cells)) < len(cells) or not _holds_whole_numbers(table, column):
        return False
    fractions = any(re.search(r"\d[.,]\d", cell) for k in rest for cell in table.cells(k))
    return _counts_rows(table, column) or (column == 0 and fractions)


def _counts_rows(table: Table, column: int) -> bool:
    numbers = [int(cell[:18]) for cell in table.cells(column)]
    return len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _holds_whole_numbers(table: Table, column: int) -> bool:
    return bool(table.rows) and all(map(str.isdecimal, table.cells(column)))


def _holds_numbers(table: Table, column: int) -> bool:
    return 2 * sum(map(is_numeric, table.cells(column))) >= len(table.rows)

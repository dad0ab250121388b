"""Which row of a table of boxes is its header, and what each column holds."""

import re
from dataclasses import replace
from pathlib import Path

from coterie._base import files
from coterie._base.errors import Argument, InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import shown
from coterie.formats.annotations.paths import role
from coterie.formats.tables import Table, TableStyle, heading, is_numeric, read_top
from coterie.formats.tables.workbook import text_rows

_HEADINGS = {
    "image": "filename imagepath filepath imagename imagefile path file image img imageid frame",
    "class": "classname labelname categoryname class label category species classid categoryid "
    "labels classes objectclass cls",
    "set": "split subset set partition datasplit",
    "ignore": "ignore iscrowd difficult isgroupof",
    "score": "score confidence",
    "angle": "angle rotation theta",
    "x1": "xmin x1 left minx xtl bboxx bboxleft x",
    "y1": "ymin y1 top miny ytl bboxy bboxtop y",
    "x2": "xmax x2 right maxx xbr",
    "y2": "ymax y2 bottom maxy ybr",
    **{corner: corner for corner in ("x3", "y3", "x4", "y4")},
    "cx": "xcenter centerx xcentre centrex cx xc",
    "cy": "ycenter centery ycentre centrey cy yc",
    "width": "bboxwidth boxwidth bboxw w width",
    "height": "bboxheight boxheight bboxh h height",
    "image width": "imagewidth imgwidth width",
    "image height": "imageheight imgheight height",
}
_NO_CLASSES = "id area depth occluded truncated pose source url date note notes comment remark"
"""Headings of other columns that are known not to hold the classes."""
_FOLDERS = ("folder", "directory", "dir", "video", "sequence")
_SET_LIKE = re.compile(r"folds?$|split|phase|stage|usage")
_SET_NAME = re.compile(r"[^\W\d_]+[ _-]?(\d{1,2}|20\d\d|set|data)?", re.IGNORECASE)
CORNERS = ("x1", "y1", "x2", "y2")
_FROM_ZERO = {f"{axis}{k}": f"{axis}{k + 1}" for axis in "xy" for k in range(4)}
LAYOUTS = (
    (*CORNERS, "x3", "y3", "x4", "y4"),
    CORNERS,
    ("cx", "cy", "width", "height"),
    ("x1", "y1", "width", "height"),
)


def holds_boxes(start: bytes) -> bool:
    """Whether a file that starts so is such a table, with a header or in RetinaNet's layout."""
    try:
        table = read_top(b"\n".join(start.splitlines()[:30]), "", TableStyle("latin-1"), 20)
    except InputError:
        return False
    return _header(table) is not None or any(
        len(row) == 6 and row[0].lower().endswith(SUFFIXES) and all(map(is_numeric, row[1:5]))
        for row in table.rows[: (table.find_header(lambda k: len(table.rows[k]) > 4) or 0) + 1]
    )


def has_sheet_of_boxes(path: Path) -> bool:
    """Whether any sheet of a workbook has the header of such a table."""
    try:
        rows = text_rows(files.read_bytes(path), str(path))
        return any(len(row) > 4 and _is_header(row) for row in rows)
    except InputError:
        return False


def _header(table: Table) -> int | None:
    return table.find_header(lambda row: _is_header(table.rows[row]))


def _is_header(cells: list[str]) -> bool:
    return any(_candidates(cells).keys() >= {"image", *layout} for layout in LAYOUTS)


def body(table: Table, columns: str | None) -> Table:
    """The rows of boxes, under their header, or under the `columns` that the user names."""
    if columns is None and (header := _header(table)) is not None:
        return table.below(header)
    if columns is None or not _is_header(titles := list(map(str.strip, columns.split(",")))):
        found = ", ".join(table.without_title().rows[0]) if columns is None else columns
        raise InputError(
            f"{table.place}: expected the columns filename, xmin, ymin, xmax, ymax, or filename, "
            f"x, y, width, height; found {shown(found)}. Name them in order, as in ",
            Argument("columns", "filename,xmin,ymin,xmax,ymax,class"),
        )

    def is_data(k: int) -> bool:
        row = table.rows[k]
        return sum(map(is_numeric, row)) >= 4 or any(c.lower().endswith(SUFFIXES) for c in row)

    top = table.find_header(is_data) or 0
    return replace(table, rows=[titles, *table.rows[top:]], lines=[0, *table.lines[top:]]).below(0)


def _candidates(header: list[str]) -> dict[str, list[int]]:
    """For each role, the columns whose headings may mean it, the most usual first."""
    titles = list(map(heading, header))
    if {"x0", "y0", "x1", "y1"} <= set(titles):
        titles = [_FROM_ZERO.get(title, title) for title in titles]
    found = {
        use: [k for word in words.split() for k, title in enumerate(titles) if title == word]
        for use, words in _HEADINGS.items()
    }
    if "name" in titles and (lacking := [use for use in ("image", "class") if not found[use]]):
        found[lacking[0]] = [titles.index("name")]
    return {use: some for use, some in found.items() if some}


def roles_of(table: Table, class_column: str | None) -> dict[str, int]:
    """The column for each role. Where the headings leave a doubt, the user must settle it."""
    found, titles = _candidates(table.header), list(map(heading, table.header))
    for first, other in ((some[0], k) for some in found.values() for k in some[1:]):
        if titles[first] == titles[other] and table.cells(first) != table.cells(other):
            twice = f"{table.place}: {table.label(first)} comes twice; name all columns with "
            raise InputError(twice, Argument("columns", ...))
    taken = {k for some in found.values() for k in some}
    unused = [k for k, title in enumerate(titles) if title and k not in taken]
    sets = found.pop("set", []) + [k for k in unused if _names_sets(table, k)]
    # A "subset" of day and night must not hide a "fold" of train and test.
    sets.sort(key=lambda k: not _names_sets(table, k))
    # Of "filename" and "path", the one that tells the photos apart.
    found["image"].sort(key=lambda k: -_variety(table, k))
    naming = found["image"] + [k for k in unused if titles[k] in _FOLDERS and k not in sets]
    if _variety(table, *naming) > _variety(table, naming[0]):
        labels = " nor ".join(map(table.label, naming))
        raise InputError(f"{table.place}: neither {labels} alone names each photo; join them")
    if class_column is None:
        _check_classes(table, found.get("class", []), [k for k in unused if k not in sets])
    elif heading(class_column) in titles:
        found["class"] = [titles.index(heading(class_column))]
    elif heading(class_column) == "none":
        found.pop("class", None)
    else:
        known = f'no "{class_column}"; its columns are {", ".join(table.header)}'
        raise InputError(Argument("class_column"), f": {table.place} has {known}")
    found["set"] = [k for k in sets if k not in found.get("class", ())]
    return {use: some[0] for use, some in found.items() if some}


def _check_classes(table: Table, headed: list[int], unused: list[int]) -> None:
    """The columns `headed` as classes must agree. If there is none, no other may look so."""
    sure = headed and heading(table.header[headed[0]]) != "name"
    doubts = headed + [k for k in unused if not sure and _may_be_classes(table, k)]
    if any(not headed or _variety(table, k) != _variety(table, *doubts) for k in doubts):
        labels = " or ".join(map(table.label, doubts))
        raise InputError(
            f"{table.place}: the classes may be in {labels}; say which with ",
            Argument("class_column", ...),
            ", or that all boxes are of one class with ",
            Argument("class_column", "none"),
        )


def _variety(table: Table, *columns: int) -> int:
    """How many different values, or combinations of values, some columns hold."""
    return len({row for row in zip(*map(table.cells, columns), strict=True) if any(row)})


def _names_sets(table: Table, column: int) -> bool:
    """Whether its words are such as train and test, or its heading is ``is_valid``.

    Among other words, two such are needed, or one under a heading such as ``fold``.
    """
    words, title = set(table.cells(column)) - {""}, table.header[column]
    headed = heading(title) in _HEADINGS["set"].split() or _SET_LIKE.search(heading(title))
    uses = {role(word) if headed or _SET_NAME.fullmatch(word) else "" for word in words}
    flagged = bool(role(title)) and len(words) == 2
    return flagged or len(uses - {""}) >= (2 if "" in uses and not headed else 1)


def _may_be_classes(table: Table, column: int) -> bool:
    """Text, or whole numbers that repeat."""
    cells = [cell.lower() for cell in table.cells(column) if cell]
    kinds = set(cells) - {"true", "false", "yes", "no"}
    if len(kinds) < 2 or heading(table.header[column]) in _NO_CLASSES.split():
        return False
    return not any(map(is_numeric, kinds)) or (
        all(map(str.isdecimal, kinds)) and len(kinds) < len(cells)
    )

"""Which row of a table of boxes is its header, and what each column holds."""

import logging
from dataclasses import replace

from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import shown
from coterie.formats.annotations.splits import role as purpose
from coterie.formats.tables import Table, TableStyle, heading, is_numeric, read_top

_HEADINGS = {
    "image": "filename imagepath filepath imagename imagefile path file image img imageid frame",
    "class": "classname labelname categoryname class label category species name classid "
    "categoryid labels classes objectclass",
    "set": "split subset set",
    "ignore": "ignore iscrowd difficult isgroupof",
    "x1": "xmin x1 left minx xtl bboxx bboxleft x",
    "y1": "ymin y1 top miny ytl bboxy bboxtop y",
    "x2": "xmax x2 right maxx xbr",
    "y2": "ymax y2 bottom maxy ybr",
    "cx": "xcenter centerx xcentre centrex cx xc",
    "cy": "ycenter centery ycentre centrey cy yc",
    "width": "bboxwidth boxwidth bboxw w width",
    "height": "bboxheight boxheight bboxh h height",
    "image width": "imagewidth imgwidth width",
    "image height": "imageheight imgheight height",
}
"""The earliest that a table has is taken."""
CORNERS = ("x1", "y1", "x2", "y2")
_FROM_ZERO = {"x0": "x1", "y0": "y1", "x1": "x2", "y1": "y2"}
LAYOUTS = (CORNERS, ("cx", "cy", "width", "height"), ("x1", "y1", "width", "height"))
_RETINANET = ["image", *CORNERS, "class"]
"""The columns of the one usual table that has no header."""

_log = logging.getLogger("coterie")


def holds_boxes(start: bytes) -> bool:
    """Whether a file that starts so is such a table."""
    lines = b"\n".join(start.splitlines()[:30])
    try:
        table = read_top(lines, "", TableStyle("latin-1"), 20)
    except InputError:
        return False
    return _header(table) is not None or _as_retinanet(table) is not None


def _header(table: Table) -> int | None:
    def is_header(row: int) -> bool:
        roles = roles_of(table.rows[row]).keys()
        return any(roles >= {"image", *layout} for layout in LAYOUTS)

    return table.find_header(is_header)


def _as_retinanet(table: Table) -> Table | None:
    top = table.find_header(lambda row: table.rows[row][0].lower().endswith(SUFFIXES))
    if top is None or any(len(row) > len(CORNERS) for row in table.rows[:top]):
        return None
    if table.width != len(_RETINANET) or not all(map(is_numeric, table.rows[top][1:5])):
        return None
    return replace(table, rows=table.rows[top:], lines=table.lines[top:], header=_RETINANET)


def body(table: Table) -> Table:
    if (header := _header(table)) is not None:
        return table.below(header)
    if (bare := _as_retinanet(table)) is not None:
        return bare
    raise InputError(
        f"{table.place}: expected the columns filename, xmin, ymin, xmax, ymax, or filename, x, y, "
        f"width, height; found {shown(', '.join(table.without_title().rows[0]))}"
    )


def roles_of(header: list[str]) -> dict[str, int]:
    titles = list(map(heading, header))
    if {"x0", "y0", "x1", "y1"} <= set(titles):
        titles = [_FROM_ZERO.get(title, title) for title in titles]
    if "name" in titles and set(titles).isdisjoint(_HEADINGS["image"].split()):
        titles[titles.index("name")] = "filename"
    return {
        role: titles.index(known[0])
        for role, words in _HEADINGS.items()
        if (known := [word for word in words.split() if word in titles])
    }


def set_column(table: Table) -> int | None:
    """The one with the usual heading, or else any whose every cell says train, test or the like."""
    columns = roles_of(table.header)
    if "set" in columns and any(map(purpose, set(table.cells(columns["set"])))):
        return columns["set"]
    for column in _unused(table):
        words = set(table.cells(column))
        if words and all(word.isalpha() and purpose(word) for word in words):
            return column
    return None


def warn_of_doubts(table: Table) -> None:
    """Of columns that may mean more than they are read as."""
    columns, place = roles_of(table.header), table.place
    if table.header is _RETINANET:
        _log.warning("%s: with no header, the columns are %s", place, ", ".join(_RETINANET))
    if {"score", "confidence"}.intersection(map(heading, table.header)):
        _log.warning("%s: these boxes have scores, but are all taken to be true", place)
    divided = "set" in columns and len(set(table.cells(columns["set"]))) > 1
    if divided and set_column(table) is None:
        message = '%s: %s is ignored; to divide the rows, write "train" and "test" in it'
        _log.warning(message, place, table.label(columns["set"]))
    for column in () if "class" in columns else _unused(table):
        kinds = {cell.lower() for cell in table.cells(column)} - {"", "true", "false", "yes", "no"}
        if 1 < len(kinds) < len(table.rows) and not any(map(is_numeric, kinds)):
            message = '%s: %s is ignored; if it holds the classes, call it "class"'
            _log.warning(message, place, table.label(column))


def _unused(table: Table) -> list[int]:
    return sorted(set(range(len(table.header))) - set(roles_of(table.header).values()))

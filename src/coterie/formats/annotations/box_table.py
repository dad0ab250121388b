"""A table with a row per box. A row without coordinates lists an image without objects."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from coterie import files
from coterie.endings import SUFFIXES
from coterie.errors import InputError
from coterie.formats.annotations import entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.splits import FOR_LEARNING, FOR_SCORING, Sets
from coterie.formats.annotations.splits import role as purpose
from coterie.formats.cells import as_typed
from coterie.formats.tables import Table, TableStyle, heading, is_numeric, read_table, read_top
from coterie.parsing.messages import located, shown
from coterie.parts import Dataset, boxes
from coterie.parts.dataset import UNNAMED
from coterie.problem.arrays import Floats

_HEADINGS = {
    "image": "filename imagepath filepath imagename imagefile path file image img imageid frame",
    "class": "classname labelname categoryname class label category species name classid "
    "categoryid",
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
_CORNERS = ("x1", "y1", "x2", "y2")
_LAYOUTS = (_CORNERS, ("cx", "cy", "width", "height"), ("x1", "y1", "width", "height"))
_RETINANET = ["image", *_CORNERS, "class"]
"""The columns of the one usual table that has no header."""


def sets(path: Path, style: TableStyle) -> Sets:
    """One, unless a column says which rows are for training and which for testing."""
    table = _body(read_table(files.read_bytes(path), str(path), style))
    column, rows = _columns(table.header).get("set"), defaultdict(list)
    for k, cell in enumerate([] if column is None else table.cells(column)):
        rows[purpose(cell) or cell or "other"].append(k)
    if not rows.keys() & {*FOR_LEARNING, *FOR_SCORING}:
        return {"": partial(_dataset, table, path)}
    return {name: partial(_dataset, table.subset(some), path) for name, some in rows.items()}


def _dataset(table: Table, path: Path) -> Dataset:
    columns = _columns(table.header)
    layout = next(layout for layout in _LAYOUTS if columns.keys() >= {*layout})
    cells = {role: table.cells(column) for role, column in columns.items()}
    boxed = [k for k in range(len(table.rows)) if any(cells[role][k] for role in layout)]
    corners = _corners(table.subset(boxed).numbers([columns[role] for role in layout]), layout)
    images = list(map(as_typed, table.names(columns["image"])))
    found: dict[str, list[Box]] = {image: [] for image in images}
    for k, box in zip(boxed, corners.tolist(), strict=True):
        ignored = "ignore" in cells and entries.is_set(cells["ignore"][k])
        name = as_typed(cells["class"][k]) if "class" in cells else ""
        if not name and not ignored and any(cells.get("class", ())):
            raise InputError(
                f"{path}: expected a class for each box, but one on {images[k]} has none"
            )
        found[images[k]].append(Box(box, name or (None if ignored else UNNAMED), ignored))
    sizes = {}
    if _gives_image_sizes(table.subset(boxed), columns, corners):
        sides = zip(cells["image width"], cells["image height"], strict=True)
        sizes = dict(zip(images, sides, strict=True))
    with located(str(path)):
        photos = listed_images(path, list(found))
    listed = [
        entries.entry(photo, found[image], number, sizes.get(image, ()), layout != _CORNERS)
        for number, (photo, image) in enumerate(zip(photos, found, strict=True), start=1)
    ]
    if layout != _CORNERS:
        entries.warn_of_corners(listed, path)
    return Dataset._assemble(listed)


def holds_boxes(start: bytes) -> bool:
    """Whether a file that starts so is such a table."""
    lines = b"\n".join(start.splitlines()[:30])
    try:
        table = read_top(lines, "", TableStyle("latin-1"), 20)
    except InputError:
        return False
    return _header(table) is not None or _is_retinanet(table)


def _header(table: Table) -> int | None:
    def is_header(row: int) -> bool:
        roles = _columns(table.rows[row]).keys()
        return any(roles >= {"image", *layout} for layout in _LAYOUTS)

    return table.find_header(is_header)


def _is_retinanet(table: Table) -> bool:
    first = table.rows[0]
    named = first[0].lower().endswith(SUFFIXES)
    return named and table.width == len(_RETINANET) and all(map(is_numeric, first[1:5]))


def _body(table: Table) -> Table:
    if (header := _header(table)) is not None:
        return table.below(header)
    if _is_retinanet(table):
        return replace(table, header=_RETINANET)
    raise InputError(
        f"{table.place}: expected the columns filename, xmin, ymin, xmax, ymax, or filename, x, y, "
        f"width, height; found {shown(', '.join(table.without_title().rows[0]))}"
    )


def _columns(header: list[str]) -> dict[str, int]:
    titles = list(map(heading, header))
    return {
        role: titles.index(known[0])
        for role, words in _HEADINGS.items()
        if (known := [word for word in words.split() if word in titles])
    }


def _corners(values: Floats, layout: tuple[str, ...]) -> Floats:
    if layout == _CORNERS:
        return values
    with np.errstate(over="ignore"):
        start = values[:, :2] - (values[:, 2:] / 2 if "cx" in layout else 0)
        return np.hstack([start, start + values[:, 2:]])


def _gives_image_sizes(table: Table, columns: dict[str, int], corners: Floats) -> bool:
    """Plain "width" and "height" are the image's in some tables, and the box's in others."""
    if not columns.keys() >= {"image width", "image height"}:
        return False
    sides = [columns["image width"], columns["image height"]]
    if not all(cell[:1].isdigit() for side in sides for cell in table.cells(side)):
        return False
    return not np.allclose(table.numbers(sides), boxes.sizes(corners), atol=1.5)

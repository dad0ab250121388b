"""A table with a row per box. A row without coordinates lists an image without objects."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.warnings import warn
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.box_columns import CORNERS, LAYOUTS, body, roles_of
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.kinds import holds_results
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import role
from coterie.formats.annotations.splits import UNASSIGNED, Sets
from coterie.formats.cells import as_typed
from coterie.formats.tables import Table, read_table
from coterie.parts import Dataset, boxes
from coterie.parts.dataset import UNNAMED, assembled


def sets(path: Path, options: DatasetOptions) -> Sets:
    """One, unless a column says which rows are for training and which for testing."""
    table = body(read_table(files.read_bytes(path), str(path), options.style), options.columns)
    columns = roles_of(table, options.class_column)
    rows, cells = defaultdict(list), table.cells(columns.get("set", table.width))
    # A spreadsheet may give a photo's set only in its first row.
    images, blank = table.names(columns["image"]), UNASSIGNED * any(cells)
    stated = {image: cell for image, cell in zip(images, cells, strict=True) if cell}
    for k, image in enumerate(images):
        cell = cells[k] or stated.get(image, blank)
        rows[role(cell) or cell].append(k)
    return {
        name: partial(_dataset, table.subset(some), columns, options, {cells[k] for k in some})
        for name, some in (rows or {"": []}).items()
    }


def _dataset(
    table: Table, columns: dict[str, int], options: DatasetOptions, sets: set[str]
) -> Dataset:
    """`sets` are the spellings of these rows' own set."""
    path = Path(table.place)
    layout = next(layout for layout in LAYOUTS if columns.keys() >= {*layout})
    cells = {use: table.cells(column) for use, column in columns.items()}
    boxed = [k for k in range(len(table.rows)) if any(cells[use][k] for use in layout)]
    corners = _corners(table.subset(boxed).numbers([columns[use] for use in layout]), layout)
    if any(cells.get("score", ())):
        warn(f"{path}: these boxes have scores, and are all read as objects")
    # Coterie's own results give the upright box that holds the turned one.
    turned = any(any(documents.numbers([cell])) for cell in cells.get("angle", ()))
    if turned and not holds_results(path):
        raise InputError(
            f"{path}: {table.label(columns['angle'])} turns the boxes in a way that tools do not "
            "agree on; give their corners as x1, y1 to x4, y4, or if it does not, rename it"
        )
    images = list(map(as_typed, table.names(columns["image"])))
    found: dict[str, list[Box]] = {image: [] for image in images}
    for k, box in zip(boxed, corners.tolist(), strict=True):
        flag = cells["ignore"][k] if "ignore" in cells else ""
        ignored = entries.is_set(flag, f"{path}, line {table.lines[k]}")
        name = as_typed(str(cells["class"][k])) if "class" in cells else ""
        if not name and not ignored and any(cells.get("class", ())):
            raise InputError(
                f"{path}: expected a class for each box, but one on {images[k]} has none"
            )
        found[images[k]].append(Box(box, name or (None if ignored else UNNAMED), ignored))
    sizes = {}
    if _gives_image_sizes(table.subset(boxed), columns, corners):
        sides = zip(cells["image width"], cells["image height"], strict=True)
        sizes = dict(zip(images, sides, strict=True))
    photos = listed_images(path, list(found), options.images, sets)
    return assembled(
        entries.entry(photo, found[image], number, sizes.get(image, ()), "width" in layout)
        for number, (photo, image) in enumerate(zip(photos, found, strict=True), start=1)
    )


def _corners(values: Floats, layout: tuple[str, ...]) -> Floats:
    if layout == CORNERS:
        return values
    if "x4" in layout:
        points = values.reshape(-1, 4, 2)
        return np.hstack([points.min(axis=1), points.max(axis=1)])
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

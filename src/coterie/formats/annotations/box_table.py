"""A table with a row per box. A row without coordinates lists an image without objects."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.annotations import entries
from coterie.formats.annotations.box_columns import (
    CORNERS,
    LAYOUTS,
    body,
    roles_of,
    set_column,
    warn_of_doubts,
)
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.splits import Sets
from coterie.formats.annotations.splits import role as purpose
from coterie.formats.cells import as_typed
from coterie.formats.tables import Table, TableStyle, read_table
from coterie.parts import Dataset, boxes
from coterie.parts.dataset import UNNAMED


def sets(path: Path, style: TableStyle) -> Sets:
    """One, unless a column says which rows are for training and which for testing."""
    table = body(read_table(files.read_bytes(path), str(path), style))
    if (column := set_column(table)) is None:
        return {"": partial(_dataset, table, path)}
    rows, cells = defaultdict(list), table.cells(column)
    for k, cell in enumerate(cells):
        rows[purpose(cell) or cell or "other"].append(k)
    return {
        name: partial(_dataset, table.subset(some), path, {cells[k] for k in some})
        for name, some in rows.items()
    }


def _dataset(table: Table, path: Path, sets: Collection[str] = ()) -> Dataset:
    """`sets` are what these rows' own set is called."""
    columns = roles_of(table.header)
    warn_of_doubts(table)
    layout = next(layout for layout in LAYOUTS if columns.keys() >= {*layout})
    cells = {role: table.cells(column) for role, column in columns.items()}
    boxed = [k for k in range(len(table.rows)) if any(cells[role][k] for role in layout)]
    corners = _corners(table.subset(boxed).numbers([columns[role] for role in layout]), layout)
    images = list(map(as_typed, table.names(columns["image"])))
    found: dict[str, list[Box]] = {image: [] for image in images}
    for k, box in zip(boxed, corners.tolist(), strict=True):
        flag = cells["ignore"][k] if "ignore" in cells else ""
        ignored = entries.is_set(flag, f"{path}, line {table.lines[k]}")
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
        photos = listed_images(path, list(found), sets)
    listed = [
        entries.entry(photo, found[image], number, sizes.get(image, ()), layout != CORNERS)
        for number, (photo, image) in enumerate(zip(photos, found, strict=True), start=1)
    ]
    if layout != CORNERS:
        entries.warn_of_corners(listed, path)
    return Dataset._assemble(listed)


def _corners(values: Floats, layout: tuple[str, ...]) -> Floats:
    if layout == CORNERS:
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

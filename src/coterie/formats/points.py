"""Point files: tables, ``.npy`` and PLY."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import files, limits
from coterie._base.arguments import check_finite
from coterie._base.errors import InputError
from coterie._base.npy import NPY, NPZ, read_npy
from coterie._base.warnings import warn
from coterie.formats import ply, point_table
from coterie.formats.point_table import PointFile
from coterie.formats.tables import TableStyle, read_table
from coterie.matching.points.arguments import MAX_POINTS


def read_points(
    path: str | os.PathLike[str],
    style: TableStyle,
    columns: list[str] | None = None,
    name: str | None = None,
) -> PointFile:
    """The points of a file, whose content shows its format. The last two pick a table's columns."""
    content, place = files.read_bytes(path), str(path)
    if content.startswith(NPZ):
        raise InputError(
            f"{place}: expected points, found an archive; save a spreadsheet as CSV, "
            "or an array with numpy.save"
        )
    if content.startswith(NPY):
        found = _from_array(read_npy(content, place), place)
    elif content.startswith(ply.MAGIC) or place.lower().endswith(".ply"):
        found = _from_array(ply.parse(content, place), place)
    elif not content.strip():
        raise InputError(f'{place}: the file is empty; a set without points needs a header, "x,y"')
    else:
        table = read_table(content, place, style, most_rows=MAX_POINTS)
        found = point_table.parse(table, columns, name)
    limits.check(len(found.points), MAX_POINTS, "points", place)
    if not len(found.points):
        warn(f"{place} holds no points")
    return found


def _from_array(array: NDArray[Any], place: str) -> PointFile:
    if array.dtype.kind not in "iuf":
        raise InputError(f"{place}: expected real numbers, found {array.dtype}")
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] not in (2, 3)):
        raise InputError(f"{place}: expected shape (n, 2) or (n, 3), found {array.shape}")
    with np.errstate(all="ignore"):
        points = array.astype(np.float64)
    check_finite(points, place)
    return PointFile(points, range(len(points)))

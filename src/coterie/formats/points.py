"""Point files: tables, ``.npy``, PLY and PCD."""

import io
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import files, limits
from coterie._base.arguments import check_finite
from coterie._base.errors import Argument, InputError
from coterie._base.npy import NPY, NPZ, read_npy
from coterie._base.warnings import warn
from coterie.formats import pcd, ply, point_table
from coterie.formats.cells import csv_line
from coterie.formats.point_table import PointFile
from coterie.formats.tables import TableStyle, is_workbook, read_table
from coterie.matching.points.arguments import MAX_POINTS, MAX_SCAN_POINTS

WRITTEN = (".csv", ".npy", ".ply")

_XYZ = re.compile(r"(?i)\.(xyz(n|rgb)?|pts)(\.gz)?$")
"""Scans in these files have x, y and z first, and then perhaps normals or colours."""


def read_points(
    path: str | os.PathLike[str],
    style: TableStyle,
    columns: list[str] | None = None,
    name: str | None = None,
    *,
    values: Sequence[tuple[str, str]] = (),
    scan: bool = False,
) -> PointFile:
    """The points of a file, whose content shows its format.

    `columns` and `name` pick a table's columns. Each of `values` is a further column to read, with
    the argument that names it. A `scan` may be larger, and have NaN where there was no return.
    """
    most = MAX_SCAN_POINTS if scan else MAX_POINTS
    content, place = files.read_bytes(path), str(path)
    if content.startswith(NPZ) and not is_workbook(content, place):
        raise InputError(
            f"{place}: expected points, found an archive; save a spreadsheet as CSV, "
            "or an array with numpy.save"
        )
    if content.startswith(NPY):
        found = _from_array(read_npy(content, place), place, scan)
    elif content.startswith(ply.MAGIC) or place.lower().endswith(".ply"):
        found = _from_array(ply.parse(content, place, most), place, scan)
    elif content.startswith(pcd.MAGIC) or place.lower().endswith(".pcd"):
        found = _from_array(pcd.parse(content, place, most), place, scan)
    elif not content.strip():
        raise InputError(f'{place}: the file is empty; a set without points needs a header, "x,y"')
    else:
        table = read_table(content, place, style, most_rows=most)
        if scan and not columns and table.width > 3 and _XYZ.search(place):
            columns = ["1", "2", "3"]
        found = point_table.parse(table, columns, "none" if scan else name, values, gaps=scan)
    limits.check(len(found.points), most, "points", place)
    for _, argument in values[:1] if found.values is None else ():
        raise InputError(Argument(argument), f": {place} has no columns; it needs a table")
    if not len(found.points):
        warn(f"{place} holds no points")
    return found


def write_points(path: str, file: PointFile) -> None:
    """In the format of the path's suffix, one of `WRITTEN`. Only a table keeps the names."""
    points, suffix = file.points, path[-4:].lower()
    if suffix == ".npy":
        np.save(buffer := io.BytesIO(), points)
        content = buffer.getvalue()
    elif suffix == ".ply":
        content = ply.compose(np.pad(points, [(0, 0), (0, 3 - points.shape[1])]))
    else:
        named = not isinstance(file.names, range)
        rows = zip(file.names, points.tolist(), strict=True)
        lines = [csv_line([name] * named + point) for name, point in rows]
        content = "\n".join(
            [",".join(["name"] * named + [*"xyz"[: points.shape[1]]]), *lines, ""]
        ).encode()
    files.write_bytes(path, content)


def _from_array(array: NDArray[Any], place: str, scan: bool) -> PointFile:
    if array.dtype.kind not in "iuf":
        raise InputError(f"{place}: expected real numbers, found {array.dtype}")
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] not in (2, 3)):
        raise InputError(f"{place}: expected shape (n, 2) or (n, 3), found {array.shape}")
    with np.errstate(all="ignore"):
        points = array.astype(np.float64)
    if not scan and points.ndim == 2 and np.isnan(points).all(axis=1).any():
        raise InputError(f"{place}: some points are NaN; if this is a scan, give --scans")
    if not scan:
        check_finite(points, place)
    return PointFile(points, range(len(points)))

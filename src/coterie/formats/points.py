"""Point files: tables, ``.npy`` and PLY."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coterie._base import files, limits
from coterie._base.arguments import check_finite
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.npy import NPY, NPZ, read_npy
from coterie.formats import ply, point_table
from coterie.formats.tables import TableStyle, read_table
from coterie.matching.points.arguments import MAX_POINTS
from coterie.problem.names import Names


class PointFile(NamedTuple):
    points: Floats
    names: Names
    """The file's own names, or else the points' numbers from 0."""
    titles: tuple[str, ...] = ()
    """The headings of the coordinates, if a table has any."""


def read_points(
    path: str | os.PathLike[str], style: TableStyle, columns: list[str] | None = None
) -> PointFile:
    """The points of a file, whose content shows its format. `columns` picks a table's."""
    found = _parse(files.read_bytes(path), str(path), style, columns)
    limits.check(len(found.points), MAX_POINTS, "points", str(path))
    if not len(found.points):
        logging.getLogger("coterie").warning("%s holds no points", path)
    return found


def _parse(content: bytes, place: str, style: TableStyle, columns: list[str] | None) -> PointFile:
    if content.startswith(NPZ):
        raise InputError(
            f"{place}: expected points, found an archive; save a spreadsheet as CSV, "
            "or an array with numpy.save"
        )
    if content.startswith(NPY):
        array = read_npy(content, place)
    elif content.startswith(ply.MAGIC) or ".ply" in Path(place.lower()).suffixes[-1:]:
        array = ply.parse(content, place)
    elif not content.strip():
        raise InputError(f'{place}: the file is empty; a set without points needs a header, "x,y"')
    else:
        table = read_table(content, place, style, most_rows=MAX_POINTS)
        points, names, titles = point_table.parse(table, columns)
        return PointFile(points, names or range(len(points)), titles)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{place}: expected real numbers, found {array.dtype}")
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] not in (2, 3)):
        raise InputError(f"{place}: expected shape (n, 2) or (n, 3), found {array.shape}")
    with np.errstate(all="ignore"):
        points = array.astype(np.float64)
    check_finite(points, place)
    return PointFile(points, range(len(points)))

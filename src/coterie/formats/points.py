"""Point files: tables, ``.npy`` and PLY."""

import io
import logging
import os
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie import files
from coterie.errors import InputError
from coterie.formats import point_table
from coterie.formats.tables import TableStyle, read_table
from coterie.matching.points.arguments import MAX_POINTS
from coterie.parsing import limits
from coterie.parsing.arrays import NPY, NPZ, read_npy
from coterie.problem.arguments import check_finite
from coterie.problem.arrays import Floats
from coterie.problem.names import Names

_PLY_VERTICES = re.compile(rb"element[ \t]+vertex[ \t]+(\d{1,30})")
_PLY_HEADER = 2**16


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
    elif content.startswith((b"ply\n", b"ply\r")) or ".ply" in Path(place.lower()).suffixes[-1:]:
        array = _ply(content, place)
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


def _ply(content: bytes, place: str) -> NDArray[Any]:
    if claim := _PLY_VERTICES.search(content[:_PLY_HEADER]):
        limits.check(int(claim[1]), MAX_POINTS, "points", place)

    from trimesh.exchange.ply import load_ply

    try:
        with warnings.catch_warnings(action="ignore"):
            mesh = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
        promised = mesh["metadata"]["_ply_raw"]["vertex"]["length"]
        points = np.asarray(mesh.get("vertices", ()), np.float64)
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises any of a dozen kinds.
        raise InputError(
            f"{place}: expected a PLY file whose vertices have x, y and z; "
            f"it is truncated, damaged or something else ({error!r})"
        ) from error
    if len(points) != promised:
        raise InputError(
            f"{place}: the header calls for {promised:,} vertices, but the file ends with "
            f"{len(points):,}; the file looks truncated"
        )
    return points

"""The vertices of a PLY mesh or point cloud."""

import io
import re
import warnings

import numpy as np

from coterie._base import limits
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie.matching.points.arguments import MAX_POINTS

MAGIC = (b"ply\n", b"ply\r")

_VERTICES = re.compile(rb"element[ \t]+vertex[ \t]+(\d{1,30})")
_HEADER = 2**16


def parse(content: bytes, place: str) -> Floats:
    if claim := _VERTICES.search(content[:_HEADER]):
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

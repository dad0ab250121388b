"""The vertices of a PLY mesh or point cloud."""

import io
import re
import warnings

import numpy as np

from coterie._base import extras, limits
from coterie._base.arrays import Floats
from coterie._base.errors import InputError

MAGIC = (b"ply\n", b"ply\r")

_VERTICES = re.compile(rb"(?m)^element[ \t]+vertex[ \t]+(\d{1,30})")
_BITS = {b"char": 8, b"short": 16, b"int": 32, b"float": 32, b"double": 64}


def parse(content: bytes, place: str, most: int) -> Floats:
    claim = _VERTICES.search(content[: 2**16])
    limits.check(count := int(claim[1]) if claim else -1, most, "points", place)
    extras.require("ply", "Reading PLY files")
    from trimesh.exchange.ply import load_ply

    try:
        with warnings.catch_warnings(action="ignore"):
            mesh = load_ply(
                io.BytesIO(_without_faces(content, count)), fix_texture=False, skip_materials=True
            )
        points = np.asarray(mesh.get("vertices", ()), np.float64)
        if len(points) != count:
            raise ValueError(f"{len(points):,} vertices")
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises any of a dozen kinds.
        raise InputError(
            f"{place}: expected a PLY file whose vertices have x, y and z; "
            f"it is truncated, damaged or something else ({error!r})"
        ) from error
    return points


def compose(points: Floats) -> bytes:
    """A binary file of 3-D points, in double precision, which map coordinates need."""
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    lines += [*(f"property double {axis}" for axis in "xyz"), "end_header", ""]
    return "\n".join(lines).encode() + points.astype("<f8").tobytes()


def _without_faces(content: bytes, count: int) -> bytes:
    """The file up to its last vertex, since trimesh refuses binary faces of mixed sizes."""
    header, body = re.split(rb"(?m)^end_header[ \t]*\r?\n", content, maxsplit=1)
    start, vertices, *_ = re.split(rb"(?m)^(?=element\s)", header)
    if not _VERTICES.match(vertices) or b"property list" in vertices:
        return content
    if re.search(rb"format\s+binary", start):
        kinds = re.findall(rb"(?m)^property\s+u?([a-z]+)(\d*)", vertices)
        body = body[: count * sum(int(bits or _BITS[kind]) for kind, bits in kinds) // 8]
    return start + vertices + b"end_header\n" + body

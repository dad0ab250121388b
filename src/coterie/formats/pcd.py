"""The points of a PCD file, the format of the Point Cloud Library."""

import io
import re
import struct
import warnings

import numpy as np

from coterie._base import extras, limits
from coterie._base.arrays import Floats
from coterie._base.errors import InputError

MAGIC = (b"# .PCD", b"VERSION ")

_DATA = re.compile(rb"(?m)^DATA[ \t]+(\w+)[ \t]*\r?\n")
_POINTS = re.compile(rb"(?m)^POINTS[ \t]+(\d{1,30})")
_MOST_GROWTH = 100
"""No LZF stream unpacks to so many times its size."""


def parse(content: bytes, place: str, most: int) -> Floats:
    claim = _POINTS.search(content[: 2**16])
    limits.check(count := int(claim[1]) if claim else -1, most, "points", place)
    extras.require("pcd", "Reading PCD files")
    from pypcd4 import PointCloud

    try:
        with warnings.catch_warnings(action="ignore"):
            cloud = PointCloud.from_fileobj(io.BytesIO(_regular(content))).pc_data
            points = np.column_stack([cloud[axis] for axis in "xyz"]).astype(np.float64)
        if len(points) != count:
            raise ValueError(f"{len(points):,} points")
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises any of a dozen kinds.
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{place}: expected a PCD file with the fields x, y and z; "
            f"it is truncated, damaged or something else ({cause})"
        ) from error
    return points


def _regular(content: bytes) -> bytes:
    """The file as pypcd4 needs it: of version 0.7, and with single spaces between numbers."""
    if (data := _DATA.search(content[: 2**16])) is None:
        raise ValueError("no DATA line")
    header, body = content[: data.end()], content[data.end() :]
    if data[1] == b"ascii":
        body = b"\n".join(b" ".join(line.split()) for line in body.splitlines())
    elif data[1] != b"binary" and struct.unpack("<II", body[:8])[1] > _MOST_GROWTH * len(body):
        raise ValueError("an impossible size")
    return re.sub(rb"(?m)^VERSION.*", b"VERSION 0.7", header) + body

"""A row per item in the problem file: the exact bytes, little-endian, in base64."""

import base64
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import files
from coterie._base.arguments import whole_number
from coterie._base.errors import InputError

_TYPES = {"float32": "<f4", "float64": "<f8"}
_BYTES_AN_ITEM = 40
"""Room for an item's score and its place in a set."""


def encoded(rows: NDArray[Any], place: str, **more: Any) -> bytes:
    """The JSON text of an object with the rows, and with `more` keys."""
    if rows.nbytes * 4 // 3 + _BYTES_AN_ITEM * len(rows) > files.MAX_BYTES:
        raise InputError(
            f"{place}: these rows would pass the limit of {files.MAX_BYTES // 2**30} GiB for a "
            "problem file; keep them in a .npy file instead"
        )
    head = json.dumps(more | {"dimensions": rows.shape[1], "type": rows.dtype.name})
    data = base64.b64encode(rows.astype(_TYPES[rows.dtype.name], copy=False).ravel().data)
    return b"".join([head[:-1].encode(), b', "data": "', data, b'"}'])


def decoded(entry: Any, count: int, place: str, more: tuple[str, ...]) -> NDArray[Any]:
    """The rows in the object `entry`, which must have the keys `more` too."""
    keys = (*more, "dimensions", "type", "data")
    if not isinstance(entry, dict) or entry.keys() != set(keys):
        raise InputError(f"{place}: expected an object with the keys {', '.join(keys)}")
    if not isinstance(entry["type"], str) or entry["type"] not in _TYPES:
        raise InputError(f"{place}, type: expected {' or '.join(_TYPES)}, found {entry['type']!r}")
    kind = np.dtype(_TYPES[entry["type"]])
    dimensions = whole_number(entry["dimensions"], f"{place}, dimensions", least=1)
    try:
        data = base64.b64decode(entry.pop("data"), validate=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}, data: expected base64 text") from error
    if len(data) != (size := count * dimensions * kind.itemsize) or dimensions > files.MAX_BYTES:
        raise InputError(
            f"{place}, data: expected {size:,} bytes for {count:,} items of {dimensions:,} "
            f"dimensions, found {len(data):,}"
        )
    return np.frombuffer(data, kind).reshape(count, dimensions)

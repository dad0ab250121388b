"""Embeddings in the problem file: their exact bytes, little-endian, in base64."""

import base64
import json
from typing import Any

import numpy as np

from coterie._base import files
from coterie._base.arguments import whole_number
from coterie._base.errors import InputError
from coterie.problem.features import FeaturePairs

_TYPES = {"float32": "<f4", "float64": "<f8"}
_KEYS = ("scale", "dimensions", "type", "data")
_BYTES_AN_ITEM = 40
"""Room for an item's score and its place in a set."""


def encoded(pairs: FeaturePairs, place: str) -> bytes:
    """The JSON text of the "features" entry."""
    vectors, kind = pairs.vectors, pairs.vectors.dtype.name
    if vectors.nbytes * 4 // 3 + _BYTES_AN_ITEM * len(vectors) > files.MAX_BYTES:
        raise InputError(
            f"{place}: these features would pass the limit of {files.MAX_BYTES // 2**30} GiB for a "
            "problem file; keep them in a .npy file instead"
        )
    head = json.dumps({"scale": pairs.scale, "dimensions": vectors.shape[1], "type": kind})
    data = base64.b64encode(vectors.astype(_TYPES[kind], copy=False).ravel().data)
    return b"".join([head[:-1].encode(), b', "data": "', data, b'"}'])


def decoded(entry: Any, count: int) -> FeaturePairs:
    if not isinstance(entry, dict) or entry.keys() != set(_KEYS):
        raise InputError(f"features: expected an object with the keys {', '.join(_KEYS)}")
    if not isinstance(entry["type"], str) or entry["type"] not in _TYPES:
        raise InputError(f"features, type: expected {' or '.join(_TYPES)}, found {entry['type']!r}")
    kind = np.dtype(_TYPES[entry["type"]])
    dimensions = whole_number(entry["dimensions"], "features, dimensions", least=1)
    try:
        data = base64.b64decode(entry.pop("data"), validate=True)
    except (TypeError, ValueError) as error:
        raise InputError("features, data: expected base64 text") from error
    if len(data) != (size := count * dimensions * kind.itemsize) or dimensions > files.MAX_BYTES:
        raise InputError(
            f"features, data: expected {size:,} bytes for {count:,} items of {dimensions:,} "
            f"dimensions, found {len(data):,}"
        )
    return FeaturePairs.checked(
        np.frombuffer(data, kind).reshape(count, dimensions), entry["scale"]
    )

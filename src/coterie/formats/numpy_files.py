"""The matrix A, or embeddings, as ``.npy`` or ``.npz``."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import limits
from coterie._base.arguments import check_item_count
from coterie._base.errors import Argument, InputError
from coterie._base.messages import located, shown
from coterie._base.npy import NPY, NPZ, foreign_errors, read_npy, read_npz
from coterie._base.warnings import warn
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective

_EMBEDDINGS = (
    *("; for embeddings, give ", Argument("scale", 1), ", ", Argument("spread", True)),
    *(" or ", Argument("cover", True)),
)
_ARRAYS = ("features", "scores", "groups", "names")

MAGIC = (NPY, NPZ)


def parse_matrix(content: bytes, place: str) -> Problem:
    with foreign_errors(place):
        matrix = _matrix(_arrays(content, place), content, place)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{place}: expected real numbers, found {matrix.dtype}")
    if matrix.ndim == 2 and matrix.shape[0] != matrix.shape[1]:
        expected = f"expected a square matrix, found shape {matrix.shape}"
        raise InputError(f"{place}: matrix: {expected}", *_EMBEDDINGS)
    if matrix.dtype.itemsize > 8:
        with np.errstate(all="ignore"):  # What overflows is then refused as infinite.
            matrix = matrix.astype(np.float64)
    try:
        weights = PairObjective.from_matrix(matrix, "matrix")
    except InputError as error:
        could_be = content.startswith(NPY) and matrix.ndim == 2 and bool(np.isfinite(matrix).all())
        raise InputError(f"{place}: {error}", *_EMBEDDINGS * could_be) from error
    count = len(weights.scores)
    return assembled(weights, Rules.none(count), range(count))


def parse_embeddings(content: bytes, place: str, scale: float) -> Problem:
    arrays = item_arrays(content, place)
    with located(place):
        return Problem.from_features(scale=scale, **arrays)


def item_arrays(content: bytes, place: str) -> dict[str, Any]:
    """The "features", and whichever of "scores", "groups" and "names" the file has."""
    if not content.startswith(MAGIC):
        raise InputError(f"{place}: expected embeddings as a .npy or .npz file")
    arrays = _arrays(content, place)
    if len(arrays) == 1:
        arrays = {"features": arrays.popitem()[1]}
    tables = [name for name, array in arrays.items() if array.ndim == 2]
    if "features" not in arrays and len(tables) == 1 and arrays.keys().isdisjoint(_ARRAYS):
        others = ", ".join(shown(name) for name in arrays if name != tables[0])
        warn(f"{place}: the rows are {shown(tables[0])}; nothing is read from {others}")
        arrays = {"features": arrays[tables[0]]}
    if "features" not in arrays or not arrays.keys() <= set(_ARRAYS):
        raise InputError(
            f'{place}: expected the array "features", and perhaps "scores", "groups" and "names", '
            f"found {', '.join(arrays) or 'none'}"
        )
    for name, array in arrays.items():
        labels = name in ("groups", "names")
        if array.dtype.kind not in "biuf" + "U" * labels or (labels and array.ndim != 1):
            expected = "a number or a text per item" if labels else "real numbers"
            raise InputError(
                f"{place}: {name}: expected {expected}, found {array.dtype} of shape {array.shape}"
            )
    return arrays


def _arrays(content: bytes, place: str) -> dict[str, NDArray[Any]]:
    """The file's arrays by name. They are read-only."""
    return {"": read_npy(content, place)} if content.startswith(NPY) else read_npz(content, place)


def _matrix(arrays: dict[str, NDArray[Any]], content: bytes, place: str) -> Any:
    if len(arrays) == 1:
        return arrays.popitem()[1]
    if not {"format", "shape", "data"} <= arrays.keys():
        found, hint = ", ".join(arrays) or "none", _EMBEDDINGS * ("features" in arrays)
        raise InputError(f"{place}: expected one array, found {found}", *hint)

    from scipy import sparse

    check_item_count(int(arrays["shape"].max()), place)
    limits.check(arrays["data"].size // 2, limits.MAX_EDGES, "edges", place)
    matrix = sparse.load_npz(io.BytesIO(content))
    if hasattr(matrix, "check_format"):
        # SciPy's compiled loops trust the indices, and loading does not check them.
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("rows out of order")
        matrix.check_format(full_check=True)
    # The other layouts are checked, or found wanting, on the way to this one.
    return matrix.tocoo()

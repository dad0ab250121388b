"""The matrix A as ``.npy``, or as ``.npz`` from NumPy or SciPy. Nothing is ever unpickled."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie import files
from coterie.errors import InputError
from coterie.formats.messages import located
from coterie.problem import Problem
from coterie.problem.arguments import check_item_count
from coterie.problem.rules import Rules
from coterie.problem.weights import Weights

MAGIC = (b"\x93NUMPY", b"PK\x03\x04")


def parse(content: bytes, place: str) -> Problem:
    with _foreign_errors(place):
        matrix = _matrix(arrays(content, place), content, place)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{place}: expected real numbers, found {matrix.dtype}")
    if matrix.ndim == 2 and matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"{place}: matrix: expected a square matrix, found shape {matrix.shape}; "
            "for embeddings, give --scale 1 (alike) or --scale -1 (diverse)"
        )
    with located(place):
        weights = Weights.from_matrix(matrix, "matrix")
    count = len(weights.scores)
    return Problem._assemble(weights, Rules.none(count), range(count))


def read_npy(content: bytes, place: str) -> NDArray[Any]:
    with _foreign_errors(place):
        return _array(content, place)


def arrays(content: bytes, place: str) -> dict[str, NDArray[Any]]:
    """The file's arrays by name. They are read-only."""
    with _foreign_errors(place):
        if content.startswith(MAGIC[0]):
            return {"": _array(content, place)}
        return _npz(content, place)


@contextmanager
def _foreign_errors(place: str) -> Iterator[None]:
    """NumPy, SciPy and zipfile answer a damaged file with a dozen undocumented kinds of error."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{place}: the array file is truncated or damaged ({error})") from error


def _array(content: bytes, place: str) -> NDArray[Any]:
    """``np.load`` would allocate whatever the header claims before reading any of it."""
    stream, npy = io.BytesIO(content), np.lib.format
    old = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
    shape, by_columns, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError(f"{place}: expected real numbers, found pickled Python objects")
    if (size := stream.tell() + math.prod(shape) * dtype.itemsize) > len(content):
        raise InputError(
            f"{place}: expected {size:,} bytes for shape {shape}, found {len(content):,}; "
            "the file looks truncated"
        )
    return np.ndarray(shape, dtype, content, stream.tell(), order="F" if by_columns else "C")


def _npz(content: bytes, place: str) -> dict[str, NDArray[Any]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not all(name.endswith(".npy") for name in archive.namelist()):
            raise InputError(f"{place}: not a NumPy archive; save a spreadsheet as CSV")
        if sum(member.file_size for member in archive.infolist()) > files.MAX_BYTES:
            raise InputError(f"{place}: larger than the limit of {files.MAX_BYTES // 2**30} GiB")
        return {name[:-4]: _array(archive.read(name), place) for name in archive.namelist()}


def _matrix(arrays: dict[str, NDArray[Any]], content: bytes, place: str) -> Any:
    if len(arrays) == 1:
        return arrays.popitem()[1]
    if not {"format", "shape", "data"} <= arrays.keys():
        hint = "; for embeddings, give --scale" * ("features" in arrays)
        raise InputError(f"{place}: expected one array, found {', '.join(arrays) or 'none'}{hint}")

    from scipy import sparse

    check_item_count(int(arrays["shape"].max()), place)
    matrix = sparse.load_npz(io.BytesIO(content))
    if hasattr(matrix, "check_format"):
        # SciPy's compiled loops trust the indices, and loading does not check them.
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("rows out of order")
        matrix.check_format(full_check=True)
    return matrix

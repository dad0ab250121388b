"""A caller's square symmetric matrix, dense or SciPy sparse, checked and copied."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from coterie._base.arguments import check_finite, check_item_count, finite_number, real_array
from coterie._base.arrays import Floats, Indices, aligned_zeros, sample, typical_size
from coterie._base.errors import InputError

_BAND = 256
"""Rows compared at a time, which keeps temporary arrays small."""

_ONE_TRIANGLE = {
    "graph": "A + numpy.triu(A, 1).T + numpy.tril(A, -1).T, in which each edge counts once",
    "conflict_matrix": "A | A.T",
}
"""What to give instead of a triangular matrix. These arguments count a pair once, not twice."""

HALVED = "(A + A.T) / 2, in which each pair still counts once"


def is_sparse(matrix: Any) -> bool:
    """Whether this is a SciPy sparse matrix. Importing SciPy to ask takes a third of a second."""
    return hasattr(matrix, "tocoo")


def padded_square(count: int) -> Floats:
    """A zero matrix whose rows are padded to whole vectors of eight numbers."""
    return aligned_zeros((count, -(-count // 8) * 8), np.float64)


def dense_copy(matrix: Any, place: str) -> Floats:
    """The matrix as a `padded_square`, exactly symmetric."""
    array = real_array(matrix, place)
    count = _side(array.shape, place)
    check_finite(array, place)
    copy = padded_square(count)
    for top in range(0, count, _BAND):
        band = array[top : top + _BAND].astype(np.float64)
        mirror = array[:, top : top + _BAND].T
        if not np.array_equal(band, mirror):
            if len(unequal := np.argwhere(_differ(band, mirror, array))):
                i, j = unequal[0] + (top, 0)
                _refuse_asymmetry(place, i, j, array[i, j], array[j, i])
            band = band / 2 + mirror / 2
        copy[top : top + _BAND, :count] = band
    return copy


def entries(matrix: Any, place: str) -> tuple[int, Indices, Indices, Floats]:
    """The size, then the rows, columns and values of the nonzeros on and above the diagonal."""
    if not is_sparse(matrix):
        dense = dense_copy(matrix, place)
        rows, columns = np.nonzero(np.triu(dense != 0))
        return len(dense), rows, columns, dense[rows, columns]

    count = _side(matrix.shape, place)
    given = real_array(matrix.tocoo().data, place)
    csr = matrix.tocsr(copy=True).astype(np.float64)
    listed = csr.tocoo()
    for k in np.flatnonzero(~np.isfinite(listed.data))[:1]:
        finite_number(float(listed.data[k]), f"{place}[{listed.row[k]}, {listed.col[k]}]")
    rows, columns = (csr != csr.T).nonzero()
    if len(rows):
        above, below = (np.ravel(csr[i, j]) for i, j in [(rows, columns), (columns, rows)])
        for k in np.flatnonzero(_differ(above, below, given))[:1]:
            _refuse_asymmetry(place, rows[k], columns[k], above[k], below[k])
        csr = csr / 2 + csr.T / 2
    csr.sum_duplicates()
    listed = csr.tocoo()
    keep = (listed.row <= listed.col) & (listed.data != 0)
    rows, columns = listed.row[keep].astype(np.int64), listed.col[keep].astype(np.int64)
    return count, rows, columns, listed.data[keep]


def _side(shape: tuple[int, ...], place: str) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{place}: expected a square matrix, found shape {shape}")
    check_item_count(shape[0], place)
    return shape[0]


def _rounding(array: NDArray[Any]) -> float:
    """By what share mirrored entries may differ, as those of a computed product do."""
    return min(256 * float(np.finfo(array.dtype).eps), 1e-3) if array.dtype.kind == "f" else 0.0


def _differ(above: Floats, below: NDArray[Any], source: NDArray[Any]) -> NDArray[np.bool_]:
    whole = (above == np.rint(above)) & (below == np.rint(below))
    # An entry near zero is a difference of terms of the typical size, and is rounded as they are.
    allowed = _rounding(source) * np.maximum(np.abs(above), typical_size(sample(source)))
    return np.abs(above / 2 - below / 2) > np.where(whole, 0.0, allowed / 2)  # type: ignore[no-any-return]


def _refuse_asymmetry(place: str, i: int, j: int, above: float, below: float) -> NoReturn:
    remedy = _ONE_TRIANGLE.get(place, HALVED)
    raise InputError(
        f"{place}: expected a symmetric matrix, found {above:.12g} at [{i}, {j}] "
        f"and {below:.12g} at [{j}, {i}]"
        + f"; if A fills one triangle only, give {remedy}"
        * (not above or not below)
    )

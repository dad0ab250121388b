"""Distances between rows, computed when they are asked for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import clock
from coterie._base.arguments import one_of
from coterie._base.arrays import Floats, Indices, Singles, sample
from coterie._base.errors import Argument, InputError
from coterie.problem import matrices, stored_arrays
from coterie.problem.features import checked_rows

METRICS = ("euclidean", "cosine", "precomputed")

_BAND_ENTRIES = 2**20
_KEPT_BYTES = 3 * 10**8
_EXACT_PRODUCTS = 2e6
"""Up to so many, differences are summed directly. Beyond, a matrix product is far quicker."""


@dataclass(frozen=True, eq=False)
class Distances:
    """The cosine distance is 1 minus the cosine: half the squared distance between unit rows."""

    rows: NDArray[np.floating[Any]]
    """For the metric "precomputed", the matrix itself."""
    metric: str
    lengths: Floats

    @classmethod
    def checked(cls, rows: Any, metric: Any) -> Distances:
        metric = one_of(metric, METRICS, "metric")
        if metric == "precomputed":
            matrix = _checked_matrix(rows)
            return cls(matrix, metric, np.ones(len(matrix)))
        vectors, squares = checked_rows(rows, "rows")
        for row in np.flatnonzero(squares == 0)[:1] if metric == "cosine" else ():
            raise InputError(
                f"rows[{row}]: a row of zeros has no direction; leave it out, or use ",
                Argument("metric", "euclidean"),
            )
        if squares.max(initial=0) > 1e300:
            raise InputError("rows: too large; their squared distances overflow")
        return cls(vectors, metric, np.sqrt(squares))

    @classmethod
    def loaded(cls, entry: Any, count: int, place: str, *more: str) -> Distances:
        rows = stored_arrays.decoded(entry, count, place, ("metric", *more))
        return cls.checked(rows, entry["metric"])

    def stored(self, place: str, **more: Any) -> bytes:
        return stored_arrays.encoded(self.rows, place, metric=self.metric, **more)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def work(self) -> float:
        """The rough nanoseconds of one distance in a large block."""
        return 4 + (0 if self.metric == "precomputed" else self.rows.shape[1] / 20)

    @property
    def rounding(self) -> float:
        """More than the error of `between` at short distances."""
        return float(self._from_squares(np.array(1e-5 * self.rows.shape[1] * self._frame[1] ** 2)))

    def points(self, items: Indices) -> Floats:
        """Rows as points whose Euclidean distances rise with the metric, centred and of size 1."""
        centre, size = self._frame
        points = self.rows[items].astype(np.float64)
        if self.metric == "cosine":
            points /= self.lengths[items, None]
        points -= centre
        points /= size
        return points

    def exact(self, first: Indices, second: Indices) -> Floats:
        """All with all, to the last digit or so."""
        if self.metric == "precomputed":
            return self.rows[first[:, None], second].astype(np.float64, copy=False)
        with clock.paused():
            from scipy.spatial.distance import cdist

        return self._from_squares(cdist(self._plain(first), self._plain(second), "sqeuclidean"))

    def is_exact(self, entries: int) -> bool:
        """Whether `between` is `exact` for a block of this size."""
        return self.metric == "precomputed" or entries * self.rows.shape[1] <= _EXACT_PRODUCTS

    def between(self, first: Indices, second: Indices) -> Floats:
        """All with all. A large block has float32's precision, relative to the rows' spread."""
        if self.is_exact(len(first) * len(second)):
            return self.exact(first, second)
        squares = _squares(self._singles(first), self._singles(second))
        shape = self._from_squares(np.maximum(squares, 0, out=squares))
        return np.multiply(shape, self._frame[1] ** (1 + (self.metric == "cosine")), dtype=float)

    def bands(self, items: Indices, others: int) -> Iterator[Indices]:
        """`items` in pieces whose blocks with so many `others` stay small."""
        width = max(others, 1 if self.metric == "precomputed" else self.rows.shape[1])
        height = max(_BAND_ENTRIES // width, 64)
        return (items[top : top + height] for top in range(0, len(items), height))

    def closest(self, items: Indices, centres: Indices) -> tuple[Floats, Indices]:
        """As `nearest`, in less time, with the precision of `between`."""
        gaps, owners = np.empty(len(items)), np.empty(len(items), np.int64)
        for band in self.bands(np.arange(len(items)), len(centres)):
            table = self.between(items[band], centres)
            best = table.argmin(axis=1)
            gaps[band], owners[band] = table[np.arange(len(band)), best], centres[best]
        return gaps, owners

    def nearest(
        self, items: Indices, centres: Indices, *, apart: bool = False
    ) -> tuple[Floats, Indices]:
        """Each item's exact distance to its nearest centre, and that centre.

        With `apart`, an item is not its own centre, and the two lists must be the same.
        """
        gaps, owners = np.empty(len(items)), np.empty(len(items), np.int64)
        direct = self.is_exact(len(items) * len(centres))
        anchors = None if direct else self.points(centres)
        for band in self.bands(np.arange(len(items)), len(centres)):
            own, rows = items[band], np.arange(len(band))
            table = (
                self.exact(own, centres) if anchors is None else _squares(self.points(own), anchors)
            )
            if apart:
                table[rows, band] = np.inf
            best = table.argmin(axis=1)
            gaps[band] = least = table[rows, best]
            if anchors is not None:
                # The product ranks them, except where two are equal within its rounding.
                slack = 1e-13 * (least + np.square(anchors).sum(axis=1)[best] + 1)
                table[rows, best] = np.inf
                close = np.flatnonzero(table.min(axis=1) <= least + slack)
                redone = self.exact(own[close], centres)
                if apart:
                    redone[np.arange(len(close)), band[close]] = np.inf
                best[close] = redone.argmin(axis=1)
                steps = self._plain(own) - self._plain(centres[best])
                gaps[band] = self._from_squares(np.einsum("ij,ij->i", steps, steps))
            owners[band] = centres[best]
        return gaps, owners

    def _singles(self, items: Indices) -> Any:
        """`points` in float32. A large block keeps those of all rows for the next, if they fit."""
        if 4 * self.rows.size > _KEPT_BYTES:
            return self.points(items).astype(np.float32)
        return self._all_singles.take(items, axis=0)

    @cached_property
    def _all_singles(self) -> Singles:
        singles = np.empty(self.rows.shape, np.float32)
        for band in self.bands(np.arange(len(self)), 1):
            singles[band] = self.points(band)
        return singles

    def _plain(self, items: Indices) -> Floats:
        rows = self.rows[items].astype(np.float64, copy=False)
        return rows / self.lengths[items, None] if self.metric == "cosine" else rows

    def _from_squares(self, squares: Floats) -> Floats:
        return squares / 2 if self.metric == "cosine" else np.sqrt(squares)

    @cached_property
    def _frame(self) -> tuple[Floats, float]:
        """A centre and a size of the rows. Products lose the fewest digits around them."""
        some = self._plain(np.arange(0, len(self), 1 + len(self) // 1000))
        centre = np.median(some, axis=0)
        return centre, float(np.abs(some - centre).max()) or 1.0


def _squares(first: Floats, second: Floats) -> Floats:
    squares = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", second, second)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    return squares


def _checked_matrix(matrix: Any) -> Floats:
    if matrices.is_sparse(matrix):
        raise InputError("rows: expected a dense matrix of distances, in which 0 means 0")
    square = matrices.dense_copy(matrix, "rows")
    square = square[:, : len(square)]
    rounding = 1e-6 * np.abs(sample(square)).max(initial=0)
    for row in np.flatnonzero(np.abs(square.diagonal()) > rounding)[:1]:
        raise InputError(
            f"rows[{row}, {row}]: expected a distance of 0 from an item to itself, found "
            f"{square[row, row]:g}; for similarities, give 1 minus them"
        )
    for row, column in np.argwhere(square < -rounding)[:1]:
        raise InputError(
            f"rows[{row}, {column}]: expected at least 0, found {square[row, column]:g}"
        )
    np.fill_diagonal(square, 0.0)
    return np.maximum(square, 0.0, out=square)

"""Pair weights as dot products of embeddings, computed when they are asked for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import limits
from coterie._base.arguments import check_item_count, finite_number, real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie.problem import matrices

MAX_ENTRIES = 2**32

_BAND_ENTRIES = 2**20
_SAMPLED_ITEMS = 64


@dataclass(frozen=True, eq=False)
class FeaturePairs:
    """The off-diagonal of A, where a pair earns ``scale * vectors[i] . vectors[j]`` once.

    Sums are in float64, and leave out BLAS, whose rounding depends on its number of threads.
    """

    vectors: NDArray[np.floating[Any]]
    scale: float
    squares: Floats
    """The squared length of each vector."""

    @classmethod
    def checked(cls, features: Any, scale: Any, place: str = "features") -> FeaturePairs:
        scale = finite_number(scale, "scale")
        vectors, squares = checked_rows(features, place)
        return cls(vectors, scale, squares)

    @property
    def values(self) -> Floats:
        """The entries of A among some evenly spaced items."""
        some = np.arange(0, len(self.vectors), len(self.vectors) // _SAMPLED_ITEMS + 1)
        return self.block(some, some)

    def summed(self, items: Indices) -> Floats:
        """The sum of these items' vectors."""
        total = np.zeros(self.vectors.shape[1])
        band = max(1, _BAND_ENTRIES // len(total))
        for top in range(0, len(items), band):
            total += self.vectors[items[top : top + band]].sum(axis=0, dtype=np.float64)
        return total

    def dots(self, vector: Floats, items: Indices | None = None) -> Floats:
        """What some items, or all, would earn with an item that had this vector."""
        rows = self.vectors if items is None else self.vectors[items]
        return np.einsum("ij,j->i", rows, self.scale * vector)  # type: ignore[no-any-return]

    def total(self, selected: Indices) -> float:
        if len(selected) <= _SAMPLED_ITEMS:
            # The shortcut below would let one long vector's square swamp the pairs.
            return float(self.block(selected, selected).sum())
        both = float(np.square(self.summed(selected)).sum() - self.squares[selected].sum())
        return self.scale * both / 2

    def earnings(self, items: Indices) -> Floats:
        """What each item earns together with `items`."""
        earned = self.dots(self.summed(items))
        earned[items] -= self.scale * self.squares[items]
        return earned

    def block(self, rows: Indices, columns: Indices) -> Floats:
        """These entries of A, with 0 for an item and itself."""
        first, second = (self.vectors[items].astype(np.float64) for items in (rows, columns))
        halves = np.einsum("ik,jk->ij", first, second) * (self.scale / 2)
        return np.where(rows[:, None] == columns, 0.0, halves)

    def row_sums(self) -> tuple[Floats, Floats, bool]:
        """Limits on each row's positive and absolute sums, by the Cauchy-Schwarz inequality."""
        lengths = np.sqrt(self.squares)
        most = abs(self.scale) / 2 * lengths * lengths.sum()
        return most, most, False


def checked_rows(features: Any, place: str) -> tuple[NDArray[np.floating[Any]], Floats]:
    """A caller's (n, d) array, copied in float32 if that loses nothing, and its squared lengths."""
    array: Any = features if matrices.is_sparse(features) else real_array(features, place)
    if len(array.shape) != 2 or not array.shape[1]:
        raise InputError(
            f"{place}: expected one row of numbers per item, found shape {array.shape}"
        )
    check_item_count(array.shape[0], place)
    count = array.shape[0] * array.shape[1]
    limits.check(count, MAX_ENTRIES, "numbers", place, "reduce the dimensions first")
    if matrices.is_sparse(array):
        array = real_array(array.toarray(), place)
    narrow = np.can_cast(array.dtype, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        vectors: Any = np.array(array, np.float32 if narrow else np.float64, order="C")
        squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64)
    for item in np.flatnonzero(~np.isfinite(squares))[:1]:
        for k, value in enumerate(vectors[item].tolist()):
            finite_number(value, f"{place}[{item}, {k}]")
        raise InputError(f"{place}[{item}]: too large; its squared length overflows")
    return vectors, squares

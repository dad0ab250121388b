"""Array types, and the compressed rows that hold every sparse relation."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Bits = NDArray[np.int64]
"""A set of items, one bit each; see `coterie._jit.bitsets`."""

_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros, of eight bytes at most, that start on a cache line: no vector load straddles two."""
    raw = np.zeros(8 * math.prod(shape) + _CACHE_LINE, np.uint8)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % _CACHE_LINE
    return np.ndarray(shape, dtype, raw, skip)


def distinct(values: Indices) -> Indices:
    """The sorted distinct values; several times faster than ``np.unique`` on integers."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def stable_order(values: NDArray[Any]) -> Indices:
    """A stable argsort of whole numbers from 0 to 2^31, several times faster than NumPy's."""
    return np.sort(values.astype(np.int64) << 32 | np.arange(len(values))) & 0xFFFFFFFF


def sample(values: NDArray[Any]) -> NDArray[Any]:
    """The values, flat; of more than half a million, an evenly spaced sample of about that size."""
    return values.ravel()[:: values.size // 500_000 | 1]


def typical_size(values: NDArray[Any]) -> float:
    """The lower quartile of the sizes of the nonzeros, which huge outliers do not move; or 0."""
    sizes = np.abs(values[values != 0])
    return float(np.partition(sizes, len(sizes) // 4)[len(sizes) // 4]) if len(sizes) else 0.0


def largest(values: Floats, count: int) -> Indices:
    """The positions of the `count` largest values, in order of position; the first among equals."""
    if count >= len(values) or count <= 0:
        return np.arange(min(max(count, 0), len(values)))
    least = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > least)
    return np.sort(np.append(above, np.flatnonzero(values == least)[: count - len(above)]))


def champions(values: Floats, groups: Indices) -> Indices:
    """The position of the largest value in each group."""
    best = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, groups, values)
    tied = np.flatnonzero(values == best[groups])
    first = np.full(len(best), len(values))
    np.minimum.at(first, groups[tied], tied)
    return np.compress(first[groups[tied]] == tied, tied)


def positions_of(items: Indices, count: int) -> Indices:
    """Where each of `count` indices stands in `items`, or -1."""
    positions = np.full(count, -1)
    positions[items] = np.arange(len(items))
    return positions


def components(count: int, first: NDArray[Any], second: NDArray[Any]) -> Indices:
    """The connected component of each vertex, numbered in the order of their first vertices.

    For small graphs this is over long before SciPy is imported.
    """
    roots = np.arange(count)
    while (roots[first] != roots[second]).any():
        ends = roots[first], roots[second]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return np.unique_inverse(roots).inverse_indices


class Rows(NamedTuple):
    """Lists of indices, end to end: row i is ``columns[starts[i]:starts[i + 1]]``, sorted."""

    starts: Indices
    columns: NDArray[np.int32]

    @classmethod
    def empty(cls, count: int) -> Rows:
        return cls(np.zeros(count + 1, np.int64), np.zeros(0, np.int32))

    @classmethod
    def from_sorted(cls, count: int, rows: NDArray[Any], columns: NDArray[Any]) -> Rows:
        """From distinct entries in row-major order."""
        starts = np.searchsorted(rows, np.arange(count + 1)).astype(np.int64)
        return cls(starts, columns.astype(np.int32))

    @classmethod
    def from_entries(cls, count: int, rows: NDArray[Any], columns: NDArray[Any]) -> Rows:
        """From entries in any order; repeats count once."""
        keys = distinct(rows.astype(np.int64) << 32 | columns)
        return cls.from_sorted(count, keys >> 32, keys & 0xFFFFFFFF)

    @classmethod
    def from_pairs(cls, count: int, first: NDArray[Any], second: NDArray[Any]) -> Rows:
        """A symmetric relation. Pairs of an item with itself are left out."""
        apart = first != second
        first, second = first[apart], second[apart]
        return cls.from_entries(count, np.append(first, second), np.append(second, first))

    @classmethod
    def from_lists(cls, lists: Sequence[Indices]) -> Rows:
        """From sorted lists without repeats."""
        starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        return cls(starts, np.concatenate([*lists, []]).astype(np.int32))

    def row(self, index: int) -> NDArray[np.int32]:
        return self.columns[self.starts[index] : self.starts[index + 1]]

    def lengths(self) -> Indices:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> Indices:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths())

    def main_sets(self, count: int) -> Indices:
        """For each of `count` columns, one row that holds it, or else a number of its own."""
        main_sets = np.arange(count) + len(self.starts)
        main_sets[self.columns] = self.owners()
        return main_sets

    def entries(self, rows: Indices) -> tuple[Indices, Indices]:
        """The entries of some rows: the row of each, and its position in `columns`."""
        ends = self.starts[1:][rows]
        lengths = ends - self.starts[rows]
        positions = (ends - lengths.cumsum()).repeat(lengths)
        positions += np.arange(len(positions))
        return rows.repeat(lengths), positions

    def take(self, rows: Indices) -> Rows:
        """Only these rows."""
        starts = np.append(0, self.lengths()[rows].cumsum())
        return Rows(starts, self.columns[self.entries(rows)[1]])

    def restricted(self, rows: Indices, positions: Indices) -> tuple[Rows, Indices]:
        """Only these rows, with columns renamed by `positions`, where -1 drops one.

        Also returns where the entries that remain were stored.
        """
        stored = self.entries(rows)[1]
        columns = positions.astype(np.int32).take(self.columns.take(stored))
        kept = np.flatnonzero(columns >= 0)
        starts = kept.searchsorted(np.append(0, self.lengths()[rows].cumsum()))
        return Rows(starts, columns[kept]), stored[kept]

    def stacked(self, more: Rows) -> Rows:
        starts = np.append(self.starts, self.starts[-1] + more.starts[1:])
        return Rows(starts, np.append(self.columns, more.columns))

    def count_marked(self, marked: NDArray[np.bool_]) -> Indices:
        """How many marked columns each row has."""
        ends = marked.take(self.columns).nonzero()[0].searchsorted(self.starts)
        return ends[1:] - ends[:-1]

    def pairs(self) -> Indices:
        """The (k, 2) pairs of a symmetric relation, each once."""
        both = np.column_stack([self.owners(), self.columns])
        return both[both[:, 0] < both[:, 1]]

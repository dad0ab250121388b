"""Passes over all items, each for many queries at once, since reading the items is the cost."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, aligned_zeros
from coterie._jit.simd import LANES, SINGLE_LANES
from coterie.problem.features import FeaturePairs
from coterie.search.features.kernels.products import Numbers, keep_best, multiply

MOST_QUERIES = 64
"""Each has a bit in a word per item."""

_BAND_ENTRIES = 2**17

Late = Callable[[], bool]


class OutOfTime(Exception):
    """A pass was given up."""


class Hits(NamedTuple):
    """A row per query, best first. A list that is not full ends in -1 and minus infinity."""

    items: Indices
    gains: Floats


def bands(rows: Numbers, queries: Numbers, late: Late = bool) -> Iterator[tuple[int, Numbers]]:
    """For each band of `rows`, its start and its products with `queries`, padded with zeros.

    The products have the rows' precision, and the next band overwrites them.
    """
    lanes = 2 * (SINGLE_LANES if rows.dtype == np.float32 else LANES)
    width, dimensions = -(-len(queries) // lanes) * lanes, rows.shape[1]
    padded = np.zeros((width, dimensions), rows.dtype)
    padded[: len(queries)] = queries
    blocks = aligned_zeros((width // lanes, dimensions, lanes), rows.dtype)
    blocks[:] = padded.reshape(-1, lanes, dimensions).transpose(0, 2, 1)
    height = 6 * max(1, _BAND_ENTRIES // 6 // max(width, dimensions))
    products = aligned_zeros((height, width), rows.dtype)
    for top in range(0, len(rows), height):
        if late():
            raise OutOfTime
        band = rows[top : top + height]
        multiply(band, blocks, products)
        yield top, products[: len(band)]


def products(rows: Numbers, queries: Numbers) -> Floats:
    """``rows @ queries.T``."""
    table = np.empty((len(rows), len(queries)))
    for top, band in bands(rows, queries):
        table[top : top + len(band)] = band[:, : len(queries)]
    return table


def best_companions(
    pairs: FeaturePairs, scores: Floats, sums: Floats, barred: Indices, count: int, late: Late
) -> Hits:
    """For each of `sums`, the `count` items that would add most to items with that summed vector.

    Bit q of ``barred[item]`` rules the item out for sum q. Gains have the features' precision.
    """
    queries = pairs.scale * sums
    # In these units float32 neither overflows nor underflows, whatever the scale.
    unit = float(np.abs(queries).max() * np.sqrt(pairs.squares.max())) or 1.0
    items, gains = np.full((count, len(sums)), -1), np.full((count, len(sums)), -np.inf)
    scores = scores / unit
    for top, band in bands(pairs.vectors, queries / unit, late):
        keep_best(top, band, scores, barred, items, gains)
    return Hits(items[::-1].T, unit * gains[::-1].T)

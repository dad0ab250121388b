"""Histograms of gradient orientation over square cells, on which HOG and SIFT both stand."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Singles
from coterie._base.images import Pixels
from coterie._jit import announcing_compilation, inline, kernel
from coterie._jit.simd import SINGLE_LANES, load, natural, splat, store

_F = np.float32
_DIRECTIONS = 144


class _Row(NamedTuple):
    """The gradients of one row of pixels. `strength` and `direction` have half a cell of margin."""

    dx: Singles
    dy: Singles
    strength: Singles
    direction: NDArray[np.int32]


def orientation_histograms(pixels: Pixels, cell: int, bins: int) -> Singles:
    """Shape (bins, rows, columns). Bin b is centred on b / bins of a full turn.

    A pixel votes the gradient of its strongest colour, shared between two bins and four cells.
    """
    _announce_compilation()
    return _histograms(pixels, cell, bins)


@functools.cache
def _announce_compilation() -> None:
    """Give notice of compiling here, since this is the detector's first kernel to run."""
    with announcing_compilation():
        _histograms(np.zeros((2, 2, 3), np.uint8), 2, 2)


def _histograms(pixels: Pixels, cell: int, bins: int) -> Singles:
    height, width = pixels.shape[:2]
    votes, shares = _tables(cell, bins)
    histograms = np.empty((bins, height // cell, width // cell), _F)
    sums = np.zeros((2, (width // cell + 1) * votes.shape[1]), _F)
    dx, dy, strength = np.zeros((3, 3 * width + cell), _F)
    row = _Row(dx, dy, strength, np.zeros(width + cell, np.int32))
    _accumulate(pixels.reshape(height, -1), votes.ravel(), shares, row, sums, histograms)
    return histograms


@functools.cache
def _tables(cell: int, bins: int) -> tuple[Singles, Singles]:
    """Each direction's vote, padded to whole vectors; and each pixel's share in a cell."""
    off = np.arange(_DIRECTIONS + 1)[:, None] * bins / _DIRECTIONS - np.arange(bins)
    votes = np.maximum(1 - abs((off + bins / 2) % bins - bins / 2), 0)
    shares = 1 - abs(np.arange(2 * cell) + 0.5 - cell) / cell
    return np.pad(votes, [(0, 0), (0, -bins % SINGLE_LANES)]).astype(_F), shares.astype(_F)


@kernel
def _accumulate(
    pixels: Pixels, votes: Singles, shares: Singles, row: _Row, sums: Singles, histograms: Singles
) -> None:
    """The pixels between two rows of cell centres vote in both, and so finish the upper one."""
    (bins, rows, columns), cell = histograms.shape, len(shares) // 2
    padded = len(votes) // (_DIRECTIONS + 1)
    for lower in range(rows + 1):
        above, below = sums[(lower + 1) & 1], sums[lower & 1]
        for k in range(cell):
            y = lower * cell - cell // 2 + k
            if 0 <= y < len(pixels):
                _differences(pixels, y, row)
                _polar(row, columns * cell, cell // 2, padded)
                _vote(row, votes, padded, shares, k, above, below)
        for b in range(bins if lower else 0):
            out = histograms[b, lower - 1]
            for x in range(columns):
                out[x] = above[natural((x + 1) * padded + b)]
        for i in range(len(above)):
            above[i] = 0


@inline
def _differences(pixels: Pixels, y: int, row: _Row) -> None:
    up, here, down = pixels[max(y - 1, 0)], pixels[y], pixels[min(y + 1, len(pixels) - 1)]
    for i in range(len(here)):
        row.dy[i] = _F(down[i]) - _F(up[i])
    for i in range(len(here) - 6):
        row.dx[i + 3] = _F(here[i + 6]) - _F(here[i])


@inline
def _polar(row: _Row, width: int, margin: int, padded: int) -> None:
    """Without branches or library calls, so that the loop is vectorised."""
    dx, dy, strength, direction = row.dx, row.dy, row.strength[margin:], row.direction[margin:]
    for x in range(width):
        u, v = dx[3 * x], dy[3 * x]
        u, v = _stronger(u, v, dx[3 * x + 1], dy[3 * x + 1])
        u, v = _stronger(u, v, dx[3 * x + 2], dy[3 * x + 2])
        strength[x] = math.sqrt(u * u + v * v)
        ratio = min(abs(u), abs(v)) / (max(abs(u), abs(v)) + _F(1e-9))
        # The arctangent in turns, to within a quarter of a degree.
        turn = ratio * (_F(0.125) + _F(0.04345) * (_F(1) - ratio))
        step = np.int32(turn * _F(_DIRECTIONS) + _F(0.5))
        step = np.int32(_DIRECTIONS // 4 - step) if abs(v) > abs(u) else step
        step = np.int32(_DIRECTIONS // 2 - step) if u < 0 else step
        step = np.int32(_DIRECTIONS - step) if v < 0 else step
        direction[x] = step * np.int32(padded)


@inline
def _stronger(
    u: np.float32, v: np.float32, p: np.float32, q: np.float32
) -> tuple[np.float32, np.float32]:
    other = p * p + q * q > u * u + v * v
    return (p if other else u), (q if other else v)


@inline
def _vote(
    row: _Row, votes: Singles, padded: int, shares: Singles, k: int, above: Singles, below: Singles
) -> None:
    """Add row `k` of a band to its two rows of cells, a vector of bins at a time."""
    cell = len(shares) // 2
    up, down = splat(shares[cell + k]), splat(shares[k])
    for b in range(0, padded, SINGLE_LANES):
        right = splat(_F(0))
        for column in range(len(above) // padded):
            left, right = right, splat(_F(0))
            for i in range(cell):
                x = natural(column * cell + i)
                vote = load(votes, row.direction[x] + b) * splat(row.strength[x])
                left = left + vote * splat(shares[natural(cell + i)])
                right = right + vote * splat(shares[i])
            at = column * padded + b
            store(above, at, load(above, at) + left * up)
            store(below, at, load(below, at) + left * down)

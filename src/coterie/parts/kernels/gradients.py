"""Histograms of gradient orientation over square cells, on which HOG and SIFT both stand."""

import math

import numpy as np

from coterie.images import Pixels
from coterie.parts.arrays import Singles
from coterie.search.kernels.jit import inline, kernel
from coterie.search.kernels.simd import natural

_F = np.float32


def orientation_histograms(pixels: Pixels, cell: int, bins: int) -> Singles:
    """Shape (bins, rows, columns). Bin b is centred on b / bins of a full turn.

    A pixel votes the gradient of its strongest colour, shared between two bins and four cells.
    """
    height, width = pixels.shape[:2]
    histograms = np.empty((bins, height // cell, width // cell), _F)
    columns = np.zeros((2, width + 2 * cell, bins + 1), _F)
    shares = (1 - abs(np.arange(2 * cell) + 0.5 - cell) / cell).astype(_F)
    rows = np.zeros((4, 3 * width), _F)
    _accumulate(pixels.reshape(height, -1), shares, rows, columns, histograms)
    return histograms


@kernel
def _accumulate(
    pixels: Pixels, shares: Singles, rows: Singles, columns: Singles, histograms: Singles
) -> None:
    """Pixel columns gather votes for two rows of cells at a time, and are then summed in cells."""
    height, width, cell = len(pixels), pixels.shape[1] // 3, len(shares) // 2
    bins, strength, angle = len(histograms), rows[2], rows[3]
    for lower in range(histograms.shape[1] + 1):
        above, below = columns[(lower + 1) & 1], columns[lower & 1]
        for k in range(cell):
            y = lower * cell - cell // 2 + k
            if not 0 <= y < height:
                continue
            _differences(pixels, y, rows[0], rows[1])
            _polar(rows[0], rows[1], _F(bins), strength, angle)
            for x in range(width):
                at, b = natural(x + cell // 2), natural(int(angle[x]))
                second = strength[x] * (angle[x] - _F(b))
                first = strength[x] - second
                above[at, b] += first * shares[cell + k]
                above[at, b + 1] += second * shares[cell + k]
                below[at, b] += first * shares[k]
                below[at, b + 1] += second * shares[k]
        if lower:
            _sum_cells(above, shares, histograms, lower - 1)
        for x in range(len(above)):
            for b in range(bins + 1):
                above[x, b] = 0


@inline
def _differences(pixels: Pixels, y: int, dx: Singles, dy: Singles) -> None:
    up, row, down = pixels[max(y - 1, 0)], pixels[y], pixels[min(y + 1, len(pixels) - 1)]
    for i in range(len(row)):
        dy[i] = _F(down[i]) - _F(up[i])
    for i in range(len(row) - 6):
        dx[i + 3] = _F(row[i + 6]) - _F(row[i])
    for i in range(3):
        dx[i] = dx[len(row) - 1 - i] = 0


@inline
def _polar(dx: Singles, dy: Singles, bins: np.float32, strength: Singles, angle: Singles) -> None:
    """Without branches or library calls, so that the loop is vectorised."""
    for x in range(len(dx) // 3):
        u, v = dx[3 * x], dy[3 * x]
        u, v = _stronger(u, v, dx[3 * x + 1], dy[3 * x + 1])
        u, v = _stronger(u, v, dx[3 * x + 2], dy[3 * x + 2])
        strength[x] = math.sqrt(u * u + v * v)
        ratio = min(abs(u), abs(v)) / (max(abs(u), abs(v)) + _F(1e-9))
        # The arctangent in turns, to within a quarter of a degree.
        turn = ratio * (_F(0.125) + _F(0.04345) * (_F(1) - ratio))
        turn = _F(0.25) - turn if abs(v) > abs(u) else turn
        turn = _F(0.5) - turn if u < 0 else turn
        turn = _F(1) - turn if v < 0 else turn
        angle[x] = min(turn, _F(0.999999)) * bins


@inline
def _stronger(
    u: np.float32, v: np.float32, p: np.float32, q: np.float32
) -> tuple[np.float32, np.float32]:
    other = p * p + q * q > u * u + v * v
    return (p if other else u), (q if other else v)


@inline
def _sum_cells(
    columns: Singles, shares: Singles, histograms: Singles, row: int
) -> None:
    bins, cell = len(histograms), len(shares) // 2
    for c in range(histograms.shape[2]):
        for b in range(bins + 1):
            votes = _F(0)
            for k in range(2 * cell):
                votes += shares[k] * columns[natural(c * cell + k), b]
            if b < bins:
                histograms[b, row, c] = votes
            else:
                histograms[0, row, c] += votes

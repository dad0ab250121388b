"""The contrast normalisation of HOG, after Felzenszwalb et al. (PAMI 2010)."""

import math

import numpy as np

from coterie._base.arrays import Singles
from coterie._jit import inline, kernel

_F = np.float32
_CLIP = _F(0.2)


@kernel
def normalise(
    histograms: Singles, floor: float, energy: Singles, gains: Singles, planes: Singles, pad: int
) -> None:
    """Fill `planes`, inside a margin of `pad`: signed bins, unsigned bins, and four contrasts.

    A cell is divided by the norm of each 2 x 2 block that holds it, clipped, and summed.
    """
    bins, rows, columns = histograms.shape
    half = bins // 2
    _block_gains(histograms, _F(floor), energy, gains)
    for y in range(rows):
        a, b, c, d = gains[y], gains[y, 1:], gains[y + 1], gains[y + 1, 1:]
        for k in range(bins):
            votes, out = histograms[k, y], planes[k, y + pad, pad:]
            for x in range(columns):
                out[x] = _clipped(votes[x], a[x], b[x], c[x], d[x])
        for k in range(half):
            votes, opposite = histograms[k, y], histograms[k + half, y]
            out = planes[bins + k, y + pad, pad:]
            for x in range(columns):
                out[x] = _clipped(votes[x] + opposite[x], a[x], b[x], c[x], d[x])
            for corner in range(4):
                gain = gains[y + corner // 2, corner % 2 :]
                out = planes[bins + half + corner, y + pad, pad:]
                for x in range(columns):
                    out[x] += _F(0.2357) * min((votes[x] + opposite[x]) * gain[x], _CLIP)


@inline
def _clipped(
    votes: np.float32, a: np.float32, b: np.float32, c: np.float32, d: np.float32
) -> np.float32:
    upper = min(votes * a, _CLIP) + min(votes * b, _CLIP)
    return _F(0.5) * (upper + min(votes * c, _CLIP) + min(votes * d, _CLIP))


@inline
def _block_gains(histograms: Singles, floor: np.float32, energy: Singles, gains: Singles) -> None:
    """One over the norm of the block around each corner. Border cells stand in for those beyond."""
    bins, rows, columns = histograms.shape
    for y in range(rows):
        out = energy[y, 1:]
        for k in range(bins // 2):
            votes, opposite = histograms[k, y], histograms[k + bins // 2, y]
            for x in range(columns):
                out[x] += (votes[x] + opposite[x]) * (votes[x] + opposite[x])
        energy[y, 0], energy[y, columns + 1] = out[0], out[columns - 1]
    for y in range(rows + 1):
        up, down, out = energy[max(y - 1, 0)], energy[min(y, rows - 1)], gains[y]
        for x in range(columns + 1):
            out[x] = _F(1) / _F(math.sqrt(up[x] + up[x + 1] + down[x] + down[x + 1] + floor))

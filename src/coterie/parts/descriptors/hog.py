"""Histograms of oriented gradients: a patch is the cells that it covers, side by side.

Felzenszwalb's cell has signed bins, unsigned bins and four contrasts. Here the signed bins are cut
to their first two odd harmonics, which say which side of an edge is brighter; the even ones repeat
the unsigned bins. That leaves 16 channels of 28, and filtering takes about half as long.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import block_diag

from coterie._base.arrays import Singles
from coterie._base.images import Pixels
from coterie.parts.descriptors.base import FromPixels
from coterie.parts.descriptors.planes import Planes
from coterie.parts.kernels import windows
from coterie.parts.kernels.gradients import orientation_histograms
from coterie.parts.kernels.hog import normalise

_BINS = 16
_FAINT = 4.0
"""A gradient, in grey levels, below which contrast is no longer normalised away."""

_ANGLES = np.outer([1, 3], np.arange(_BINS)) * 2 * np.pi / _BINS
_WAVES = np.vstack([np.cos(_ANGLES), np.sin(_ANGLES)]) / np.sqrt(_BINS / 2)
_CHANNELS = block_diag(_WAVES, np.sqrt(1.5) * np.eye(_BINS // 2), np.eye(4)).astype(np.float32)
_MIRRORED = [0, 1, 2, 3, 4, *range(11, 4, -1), 13, 12, 15, 14]
"""Where each channel goes. The two cosines also change sign."""


@dataclass(frozen=True)
class Hog(FromPixels):
    name: ClassVar[str] = "hog"
    cell: ClassVar[int] = 6
    span: int

    @property
    def length(self) -> int:
        return len(_CHANNELS) * self.span**2

    def describe(self, pixels: Pixels) -> Planes:
        return hog_planes(pixels, self.cell, self.span)

    def mirrored(self, patches: Singles) -> Singles:
        cells = patches.reshape(-1, len(_CHANNELS), self.span, self.span)[:, _MIRRORED, :, ::-1]
        cells[:, :2] *= -1
        return cells.reshape(patches.shape)


def hog_planes(pixels: Pixels, cell: int, span: int) -> Planes:
    """The 16 channels of each cell of `cell` pixels, laid out for patches of `span` cells."""
    histograms = orientation_histograms(pixels, cell, _BINS)
    _, rows, columns = histograms.shape
    planes = Planes(len(_CHANNELS), rows, columns, span)
    full = np.zeros((_CHANNELS.shape[1], *planes.values.shape[1:]), np.float32)
    energy = np.zeros((rows, columns + 2), np.float32)
    gains = np.empty((rows + 1, columns + 1), np.float32)
    normalise(histograms, (_FAINT * cell**2) ** 2, energy, gains, full, span // 2)
    out = planes.values.reshape(len(_CHANNELS), -1)
    windows.correlate(full.ravel(), np.arange(len(full)) * full[0].size, _CHANNELS, out)
    return planes

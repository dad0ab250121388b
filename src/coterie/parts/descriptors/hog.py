"""Histograms of oriented gradients: a patch is the cells that it covers, side by side."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from functools import cached_property
from scipy.linalg import block_diag

from coterie.images import Pixels
from coterie.parts.arrays import Singles
from coterie.parts.descriptors.base import flat_cells
from coterie.parts.kernels import windows
from coterie.parts.kernels.gradients import orientation_histograms
from coterie.parts.kernels.hog import normalise
from coterie.problem.arrays import Indices


@dataclass(frozen=True)
class Hog:
    name: ClassVar[str] = "hog"
    span: int
    cell: int = 6
    bins: int = 18
    faint: float = 1.0
    """A gradient, in grey levels, below which contrast is no longer normalised away."""

    odd: int = 2
    contrasts: int = 4

    @cached_property
    def mix(self):
        half = self.bins // 2
        angles = np.outer(2 * np.arange(self.odd) + 1, np.arange(self.bins)) * np.pi / half
        waves = np.vstack([np.cos(angles), np.sin(angles)]) / np.sqrt(half)
        return block_diag(waves, np.eye(half) * 1.22, np.eye(4)[: self.contrasts]).astype(
            np.float32
        )

    @property
    def channels(self) -> int:
        return len(self.mix)

    @property
    def length(self) -> int:
        return self.channels * self.span**2

    def describe(self, pixels: Pixels) -> "Planes":
        histograms = orientation_histograms(pixels, self.cell, self.bins)
        _, rows, columns = histograms.shape
        planes = Planes(self.channels, rows, columns, self.span)
        full = np.zeros((self.mix.shape[1], *planes.values.shape[1:]), np.float32)
        energy = np.zeros((rows, columns + 2), np.float32)
        gains = np.empty((rows + 1, columns + 1), np.float32)
        floor = (self.faint * self.cell**2) ** 2
        normalise(histograms, floor, energy, gains, full, self.span // 2)
        windows.correlate(
            full.ravel(),
            np.arange(len(full)) * full[0].size,
            self.mix,
            planes.values.reshape(self.channels, -1),
        )
        return planes

    def mirrored(self, patches: Singles) -> Singles:
        bins, half = self.bins, self.bins // 2
        n = 2 * self.odd
        order = np.concatenate(
            [
                np.arange(n),
                n + -np.arange(half) % half,
                n + half + np.array([1, 0, 3, 2])[: self.contrasts],
            ]
        )
        cells = patches.reshape(len(patches), -1, self.span, self.span)
        cells = cells[:, order, :, ::-1]
        cells[:, : self.odd] *= -1
        return cells.reshape(patches.shape)


class Planes:
    """A plane per channel. Rows share their margins, so a plane is filtered as one long row."""

    def __init__(self, channels: int, rows: int, columns: int, span: int) -> None:
        self.rows, self.columns = rows, columns
        self._pitch = pitch = max(columns + span // 2, -(-windows.PLACES_AT_ONCE // rows), span)
        self.values = np.zeros((channels, rows + span, pitch), np.float32)
        channel, y, x = np.ogrid[:channels, :span, :span]
        self._taps = ((channel * (rows + span) + y) * pitch + x).ravel()

    def patches(self, cells: Indices) -> Singles:
        out = np.zeros((len(cells), len(self._taps)), np.float32)
        windows.gather(self.values.ravel(), self._taps, flat_cells(cells, self, self._pitch), out)
        return out

    def responses(self, filters: Singles) -> Singles:
        count = len(filters)
        if spare := -count % windows.FILTERS_AT_ONCE:
            filters = np.pad(filters, ((0, spare), (0, 0)))
        out = np.empty((len(filters), self.rows * self._pitch), np.float32)
        windows.correlate(self.values.ravel(), self._taps, np.ascontiguousarray(filters), out)
        return out[:count].reshape(count, self.rows, self._pitch)

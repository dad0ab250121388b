"""A feature map whose patches are square windows of a stack of planes."""

import numpy as np

from coterie._base.arrays import Indices, Singles
from coterie.parts.descriptors.base import flat_cells
from coterie.parts.kernels import windows


class Planes:
    """Cells begin at row and column ``span // 2`` of `values`, which is zero around them.

    A row's right margin is the next row's left one, so a plane is filtered as one long row.
    """

    def __init__(self, channels: int, rows: int, columns: int, span: int) -> None:
        self.rows, self.columns = rows, columns
        self._pitch = pitch = max(columns + span // 2, -(-windows.PLACES_AT_ONCE // rows), span)
        self.values = np.zeros((channels, rows + span, pitch), np.float32)
        lines = np.add.outer(np.arange(channels) * (rows + span), np.arange(span))
        self._taps = np.add.outer(lines * pitch, np.arange(span)).ravel()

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

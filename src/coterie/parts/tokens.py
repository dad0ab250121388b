"""A grid of vectors that covers a photo."""

from functools import cache
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie._jit import announcing_compilation
from coterie.parts.kernels.tokens import resample


class Tokens(NamedTuple):
    values: Singles
    """(rows, columns, channels)."""
    step: Floats
    """Pixels a token, across and down."""

    def middles(self) -> Floats:
        """(rows, columns, 2), in pixels."""
        return np.asarray((np.indices(self.values.shape[1::-1]).T + 0.5) * self.step)

    def at(self, points: Floats, blur: Floats | float, channels: int) -> Singles:
        """The first channels at some pixels, averaged over `blur` pixels; zeros off the photo."""
        _announce_compilation()
        out = np.zeros((*points.shape[:-1], min(channels, self.values.shape[2])), np.float32)
        places, radius = points.reshape(-1, 2) / self.step, np.maximum(blur / self.step, 1)
        resample(self.values, np.ascontiguousarray(places), radius, out.reshape(-1, out.shape[-1]))
        return out


@cache
def _announce_compilation() -> None:
    """Give notice of compiling here, since with DINOv2 this is the first kernel to run."""
    with announcing_compilation():
        grid, point = np.zeros((1, 1, 1), np.float32), np.zeros((1, 2))
        resample(grid, point, np.ones(2), grid[0].copy())

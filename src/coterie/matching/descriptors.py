"""The nearest neighbours of descriptors."""

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices

_BAND = 256


def nearest_descriptors(
    ours: NDArray[np.float32], theirs: NDArray[np.float32], count: int
) -> tuple[Indices, Floats]:
    """For rows of length 1. Matrix products are several times faster than a tree or OpenCV."""
    nearest, cosines = np.zeros((len(ours), count), np.int64), np.zeros((len(ours), count))
    for top in range(0, len(ours), _BAND):
        table = ours[top : top + _BAND] @ theirs.T
        rows = np.arange(len(table))
        for k in range(count):
            nearest[top + rows, k] = best = table.argmax(axis=1)
            cosines[top + rows, k] = table[rows, best]
            table[rows, best] = -1
    return nearest, np.sqrt(np.maximum(2 - 2 * cosines, 0))

"""Reading a grid of tokens between its points."""

import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie._jit import kernel


@kernel
def resample(grid: Singles, points: Floats, radius: Floats, out: Singles) -> None:
    """Add to ``out[k]`` the mean of the tokens about ``points[k]``, weighted by a tent.

    Token (x, y) covers the unit square from that corner. Points off the grid get nothing.
    """
    rows, columns, channels = grid.shape[0], grid.shape[1], out.shape[1]
    for k in range(len(points)):
        x, y = points[k, 0], points[k, 1]
        if not (0 <= x <= columns and 0 <= y <= rows):
            continue
        total, sums = 0.0, out[k]
        for row in range(max(int(y + 0.5 - radius[1]), 0), min(int(y + 0.5 + radius[1]), rows)):
            down = 1 - abs(row + 0.5 - y) / radius[1]
            first, last = int(x + 0.5 - radius[0]), int(x + 0.5 + radius[0])
            for column in range(max(first, 0), min(last, columns)):
                weight = np.float32(down * (1 - abs(column + 0.5 - x) / radius[0]))
                total += float(weight)
                token = grid[row, column]
                for c in range(channels):
                    sums[c] += weight * token[c]
        scale = np.float32(1 / total)
        for c in range(channels):
            sums[c] *= scale

"""The head's layers and their gradients, in NumPy, so that the default needs no PyTorch.

The cells of any number of grids are the rows of one matrix. A convolution gathers each row's nine
neighbours and multiplies once, so cells that lie off the photo cost nothing.
"""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Mask, Singles

WIDTH = 48
DILATIONS = (1, 2, 3, 1)
"""One residual 3 x 3 convolution for each."""
REACH = sum(DILATIONS)
"""How many cells away an input can still change an output."""
BOX = 4
"""The first outputs give a box, and each further one a class's log odds."""
_ROWS_AT_ONCE = 600
"""So many stay in the processor's cache."""

Neighbours = dict[int, Indices]
"""For each dilation, the nine rows around each row, counted from 1. Row 0 is the padding."""


def neighbours(inside: Mask) -> Neighbours:
    """For the true cells of a stack of grids, (grids, rows, columns), in order."""
    pad = max(DILATIONS)
    ids = np.cumsum(inside).reshape(inside.shape) * inside
    ids = np.pad(ids, ((0, 0), (pad, pad), (pad, pad)))
    steps = np.add.outer(np.arange(-1, 2) * ids.shape[2], np.arange(-1, 2)).ravel()
    cells = np.flatnonzero(ids)[:, None]
    return {dilation: ids.take(cells + dilation * steps) for dilation in set(DILATIONS)}


class Layers(NamedTuple):
    """Weights, or their gradients."""

    stem: Singles
    """(inputs, `WIDTH`)."""
    kernels: Singles
    """(convolutions, 9 * `WIDTH`, `WIDTH`)."""
    biases: Singles
    """(1 + convolutions, `WIDTH`), the stem's first."""
    output: Singles
    """(`WIDTH`, `BOX` + classes)."""
    output_bias: Singles

    def forward(self, inputs: Singles, around: Neighbours) -> tuple[Singles, list[Singles]]:
        """The outputs, and the activations that `backward` needs."""
        state = inputs @ self.stem + self.biases[0]
        active = [_rectified(state)]
        for kernel, bias, dilation in zip(self.kernels, self.biases[1:], DILATIONS, strict=True):
            for first in range(0, len(state), _ROWS_AT_ONCE):
                rows = slice(first, first + _ROWS_AT_ONCE)
                state[rows] += _windows(active[-1], around[dilation][rows]) @ kernel
            state += bias
            active.append(_rectified(state))
        return active[-1][1:] @ self.output + self.output_bias, active

    def backward(
        self, inputs: Singles, around: Neighbours, active: list[Singles], slopes: Singles
    ) -> "Layers":
        """The gradient of a loss whose gradient at the outputs is `slopes`."""
        kernels, biases = np.empty_like(self.kernels), np.empty_like(self.biases)
        padded = np.zeros_like(active[-1])
        state = padded[1:]
        state += (slopes @ self.output.T) * (active[-1][1:] > 0)
        for k in reversed(range(len(DILATIONS))):
            biases[k + 1] = state.sum(axis=0)
            windows, below = _windows(padded, around[DILATIONS[k]]), active[k][1:]
            kernels[k] = _transposed(windows.T @ below)
            state += (windows @ _transposed(self.kernels[k])) * (below > 0)
        biases[0] = state.sum(axis=0)
        output = active[-1][1:].T @ slopes
        return Layers(inputs.T @ state, kernels, biases, output, slopes.sum(axis=0))


def _rectified(state: Singles) -> Singles:
    """ReLU, below a row of padding."""
    padded = np.empty((len(state) + 1, state.shape[1]), state.dtype)
    padded[0] = 0
    np.maximum(state, 0, out=padded[1:])
    return padded


def _windows(padded: Singles, around: Indices) -> Singles:
    return padded.take(around, axis=0, mode="clip").reshape(len(around), 9 * padded.shape[1])


def _transposed(kernel: Singles) -> Singles:
    """The kernel of the transposed convolution: turned by half a turn, with in and out swapped."""
    return kernel.reshape(9, kernel.shape[1], -1)[::-1].transpose(0, 2, 1).reshape(kernel.shape)

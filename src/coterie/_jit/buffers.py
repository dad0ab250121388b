"""The arrays that kernels work on, aligned and padded as vector instructions need them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Bits, Floats, Indices, aligned_zeros


def new_bits(count: int, *shape: int) -> Bits:
    """Empty bitsets for `count` items."""
    return aligned_zeros((*shape, 8 * max(1, -(-count // 512))), np.int64)


def new_floats(count: int, *shape: int) -> Floats:
    """Zeros, one for every bit of a bitset for `count` items."""
    return aligned_zeros((*shape, 512 * max(1, -(-count // 512))), np.float64)


def new_record(layout: np.dtype[np.void], *values: float) -> Any:
    """Numbers that a kernel updates. Padding keeps other threads' records off their cache lines."""
    padded = np.empty(9, layout)
    padded[4] = values
    return padded[4]


def pack(marked: NDArray[np.bool_]) -> Bits:
    bits = new_bits(len(marked))
    packed = np.packbits(marked, bitorder="little")
    bits.view(np.uint8)[: len(packed)] = packed
    return bits


def unpack(bits: Bits) -> Indices:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool).nonzero()[0]

"""A problem as kernels see it: tagged tuples of flat arrays, with the forced choices made."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie.problem.arrays import Floats, Indices, Rows, aligned_zeros

Bits = NDArray[np.int64]

NO_PAIRS, DENSE, SPARSE = range(3)


class Pairs(NamedTuple):
    """The off-diagonal weights. `kind` says which fields hold them; the others are empty."""

    kind: int
    dense: Floats
    rows: Rows
    values: Floats
    overlap: bool
    """Whether a pair may have a weight and conflict as well."""


class Conflicts(NamedTuple):
    """Which items cannot be chosen together."""

    any: bool
    sets: Rows
    sets_of: Rows
    """The sets of each item; needed only without a table."""
    listed: Rows
    clique: bool
    compatible: Rows
    table: Bits
    """A bitset per item; one empty bitset if nothing conflicts; no rows if it would be large."""


class Model(NamedTuple):
    """What is left to decide. Kernels choose among the `open` items only.

    The included items are folded into `gain` and `base`, and sizes do not count them.
    """

    pairs: Pairs
    conflicts: Conflicts
    open: Bits
    items: Indices
    """The open items again, as a list."""
    gain: Floats
    """What each item adds to the included ones."""
    promise: Floats
    """The most that each item can add to any selection."""
    base: float
    """The value of the included items."""
    min_size: int
    max_size: int
    needy: Indices
    """The exactly-one sets that hold no included item."""
    covers: Floats
    """How many of those sets each item is in."""
    bonus: float
    """What covering one of them is made to seem worth."""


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

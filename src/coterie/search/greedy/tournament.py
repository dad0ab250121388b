"""A priority queue of items: a tournament tree with eight children a node, one vector each.

Entry p's children are entries ``8 (p + 1)`` and the next seven. The items are the last entries.
"""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, aligned_zeros
from coterie._jit import inline
from coterie._jit.simd import LANES, at_least, largest, load, lowest_bit, natural, splat


class Tournament(NamedTuple):
    keys: Floats
    """Minus infinity for an item that is not queued."""
    first: int
    """The entry of item 0."""


def new_tournament(count: int) -> Tournament:
    blocks = 1 + count // (LANES - 1)
    keys = aligned_zeros((LANES * blocks,), np.float64)
    keys[:] = -np.inf
    return Tournament(keys, blocks - 1)


@inline
def rebuild(queue: Tournament) -> None:
    """After the items' keys have been written directly."""
    for entry in range(queue.first - 1, -1, -1):
        queue.keys[natural(entry)] = largest(load(queue.keys, LANES * (entry + 1)))


@inline
def update(queue: Tournament, item: int, key: float) -> None:
    keys, entry = queue.keys, natural(queue.first + item)
    old, keys[entry] = keys[entry], key
    while entry >= LANES:
        parent = natural((entry >> 3) - 1)
        top = keys[parent]
        if key <= top and old < top:
            break
        if key < top:
            key = largest(load(keys, entry & -LANES))
        old, keys[parent], entry = top, key, parent
        if key == top:
            break


@inline
def pop(queue: Tournament) -> int:
    """Take out the item with the highest key, or return -1."""
    top, entry = largest(load(queue.keys, 0)), -1
    if top == -np.inf:
        return -1
    while entry < queue.first:
        block = LANES * (entry + 1)
        entry = block + lowest_bit(at_least(load(queue.keys, block), splat(top)))
    update(queue, entry - queue.first, -np.inf)
    return entry - queue.first

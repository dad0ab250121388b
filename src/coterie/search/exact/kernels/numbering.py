"""Some items of a model, numbered afresh, with their relations in dense tables."""

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices
from coterie._jit import bitsets, kernel
from coterie._jit.simd import natural
from coterie.search.model import Conflicts, Pairs
from coterie.search.relations import add_row, find_conflicts


@kernel
def restrict(
    pairs: Pairs,
    conflicts: Conflicts,
    items: Indices,
    table: Bits,
    shares: Floats,
    bits: Bits,
    sums: Floats,
) -> bool:
    """Fill `table` and, if it has rows, `shares`. Say whether some pair has a negative weight."""
    signed = False
    for row in range(len(items)):
        find_conflicts(conflicts, items[row], bits)
        for first in range(0, len(items), 64):
            word = 0
            for k in range(first, min(first + 64, len(items))):
                word |= int(bitsets.has(bits, items[natural(k)])) << k - first
            table[row, first >> 6] = word
        if len(shares):
            add_row(pairs, items[row], 0.5, bits, sums)
            for k in range(len(items)):
                item = natural(items[k])
                shares[row, k] = -np.inf if k == row or bitsets.has(bits, item) else sums[item]
                signed |= sums[item] < 0
                sums[item] = 0.0
    return signed


@kernel
def smallest_last(table: Bits, order: Indices, degrees: Indices) -> None:
    """Put last the item with the most conflicts, then do likewise among the rest.

    Greedy colouring needs few classes in this order, and the last items have small subtrees.
    """
    for item in range(len(order)):
        degrees[item] = bitsets.count(table[item])
    for end in range(len(order) - 1, -1, -1):
        worst = 0
        for k in range(1, end + 1):
            if degrees[k] >= degrees[natural(worst)]:
                worst = k
        item = natural(order[worst])
        for k in range(worst, end):
            order[natural(k)], degrees[natural(k)] = order[natural(k + 1)], degrees[natural(k + 1)]
        order[end] = item
        for k in range(end):
            degrees[k] -= bitsets.has(table[item], order[k])

"""Colouring bounds. Items that all conflict form a class, which yields one item at most."""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline
from coterie._jit.simd import LANES, load, natural, store
from coterie.search.exact.kernels.layout import NodeData, Workspace


@inline
def colour(data: NodeData, workspace: Workspace, free: Bits, chosen: Bits) -> tuple[int, int]:
    """Sort the free items into classes. Return how many must yield an item, and how many there are.

    Those that must come first: exactly-one sets that are still open and share no free item.
    """
    left, members, uncovered = workspace.left, workspace.members, data.uncovered
    bitsets.copy(free, left)
    classes = count = workspace.ends[0] = 0
    for row in range(len(uncovered.starts) - 1):
        end, usable = count, True
        for k in range(uncovered.starts[row], uncovered.starts[row + 1]):
            item = natural(uncovered.columns[k])
            if bitsets.has(left, item):
                members[end] = item
                end += 1
            elif bitsets.has(free, item) or bitsets.has(chosen, item):
                usable = False
        if usable:
            for k in range(count, end):
                bitsets.put(left, members[k], False)
            classes, count = classes + 1, end
            workspace.ends[classes] = count
    forced, first = classes, bitsets.next_member(left, 0)
    while first >= 0:
        bitsets.copy(left, workspace.joinable)
        item = first
        while item >= 0:
            members[natural(count)] = item
            count += 1
            bitsets.put(left, item, False)
            item = _next_in_class(data, workspace.joinable, item)
        classes += 1
        workspace.ends[natural(classes)] = count
        first = bitsets.next_member(left, first)
    return forced, classes


@inline
def cover(
    data: NodeData, workspace: Workspace, free: Bits, gain: Floats, budget: float, branches: Bits
) -> tuple[float, int]:
    """Pay for the items' gains class by class, for less than `budget` in all.

    A class costs the least that one of its items is still owed, and the others join later classes
    for the rest. Paid items cannot reach `budget` on their own, so the others are the `branches`.
    Return what was spent, and how many steps it took.
    """
    left, members, owed = workspace.left, workspace.members, workspace.peak
    bitsets.copy(free, left)
    bitsets.fill(branches, 0)
    bitsets.copy(gain, owed)
    spent, steps, first = 0.0, 0, bitsets.next_member(left, 0)
    while first >= 0:
        bitsets.copy(left, workspace.joinable)
        item, count, price = first, 0, np.inf
        while item >= 0:
            debt = owed[natural(item)]
            steps += 1
            if debt <= 0 or spent + debt >= budget:
                bitsets.put(left, item, False)
                bitsets.put(branches, item, debt > 0)
                item = bitsets.next_member(workspace.joinable, item + 1)
            else:
                members[natural(count)] = item
                count, price = count + 1, min(price, debt)
                item = _next_in_class(data, workspace.joinable, item)
        for k in range(count):
            item = natural(members[k])
            owed[item] -= price
            bitsets.put(left, item, owed[item] > 0)
        spent += price if count else 0.0
        first = bitsets.next_member(left, first)
    return spent, steps


@inline
def _next_in_class(data: NodeData, joinable: Bits, item: int) -> int:
    apart = data.conflicts.table[natural(item) if data.conflicts.any else 0]
    for k in range(natural(item) >> 9 << 3, len(joinable), LANES):
        store(joinable, k, load(joinable, k) & load(apart, k))
    return bitsets.next_member(joinable, item)

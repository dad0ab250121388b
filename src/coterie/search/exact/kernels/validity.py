"""The rules that a node may still break, and the record of the best selection that keeps them."""

from coterie._base.arrays import Bits
from coterie._jit import bitsets, inline
from coterie._jit.simd import count_bits, natural
from coterie.search.exact.kernels.layout import NodeData, Stack

COVERED = -1

_ROUNDING = 1e-12
_LEAST_FLOAT = 5e-324


@inline
def tightest_set(data: NodeData, free: Bits, chosen: Bits) -> int:
    """Of the exactly-one sets without an item, the one with the fewest left; or `COVERED`."""
    rows, tightest, fewest = data.uncovered, COVERED, 64 * len(free) + 1
    for row in range(len(rows.starts) - 1):
        left, covered = 0, False
        for k in range(rows.starts[row], rows.starts[row + 1]):
            member = natural(rows.columns[natural(k)])
            covered |= bitsets.has(chosen, member)
            left += bitsets.has(free, member)
        if not covered and left < fewest:
            tightest, fewest = row, left
    return tightest


@inline
def distance_allows(data: NodeData, chosen: Bits, free: Bits, need: int, room: int) -> bool:
    """Whether adding `need` to `room` free items can end far enough from each avoided selection."""
    for row in range(len(data.avoided)):
        distance = novel = 0
        for k in range(len(free)):
            distance += count_bits(chosen[k] ^ data.avoided[row, k])
            novel += count_bits(free[k] & ~data.avoided[row, k])
        if distance + min(room, novel) - max(need - novel, 0) < data.difference:
            return False
    return True


@inline
def keep_if_better(data: NodeData, stack: Stack, value: float) -> None:
    if value >= stack.now.bar:
        stack.now.best, stack.now.bar = value, bar_above(value, data.whole)
        bitsets.copy(stack.chosen, stack.best)


@inline
def bar_above(value: float, whole: bool) -> float:
    """The least that counts as more than `value`: the next whole number, or more than rounding."""
    if whole and abs(value) < 2.0**53:
        return value + 1
    return value + max(_ROUNDING * abs(value), _LEAST_FLOAT)

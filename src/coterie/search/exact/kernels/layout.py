"""What branch and bound reads, and the state that lets it pause at any node."""

from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices, Rows, aligned_zeros
from coterie._jit.buffers import new_bits, new_record
from coterie.problem.rules import Inequalities
from coterie.search.model import Conflicts

FEW = 128
"""So many candidates fit two words, which stay in registers."""

SLOTS = 128
"""The most partners per item that a bound ranks."""

_STACK_BYTES = 2**28

_LEVEL = np.dtype(
    [
        ("value", "f8"),
        ("bound", "f8"),
        ("share", "f8"),  # A guess at how much of the whole tree is still to come below here.
        ("item", "i8"),  # The item whose subtree is being searched.
        ("fresh", "i8"),  # Whether the node has to be assessed.
        ("again", "i8"),  # Whether it is assessed anew after each branch.
    ]
)

_NOW = np.dtype(
    [
        ("best", "f8"),  # The value of the best selection that this tree found.
        ("bar", "f8"),  # The least value that is worth finding.
        ("done", "f8"),  # The shares of all closed nodes.
        ("work", "f8"),  # Rough nanoseconds, counted from sizes and never from a clock.
        ("depth", "i8"),
        ("careful", "i8"),  # Bounds are skipped until this is set, at the first dead end.
        ("inner", "i8"),  # The depth within the endgame, or -1.
        ("wanted", "i8"),  # How many items the endgame has to add.
    ]
)


class NodeData(NamedTuple):
    """The problem. A node at depth d has chosen d items; those that may join them are free."""

    conflicts: Conflicts
    shares: Floats
    """Half of what each pair earns; minus infinity if it conflicts. No rows if none earns."""
    uncovered: Rows
    avoided: Bits
    """Selections from which an answer has to differ in `difference` items."""
    difference: int
    min_size: int
    max_size: int
    unit: float
    """What every item is worth, if that is one positive number and pairs earn nothing; else 0."""
    whole: bool
    signed: bool
    """Whether some pair has a negative weight."""
    rows: Inequalities | None
    """Budgets, quotas and requirements. Pruning that does not know them is off if there are any."""


class Stack(NamedTuple):
    """One row per depth."""

    levels: Any
    free: Bits
    branches: Bits
    """Free items of which any better selection holds one."""
    gain: Floats
    """What each item adds to the chosen ones. One row serves all depths if pairs earn nothing."""
    chosen: Bits
    best: Bits
    now: Any


class Workspace(NamedTuple):
    """Room for assessing one node."""

    left: Bits
    joinable: Bits
    members: Indices
    """The free items, class by class. The items of a class all conflict."""
    ends: Indices
    blocks: Indices
    """Where the vectors that hold a free item begin."""
    item_bound: Floats
    selection_bound: Floats
    peak: Floats
    ranked: Floats
    slots: Floats


class Endgame(NamedTuple):
    """Up to `FEW` candidates of equal worth, numbered afresh. A set is a low and a high word."""

    items: Indices
    apart: Bits
    low: Bits
    high: Bits
    """The two words of each colour class."""
    frames: Bits
    """Per depth: the free items, the branches, and the item that is being tried."""
    trail: Bits
    """Per forced item: its class, and the items that it ruled out."""


def new_stack(data: NodeData, free: Bits, gain: Floats, base: float) -> Stack:
    """Rows that the search never reaches are never touched, and so take no memory."""
    depth = min(data.max_size, _STACK_BYTES // (2 * free.nbytes)) + 1
    bits = new_bits(64 * len(free), 2 * depth + 2)
    gains = aligned_zeros((depth if len(data.shares) else 1, -(-len(gain) // 8) * 8), np.float64)
    levels = np.zeros(depth, _LEVEL)
    bits[2], gains[0, : len(gain)], levels[0] = free, gain, (base, np.inf, 1.0, 0, 1, 0)
    now = new_record(_NOW, -np.inf, -np.finfo(float).max, 0, 0, 0, 0, -1, 0)
    return Stack(levels, bits[2 : depth + 2], bits[depth + 2 :], gains, bits[0], bits[1], now)


def new_workspace(data: NodeData, stack: Stack) -> Workspace:
    count = stack.gain.shape[1]
    bits, lists = new_bits(64 * len(stack.chosen), 2), np.empty((3, count + 1), np.int64)
    numbers = aligned_zeros((4 + (SLOTS if len(data.shares) else 0), count), np.float64)
    item_bound, selection_bound, peak, ranked = numbers[:4]
    return Workspace(
        bits[0],
        bits[1],
        lists[0],
        lists[1],
        lists[2],
        item_bound,
        selection_bound,
        peak,
        ranked,
        numbers[4:],
    )


def new_endgame() -> Endgame:
    words = aligned_zeros((13 * FEW + 5,), np.int64)
    items, low, high = words[: 3 * FEW].reshape(3, FEW)
    apart, trail = words[3 * FEW : 5 * FEW].reshape(-1, 2), words[5 * FEW : 8 * FEW].reshape(-1, 3)
    return Endgame(items, apart, low, high, words[8 * FEW :].reshape(-1, 5), trail)

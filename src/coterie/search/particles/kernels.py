"""One step of the particle filter: grow particles, and draw their followers."""

import math
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices, Mask
from coterie._jit import bitsets, inline, kernel
from coterie._jit.simd import lowest_bit
from coterie.search.model import Model, SideRows
from coterie.search.relations import add_row, find_conflicts

_NEGLIGIBLE = -45.0
"""A log odds ratio below which a draw from 53 random bits cannot tell a chance from none."""


class Generation(NamedTuple):
    """Distinct particles, one a row."""

    gain: Floats
    compatible: Bits
    """The paper's kappa: the items that a particle may still take."""
    loads: Floats


class Lineage(NamedTuple):
    """How each particle came from the generation before."""

    parent: Indices
    item: Indices
    """The item that it added, or -1 if it was carried over."""


class Draws(NamedTuple):
    """Followers. Those of particle p fill ``starts[p]:starts[p + 1]``."""

    starts: Indices
    uniform: Floats
    item: Indices
    """The item drawn, or -1 where the particle cannot grow."""
    gain: Floats
    kept: Mask
    """Whether the follower keeps all budgets, quotas and requirements."""


class Scratch(NamedTuple):
    conflicts: Bits
    items: Indices
    mass: Floats


@kernel
def propose(
    model: Model,
    rows: SideRows | None,
    floors: Floats,
    old: Generation,
    new: Generation,
    lineage: Lineage,
    draws: Draws,
    scratch: Scratch,
    gamma: float,
    begin: int,
    end: int,
) -> None:
    """Build the new particles from `begin` to `end`, and draw their followers.

    `floors` holds the least that items can add to each row: the sum of its negative costs.
    """
    for p in range(begin, end):
        gain, compatible, item = new.gain[p], new.compatible[p], lineage.item[p]
        bitsets.copy(old.gain[lineage.parent[p]], gain)
        bitsets.copy(old.compatible[lineage.parent[p]], compatible)
        if item >= 0:
            find_conflicts(model.conflicts, item, scratch.conflicts)
            add_row(model.pairs, item, 1.0, scratch.conflicts, gain)
            for k in range(len(compatible)):
                compatible[k] &= ~scratch.conflicts[k]
            bitsets.put(compatible, item, False)
        broken = 0
        if rows is not None:
            broken = _load(
                rows, floors, item, old.loads[lineage.parent[p]], new.loads[p], compatible
            )
        count = _accumulate(compatible, gain, gamma, scratch)
        for k in range(draws.starts[p], draws.starts[p + 1]):
            drawn = _draw(scratch, count, draws.uniform[k]) if count else -1
            draws.item[k], draws.gain[k] = drawn, gain[drawn] if count else 0.0
            if rows is not None:
                draws.kept[k] = broken + _newly_broken(rows, int(drawn), new.loads[p]) == 0


@inline
def _load(
    rows: SideRows, floors: Floats, item: int, old: Floats, loads: Floats, compatible: Bits
) -> int:
    """Add an item's costs, and rule out the items that no longer fit. Count the broken rows."""
    for row in range(len(loads)):
        loads[row] = old[row]
    for k in range(rows.rows_of.starts[max(item, 0)], rows.rows_of.starts[item + 1]):
        row = rows.rows_of.columns[k]
        loads[row] += rows.item_costs[k]
        for j in range(rows.members.starts[row], rows.members.starts[row + 1]):
            if loads[row] + floors[row] + rows.costs[j] > rows.upper[row]:
                bitsets.put(compatible, rows.members.columns[j], False)
    broken = 0
    for row in range(len(loads)):
        broken += not rows.lower[row] <= loads[row] <= rows.upper[row]
    return broken


@inline
def _newly_broken(rows: SideRows, item: int, loads: Floats) -> int:
    """How many more rows are broken with `item` than without; -1 is no item."""
    change = 0
    for k in range(rows.rows_of.starts[max(item, 0)], rows.rows_of.starts[item + 1]):
        row = rows.rows_of.columns[k]
        change += int(rows.lower[row] <= loads[row] <= rows.upper[row])
        change -= int(rows.lower[row] <= loads[row] + rows.item_costs[k] <= rows.upper[row])
    return change


@inline
def _accumulate(compatible: Bits, gain: Floats, gamma: float, scratch: Scratch) -> int:
    """List the items with the running sum of exp(gain / gamma), scaled so as not to overflow."""
    top, count, total = gain[bitsets.best(compatible, gain, 1.0, 0)], 0, 0.0
    for k in range(len(compatible)):
        word = compatible[k]
        while word:
            item = 64 * k + lowest_bit(word)
            word &= word - 1
            exponent = (gain[item] - top) / gamma
            if exponent > _NEGLIGIBLE:
                total += math.exp(exponent)
                scratch.items[count], scratch.mass[count] = item, total
                count += 1
    return count


@inline
def _draw(scratch: Scratch, count: int, uniform: float) -> np.int64:
    mass, low = uniform * scratch.mass[count - 1], 0
    while count > 1:
        half = count >> 1
        low += half if scratch.mass[low + half - 1] <= mass else 0
        count -= half
    return scratch.items[low]  # type: ignore[no-any-return]

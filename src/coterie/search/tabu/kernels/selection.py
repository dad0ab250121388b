"""A conflict-free selection that knows each item's gain and how many chosen items block it."""

from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices
from coterie._jit import bitsets, inline
from coterie._jit.buffers import new_bits, new_floats, new_record
from coterie._jit.simd import LANES, load, nonzero, splat, store
from coterie.search.model import Model
from coterie.search.relations import add_row, find_conflicts, note_holder

_TOTALS = np.dtype(
    [("value", "f8"), ("covered", "f8"), ("size", "i8"), ("digits", "i8"), ("best", "f8")],
)


class Selection(NamedTuple):
    chosen: Bits
    gain: Floats
    """What an item adds if chosen, or loses if dropped; plus a bonus per set that it covers."""
    blockers: Bits
    """Each item's number of blockers, in binary: row d holds digit d of every item."""
    blocked: Bits
    """The items with a blocker."""
    crowded: Bits
    """The items with two or more."""
    holders: Indices
    """The item last added to each set; kept only where conflicts are not tabulated."""
    scratch: Bits
    best: Bits
    """The best valid selection so far, whose value is ``totals.best``."""
    totals: Any


def new_selection(model: Model) -> Selection:
    count = len(model.gain)
    digits = (len(model.items) + 1).bit_length()
    bits = new_bits(count, 5 + digits)
    totals = new_record(_TOTALS, model.base, 0, 0, 1, -np.inf)
    gain = new_floats(count)
    gain[:] = model.gain + model.bonus * model.covers if model.bonus else model.gain
    holders = np.empty(len(model.conflicts.sets.starts), np.int64)
    holders.fill(-1)
    return Selection(bits[0], gain, bits[5:], bits[1], bits[2], holders, bits[3], bits[4], totals)


@inline
def flip(model: Model, selection: Selection, item: int) -> None:
    """Drop a chosen item, or add one that nothing blocks."""
    totals, adding = selection.totals, not bitsets.has(selection.chosen, item)
    sign = 1.0 if adding else -1.0
    bitsets.put(selection.chosen, item, adding)
    totals.size += 1 if adding else -1
    totals.value += sign * (selection.gain[item] - model.bonus * model.covers[item])
    totals.covered += sign * model.covers[item]
    conflicts = selection.scratch
    find_conflicts(model.conflicts, item, selection.scratch)
    add_row(model.pairs, item, sign, conflicts, selection.gain)
    if model.conflicts.any:
        _tally(selection, conflicts, adding)
    if adding:
        note_holder(model.conflicts, item, selection.holders)


@inline
def _tally(selection: Selection, items: Bits, up: bool) -> None:
    """Count the blockers of `items` up or down by one: a ripple-carry adder, 512 items wide."""
    blockers, totals = selection.blockers, selection.totals
    digits, borrow = totals.digits, splat(0 if up else -1)
    for k in range(0, len(items), LANES):
        carry = load(items, k)
        if not nonzero(carry):
            continue
        ones, more = load(blockers[0], k), splat(0)
        ones, carry = ones ^ carry, carry & (ones ^ borrow)
        for d in range(1, digits):
            digit = load(blockers[d], k)
            digit, carry = digit ^ carry, carry & (digit ^ borrow)
            store(blockers[d], k, digit)
            more = more | digit
        if nonzero(carry):
            store(blockers[digits], k, carry)
            more = more | carry
            totals.digits = digits + 1
        store(blockers[0], k, ones)
        store(selection.blocked, k, more | ones)
        store(selection.crowded, k, more)


@inline
def clear(model: Model, selection: Selection) -> None:
    """Choose nothing. This also discards the rounding errors that gains have gathered."""
    totals, bonus = selection.totals, splat(model.bonus)
    for k in range(0, len(model.gain), LANES):
        store(selection.gain, k, load(model.gain, k) + bonus * load(model.covers, k))
    bitsets.fill(selection.chosen, 0)
    for d in range(totals.digits):
        bitsets.fill(selection.blockers[d], 0)
    bitsets.fill(selection.blocked, 0)
    bitsets.fill(selection.crowded, 0)
    totals.value, totals.covered, totals.size = model.base, 0.0, 0


@inline
def keep_if_best(model: Model, selection: Selection) -> None:
    totals = selection.totals
    if (
        totals.value > totals.best
        and model.min_size <= totals.size <= model.max_size
        and totals.covered == len(model.uncovered)
    ):
        totals.best = totals.value
        bitsets.copy(selection.chosen, selection.best)

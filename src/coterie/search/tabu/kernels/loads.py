"""Tabu moves under budgets, quotas and requirements: strategic oscillation, with exchanges.

The selection may break rows. Their excess costs a penalty, which rises while any row is broken and
falls while none is, so the search crosses the boundary and comes back. Lagrangian prices tell which
items lie near the boundary, and every exchange among those is tried.
"""

from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, aligned_zeros
from coterie._jit import bitsets, inline
from coterie._jit.buffers import new_floats, new_record
from coterie._jit.random import below, chance
from coterie._jit.simd import (
    LANES,
    at_least,
    eight_bits,
    largest,
    load,
    lowest_bit,
    maximum,
    natural,
    splat,
    store,
    where,
)
from coterie.search.model import NO_PAIRS, Model, SideRows
from coterie.search.relations import find_blocker, pair
from coterie.search.tabu.kernels.moves import ADD, DROP, SWAP, gather
from coterie.search.tabu.kernels.selection import Selection
from coterie.search.tabu.kernels.state import TabuState, push

_LISTED = 2 * LANES
"""So many items to add, and so many to drop, are paired with each other."""

_MOST_SWAPS = 128
_PRICE_STEP = 0.03
_RECORD = 1e200
"""Added to the score of a move to a new best selection, so that it is made."""

_NOW = np.dtype([("broken", "i8"), ("touched", "i8"), ("period", "i8"), ("growth", "f8")])


class Loads(NamedTuple):
    rows: SideRows
    load: Floats
    unit: Floats
    """For each row, a typical gain over a typical cost."""
    penalty: Floats
    price: Floats
    charge: Floats
    """What the prices charge each item."""
    listed: Indices
    """The items to add, one of none, and then the items to drop."""
    numbers: Floats
    slot: Indices
    touched: Indices
    costs: Floats
    """For each row that a listed item is in, the cost of each of them."""
    now: Any


def new_loads(model: Model, rows: SideRows, growth: float, start: Indices | None) -> Loads:
    """Prices and penalties start from the gains that a selection the size of `start` would give."""
    count, entries, items = len(rows.lower), len(rows.costs), model.items
    size = model.max_size / 2 if start is None else len(start)
    pairs = np.abs(model.max_gain[items] - model.gain[items]).mean() * 2 * size / len(items)
    gain = (np.abs(model.gain[items]).mean() + pairs or 1.0) / max(1, entries / len(items))
    costs = np.bincount(rows.members.owners(), np.abs(rows.costs), count)
    unit = gain / np.maximum(costs / np.maximum(rows.members.lengths(), 1), 1)
    broken = np.count_nonzero((rows.lower > 0) | (rows.upper < 0))
    widest = min(count, 2 * _LISTED * int(rows.rows_of.lengths().max(initial=0)))
    return Loads(
        rows=rows,
        load=np.zeros(count),
        unit=unit,
        penalty=unit.copy(),
        price=np.zeros(count),
        charge=new_floats(len(model.gain)),
        listed=np.zeros(3 * _LISTED, np.int64),
        numbers=aligned_zeros((2 * _LISTED,), np.float64),
        slot=np.full(count, -1),
        touched=np.zeros(count, np.int64),
        costs=aligned_zeros((widest, 3 * _LISTED), np.float64),
        now=new_record(_NOW, int(broken), 0, 4 + entries // 128, growth),
    )


@inline
def shift(loads: Loads, item: int, sign: float) -> float:
    """Add an item's costs, or take them off. Return the rise in the penalty."""
    rows, rise = loads.rows, 0.0
    for k in range(rows.rows_of.starts[item], rows.rows_of.starts[item + 1]):
        row = natural(rows.rows_of.columns[natural(k)])
        before = _excess(loads, row)
        loads.load[row] += sign * rows.item_costs[natural(k)]
        after = _excess(loads, row)
        loads.now.broken += int(after > 0) - int(before > 0)
        rise += loads.penalty[row] * (after - before)
    return rise


@inline
def _excess(loads: Loads, row: int) -> float:
    rows, value = loads.rows, loads.load[row]
    return float(max(value - rows.upper[row], rows.lower[row] - value, 0.0))


@inline
def unload(loads: Loads) -> None:
    loads.now.broken = 0
    for row in range(len(loads.load)):
        loads.load[row] = 0.0
        loads.now.broken += _excess(loads, row) > 0


@inline
def best_exchange(model: Model, selection: Selection, state: TabuState, loads: Loads) -> int:
    """The item to move next, or -1. Of an exchange, the drop comes first and the add is planned."""
    total = _adapt_penalties(loads)
    if chance(state.now) % loads.now.period == 0:
        _reprice(model, selection, loads)
    for side in range(2):
        gather(model, selection, state, DROP if side else ADD)
        _list_leaders(selection, state, loads, side)
    listed = loads.listed
    listed[_LISTED], listed[2 * _LISTED + below(state.now, _LISTED)] = -1, -1
    score, add, drop = _best_listed(model, selection, loads)
    if model.conflicts.any and gather(model, selection, state, SWAP):
        start, tried, gain = below(state.now, len(model.gain)), 0, selection.gain
        item, wrapped = bitsets.next_member(state.candidates, start), False
        while tried < _MOST_SWAPS and not (wrapped and (item < 0 or item >= start)):
            if item >= 0:
                blocker = find_blocker(model.conflicts, item, selection.chosen, selection.holders)
                change, tried = gain[item] - gain[blocker], tried + 1
                if (
                    change + total > score
                    or selection.totals.value + change > selection.totals.best
                ):
                    change -= shift(loads, item, 1.0) + shift(loads, blocker, -1.0)
                    value = selection.totals.value + gain[item] - gain[blocker]
                    if not loads.now.broken and value > selection.totals.best and not model.bonus:
                        change = _RECORD
                    shift(loads, item, -1.0)
                    shift(loads, blocker, 1.0)
                    if change > score:
                        score, add, drop = change, item, -1
            wrapped |= item < 0
            item = bitsets.next_member(state.candidates, item + 1)
    if add >= 0 and drop >= 0:
        push(state, add)
    return drop if drop >= 0 else add


@inline
def _adapt_penalties(loads: Loads) -> float:
    """Return the penalty in all."""
    total, growth = 0.0, loads.now.growth
    for row in range(len(loads.load)):
        excess, unit = _excess(loads, row), loads.unit[row]
        factor = growth if excess else 1.0 if loads.now.broken else 1 / growth
        loads.penalty[row] = min(max(loads.penalty[row] * factor, 1e-4 * unit), 1e9 * unit)
        total += loads.penalty[row] * excess
    return total


@inline
def _reprice(model: Model, selection: Selection, loads: Loads) -> None:
    """One subgradient step: a price rises if the items worth their charge overload its row."""
    rows, charge, members = loads.rows, loads.charge, loads.rows.members
    for row in range(len(loads.load)):
        demand = size = 0.0
        for k in range(natural(members.starts[row]), natural(members.starts[row + 1])):
            item = natural(members.columns[k])
            wanted = selection.gain[item] > charge[item] and not bitsets.has(
                selection.blocked, item
            )
            demand += rows.costs[k] if wanted else 0.0
            size += rows.costs[k] * rows.costs[k]
        step, price = _PRICE_STEP * loads.unit[row], loads.price[row]
        over = min(max((demand - rows.upper[row]) / np.sqrt(size + 1e-9), -1.0), 1.0)
        under = min(max((rows.lower[row] - demand) / np.sqrt(size + 1e-9), -1.0), 1.0)
        loads.price[row] = max(price + step * over, 0.0) if rows.upper[row] < np.inf else 0.0
        loads.price[row] += min(price - step * under, 0.0) if rows.lower[row] > -np.inf else 0.0
        change = loads.price[row] - price
        for k in range(natural(members.starts[row]), natural(members.starts[row + 1])):
            charge[natural(members.columns[k])] += change * rows.costs[k]


@inline
def _list_leaders(selection: Selection, state: TabuState, loads: Loads, side: int) -> None:
    """The candidates with the best reduced gain: one per vector lane, in each of two halves."""
    floor, sign, mixer = splat(-np.inf), splat(-1.0 if side else 1.0), chance(state.now) | 1
    first, second, from_first, from_second = floor, floor, splat(-1), splat(-1)
    for pair_of_blocks in range(len(selection.gain) // (2 * LANES)):
        one = 2 * pair_of_blocks + (pair_of_blocks * mixer >> 16 & 1)
        value = _reduced(selection, state, loads, one, sign)
        from_first = where(at_least(first, value), from_first, splat(one))
        first = maximum(first, value)
        value = _reduced(selection, state, loads, one ^ 1, sign)
        from_second = where(at_least(second, value), from_second, splat(one ^ 1))
        second = maximum(second, value)
    at = 2 * _LISTED * side
    store(loads.listed, at, from_first)
    store(loads.listed, at + LANES, from_second)
    for k in range(at, at + _LISTED):
        loads.listed[k] = max(LANES * loads.listed[k] + k % LANES, -1)


@inline
def _reduced(selection: Selection, state: TabuState, loads: Loads, block: int, sign: Any) -> Any:
    value = load(selection.gain, LANES * block) - load(loads.charge, LANES * block)
    return where(eight_bits(state.candidates, block), sign * value, splat(-np.inf))


@inline
def _best_listed(model: Model, selection: Selection, loads: Loads) -> tuple[float, int, int]:
    """The score, the add and the drop of the best move among the listed items; -1 is neither."""
    listed, numbers, gain, zero = loads.listed, loads.numbers, selection.gain, splat(0.0)
    before, mendable = _tabulate_costs(loads)
    totals = selection.totals
    # With a bonus for sets in the gains, a change of gain is not a change of value.
    needed = totals.best - totals.value if mendable and not model.bonus else np.inf
    best, add, drop = -np.inf, -1, -1
    for a in range(_LISTED + 1):
        item = listed[a]
        if item < 0 and a < _LISTED:
            continue
        for d in range(_LISTED):
            other = listed[2 * _LISTED + d]
            numbers[d] = gain[item] if item >= 0 else 0.0 if other >= 0 else -np.inf
            if other >= 0:
                numbers[d] -= gain[other]
                if item >= 0 and model.pairs.kind != NO_PAIRS:
                    numbers[d] -= pair(model.pairs, item, other)
        for half in range(0, _LISTED, LANES):
            change = load(numbers, half)
            penalty = splat(0.0)
            if largest(change) + before <= best < _RECORD and largest(change) <= needed:
                continue
            for slot in range(loads.now.touched):
                row, costs = natural(loads.touched[slot]), loads.costs[slot]
                after = splat(loads.load[row] + costs[a]) - load(costs, 2 * _LISTED + half)
                over, under = (
                    after - splat(loads.rows.upper[row]),
                    splat(loads.rows.lower[row]) - after,
                )
                penalty = penalty + splat(loads.penalty[row]) * maximum(maximum(over, under), zero)
            record = at_least(zero, penalty) & ~at_least(splat(needed + 1e-9 * abs(needed)), change)
            score = where(record, splat(_RECORD), change - penalty + splat(before))
            top = largest(score)
            if top > best:
                best, add = top, item
                drop = listed[2 * _LISTED + half + lowest_bit(at_least(score, splat(top)))]
    return best, add, drop


@inline
def _tabulate_costs(loads: Loads) -> tuple[float, bool]:
    """Return the penalty of the listed items' rows, and whether those are all that are broken."""
    rows, now, penalty, broken = loads.rows, loads.now, 0.0, 0
    for slot in range(now.touched):
        loads.slot[loads.touched[slot]] = -1
    now.touched = 0
    for place in range(3 * _LISTED):
        item = loads.listed[place] if place < _LISTED or place >= 2 * _LISTED else -1
        if item < 0:
            continue
        for k in range(natural(rows.rows_of.starts[item]), natural(rows.rows_of.starts[item + 1])):
            row = natural(rows.rows_of.columns[k])
            if loads.slot[row] < 0:
                loads.slot[row], loads.touched[now.touched] = now.touched, row
                for at in range(0, 3 * _LISTED, LANES):
                    store(loads.costs[now.touched], at, splat(0.0))
                now.touched += 1
                penalty += loads.penalty[row] * _excess(loads, row)
                broken += _excess(loads, row) > 0
            loads.costs[natural(loads.slot[row]), place] = rows.item_costs[k]
    return penalty, broken == now.broken

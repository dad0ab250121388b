"""Sweeps of simulated annealing. Each item holds one bit per replica, so a move serves them all.

A move flips an item, and an added item evicts those that it conflicts with. Rows may be broken: an
augmented Lagrangian charges for their loads, and its prices follow the loads from sweep to sweep.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices, Mask, Rows
from coterie._jit import inline, kernel
from coterie._jit.random import chance
from coterie._jit.simd import (
    REPLICAS,
    at_least,
    lane,
    load_replicas,
    maximum,
    natural,
    splat_replicas,
    store,
    where,
)
from coterie.search.adjacency import Adjacency

Singles = NDArray[np.float32]

THRESHOLDS = 4096
_FEW_CONFLICTS = 12

NOW = np.dtype(
    [
        ("random", "i8"),
        ("item", "i8"),  # The next to visit.
        ("sweeps", "i8"),
        ("temperature", "f8"),
        ("cooling", "f8"),  # What each sweep takes off the temperature.
        ("stiffness", "f8"),
        ("measuring", "i8"),  # Whether to sum the values and the slopes.
    ]
)


class Landscape(NamedTuple):
    """An `Adjacency` in float32, in units that make typical weights and costs about 1."""

    scores: Singles
    pairs: Rows
    weights: Singles
    conflicts: Rows
    rows_of: Rows
    costs: Singles
    lower: Singles
    upper: Singles
    stiffness: Singles
    """For each row, how fast its price rises with its excess."""
    thresholds: Singles
    """Random numbers. A move is made if its gain over the temperature exceeds the next of these."""
    kicks: NDArray[np.uint8]
    """In how many sweeps of 255 each item is forced in; empty for none."""


class Replicas(NamedTuple):
    bits: NDArray[np.uint16]
    worth: Singles
    """What each item added in each replica at its last visit; empty if that is just its score."""
    loads: Singles
    prices: Singles
    heat: Singles
    """Each replica's own factor on the temperature."""
    trail: Indices
    values: Floats
    slopes: Floats
    """For each item, what flipping it would cost in the first replica."""
    now: Any


@kernel
def sweep(land: Landscape, replicas: Replicas, moves: int) -> None:
    """Visit so many items in order, going round."""
    now, count = replicas.now, len(land.scores)
    while moves:
        first = natural(now.item)
        end = min(count, first + moves)
        temperature = load_replicas(replicas.heat, 0) * splat_replicas(now.temperature)
        for item in range(first, end):
            draw = load_replicas(land.thresholds, chance(now) >> 8 & THRESHOLDS - 1)
            _visit(land, replicas, natural(item), temperature * draw)
            if len(land.kicks) and now.sweeps * land.kicks[item] % 255 < land.kicks[item]:
                draw = load_replicas(land.thresholds, chance(now) >> 8 & THRESHOLDS - 1)
                _force_in(land, replicas, natural(item), temperature * draw)
        moves -= end - first
        now.item = end if end < count else 0
        if end == count:
            now.sweeps += 1
            now.temperature = max(now.temperature - now.cooling, 0.0)
            for row in range(len(land.lower)):
                at = REPLICAS * row
                old = load_replicas(replicas.prices, at)
                new = _price(land, replicas, row, load_replicas(replicas.loads, at))
                store(replicas.prices, at, old + splat_replicas(0.25) * (new - old))


@inline
def _visit(land: Landscape, replicas: Replicas, item: int, threshold: Any) -> None:
    bits, pairs, conflicts, zero = replicas.bits, land.pairs, land.conflicts, splat_replicas(0.0)
    mine, gain = bits[item], splat_replicas(land.scores[item])
    for k in range(natural(pairs.starts[item]), natural(pairs.starts[item + 1])):
        gain = where(bits[natural(pairs.columns[k])], gain + splat_replicas(land.weights[k]), gain)
    if replicas.now.measuring:
        own = where(mine, gain + splat_replicas(land.scores[item]), zero)
        for replica in range(REPLICAS):
            replicas.values[replica] += 0.5 * lane(own, replica)
    if len(land.lower):
        gain = gain - _charge(land, replicas, item)
    begin, end = natural(conflicts.starts[item]), natural(conflicts.starts[item + 1])
    if len(replicas.worth):
        store(replicas.worth, REPLICAS * item, gain)
        for k in range(begin, end):
            other = natural(conflicts.columns[k])
            gain = where(bits[other], gain - load_replicas(replicas.worth, REPLICAS * other), gain)
    else:
        for k in range(begin, end):
            other = natural(conflicts.columns[k])
            gain = where(bits[other], gain - splat_replicas(land.scores[other]), gain)
    gain = where(mine, zero - gain, gain)
    if replicas.now.measuring:
        replicas.slopes[item] = -lane(gain, 0)
    flips = at_least(threshold, gain) ^ 0xFFFF
    bits[item] = mine ^ flips
    if len(land.lower) and flips:
        _shift_loads(land, replicas, item, flips & ~mine, flips & mine)
        for k in range(begin, end):
            evicted = bits[natural(conflicts.columns[k])] & flips
            if evicted:
                _shift_loads(land, replicas, natural(conflicts.columns[k]), 0, evicted)
    # With few conflicts, evicting in no replica costs less than a branch that is often wrong.
    if (end - begin <= _FEW_CONFLICTS) | (flips > 0):
        for k in range(begin, end):
            bits[natural(conflicts.columns[k])] &= ~flips


@inline
def _force_in(land: Landscape, replicas: Replicas, item: int, threshold: Any) -> None:
    """A step of iterated local search: add the item, and refill the room that its evictions leave.

    Replicas in which that loses too much take it back. An item with many conflicts can hardly enter
    otherwise, since all of its rivals would have to step aside at once.
    """
    bits, trail, conflicts = replicas.bits, replicas.trail, land.conflicts
    gain, length = splat_replicas(land.scores[item]), 1
    trail[0], bits[item] = item << 16 | bits[item] ^ 0xFFFF, 0xFFFF
    for k in range(natural(conflicts.starts[item]), natural(conflicts.starts[item + 1])):
        rival = natural(conflicts.columns[k])
        gain = where(bits[rival], gain - splat_replicas(land.scores[rival]), gain)
        trail[natural(length)] = rival << 16 | bits[rival]
        length, bits[rival] = length + (bits[rival] > 0), 0
    for evicted in range(1, length):
        rival, lanes = natural(trail[evicted] >> 16), trail[evicted] & 0xFFFF
        for k in range(natural(conflicts.starts[rival]), natural(conflicts.starts[rival + 1])):
            other = natural(conflicts.columns[k])
            room = lanes & ~bits[other]
            at, end = natural(conflicts.starts[other]), natural(conflicts.starts[other + 1])
            while room and at < end:
                room, at = room & ~bits[natural(conflicts.columns[at])], at + 1
            room = room if land.scores[other] > 0 else 0
            gain = where(room, gain + splat_replicas(land.scores[other]), gain)
            trail[natural(length)] = other << 16 | room
            length, bits[other] = length + (room > 0), bits[other] | room
    refused = at_least(threshold, gain)
    for k in range(length):
        bits[natural(trail[k] >> 16)] ^= trail[k] & refused


@inline
def _charge(land: Landscape, replicas: Replicas, item: int) -> Any:
    """What the rows charge for having `item` in, in each replica."""
    total, rows_of = splat_replicas(0.0), land.rows_of
    for k in range(natural(rows_of.starts[item]), natural(rows_of.starts[item + 1])):
        row, cost = natural(rows_of.columns[k]), splat_replicas(land.costs[k])
        load = load_replicas(replicas.loads, REPLICAS * row)
        load = where(replicas.bits[item], load - cost, load)
        low, high = _price(land, replicas, row, load), _price(land, replicas, row, load + cost)
        factor = splat_replicas(0.5 / (land.stiffness[row] * replicas.now.stiffness))
        total = total + factor * (high - low) * (high + low)
    return total


@inline
def _price(land: Landscape, replicas: Replicas, row: int, load: Any) -> Any:
    """The cost of one more unit of load: positive near the upper limit, negative near the lower."""
    price, zero = load_replicas(replicas.prices, REPLICAS * row), splat_replicas(0.0)
    slope = splat_replicas(land.stiffness[row] * replicas.now.stiffness)
    over = price + slope * (load - splat_replicas(land.upper[row]))
    under = slope * (splat_replicas(land.lower[row]) - load) - price
    return maximum(over, zero) - maximum(under, zero)


@inline
def _shift_loads(land: Landscape, replicas: Replicas, item: int, added: int, dropped: int) -> None:
    rows_of = land.rows_of
    for k in range(natural(rows_of.starts[item]), natural(rows_of.starts[item + 1])):
        at, cost = REPLICAS * natural(rows_of.columns[k]), splat_replicas(land.costs[k])
        load = load_replicas(replicas.loads, at)
        store(replicas.loads, at, where(added, load + cost, where(dropped, load - cost, load)))


@kernel
def cross(
    problem: Adjacency, elite: Mask, other: Mask, differing: Mask, stack: NDArray[np.int32]
) -> float:
    """Partition crossover: give `elite` each part of `other` that is no worse; return the gain.

    The items on which two selections differ fall into parts with no pair or conflict between them,
    so each part can be taken or left on its own. `differing` marks those items, and is cleared.
    """
    pairs, conflicts, total = problem.pairs, problem.conflicts, 0.0
    for seed in range(len(elite)):
        if not differing[seed]:
            continue
        stack[0], differing[seed], size, done, gain = seed, False, 1, 0, 0.0
        while done < size:
            item, done = natural(stack[done]), done + 1
            sign = 1.0 if other[item] else -1.0
            gain += sign * problem.scores[item]
            for k in range(natural(pairs.starts[item]), natural(pairs.starts[item + 1])):
                near = natural(pairs.columns[k])
                gain += sign * problem.halves[k] * (int(elite[near]) + int(other[near]))
                if differing[near]:
                    stack[size], differing[near], size = near, False, size + 1
            for k in range(natural(conflicts.starts[item]), natural(conflicts.starts[item + 1])):
                near = natural(conflicts.columns[k])
                if differing[near]:
                    stack[size], differing[near], size = near, False, size + 1
        if gain >= 0:
            total += gain
            for k in range(size):
                elite[natural(stack[k])] ^= True
    return total

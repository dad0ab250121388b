"""Every selection that keeps the rules, in turn: this finds one, or the best, or proves none."""

from typing import Any, NamedTuple

import numpy as np

from coterie.problem.arrays import Indices
from coterie.search.kernels import bitsets
from coterie.search.kernels.jit import inline, kernel
from coterie.search.kernels.relations import pair
from coterie.search.kernels.selection import Selection, flip, keep_if_best
from coterie.search.kernels.simd import natural
from coterie.search.model import Bits, Model, new_bits, new_record

EXHAUSTIVE_ITEMS = 13
"""With so few items left to decide, trying every selection is as quick as a search."""

_PLACE = np.dtype([("depth", "i8"), ("done", "i8")])


class Trail(NamedTuple):
    decided: Indices
    """The items decided so far, in order. Each is first chosen, then passed over."""
    passed: Bits
    free: Bits
    """The items that can still be added."""
    place: Any


def new_trail(model: Model) -> Trail:
    bits = new_bits(len(model.gain), 2)
    return Trail(np.empty(len(model.items), np.int64), bits[0], bits[1], new_record(_PLACE, 0, 0))


@kernel
def explore(model: Model, selection: Selection, trail: Trail, moves: int, target: float) -> int:
    """Make up to `moves` moves, stopping at `target` or when done, and say how many."""
    place = trail.place
    for move in range(moves):
        keep_if_best(model, selection)
        if selection.totals.best >= target:
            return move
        item = _next_item(model, selection, trail)
        if item >= 0:
            trail.decided[place.depth] = item
            place.depth += 1
        else:
            item = _backtrack(trail)
        if item < 0:
            place.done = 1
            return move
        flip(model, selection, item)
        if len(model.items) <= EXHAUSTIVE_ITEMS:
            selection.totals.value = _fresh_value(model, selection.chosen)
    return moves


@inline
def _next_item(model: Model, selection: Selection, trail: Trail) -> int:
    """An item to add, from the exactly-one set with the fewest left; -1 at a dead end."""
    free, size, sets = trail.free, selection.totals.size, model.conflicts.sets
    for k in range(len(free)):
        free[k] = model.open[k] & ~(selection.chosen[k] | selection.blocked[k] | trail.passed[k])
    fewest = bitsets.count(free)
    if size >= model.max_size or fewest < max(1, model.min_size - size):
        return -1
    item = bitsets.first_common(free, free)
    for needy in model.needy:
        left, covered, candidate = 0, False, -1
        for k in range(sets.starts[needy], sets.starts[needy + 1]):
            member = natural(sets.columns[k])
            covered |= bitsets.has(selection.chosen, member)
            if bitsets.has(free, member):
                left, candidate = left + 1, member
        if not covered and left <= fewest:
            fewest, item = left, candidate
    return item


@inline
def _fresh_value(model: Model, chosen: Bits) -> float:
    """A proof cannot rest on a running sum, which one huge weight would leave rounded for good."""
    value = model.base
    for k, item in enumerate(model.items):
        if bitsets.has(chosen, item):
            value += model.gain[item]
            for other in model.items[:k]:
                if bitsets.has(chosen, other):
                    value += pair(model.pairs, item, other)
    return value


@inline
def _backtrack(trail: Trail) -> int:
    """Pass over the latest chosen item, and return it to be dropped; -1 if there is none."""
    while trail.place.depth:
        item = trail.decided[trail.place.depth - 1]
        chosen = not bitsets.has(trail.passed, item)
        bitsets.put(trail.passed, item, chosen)
        if chosen:
            return int(item)
        trail.place.depth -= 1
    return -1

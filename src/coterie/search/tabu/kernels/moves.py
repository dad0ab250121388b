"""Which move a tabu stream makes next.

A move names one item. A chosen item is dropped; any other is added, and evicts its blockers.
"""

import numpy as np

from coterie._jit import bitsets, inline
from coterie._jit.random import below, chance
from coterie._jit.simd import LANES, load, lowest_bit, natural, nonzero, splat, store
from coterie.search.model import Model
from coterie.search.relations import find_blocker, pair
from coterie.search.tabu.kernels.selection import Selection
from coterie.search.tabu.kernels.state import TabuState

ADD, SWAP, DROP = range(3)

_FEW_SWAPS = 12
_MOST_SWAPS = 64


@inline
def best_move(model: Model, selection: Selection, state: TabuState) -> int:
    """The add, drop or swap that gains most and is not banned, or -1.

    At a size limit, items are exchanged in two moves: a drop, and then the best add.
    """
    size, gain = selection.totals.size, selection.gain
    full, bare = size >= model.max_size, size <= model.min_size
    lone = full and bare and not model.conflicts.any
    add = drop = -1
    if size <= model.max_size and not lone and gather(model, selection, state, ADD):
        add = bitsets.best(state.candidates, gain, 1.0, chance(state.now))
        if size < model.min_size or (gain[add] > 0 and not full and model.conflicts.any):
            return add
    if gather(model, selection, state, DROP):
        drop = bitsets.best(state.candidates, gain, -1.0, chance(state.now))
    if size > model.max_size:
        return drop

    best, change, cheapest = drop, -np.inf, -np.inf
    if drop >= 0:
        cheapest = gain[drop]
        change = -np.inf if bare else -cheapest
        if (full or bare) and add >= 0:
            change = max(change, gain[add] - cheapest - pair(model.pairs, add, drop))
    if add >= 0 and not full and gain[add] > change:
        best, change = add, gain[add]
    if model.conflicts.any and gather(model, selection, state, SWAP):
        best = _best_swap(model, selection, state, best, change, cheapest)
    return best


@inline
def unweighted_move(model: Model, selection: Selection, state: TabuState, by_age: bool) -> int:
    """An add if there is one, or else a swap, or else a drop, whatever the weights; or -1."""
    size = selection.totals.size
    for kind in range(DROP if size >= model.max_size else ADD, DROP + 1):
        if gather(model, selection, state, kind):
            if by_age:
                return bitsets.best(state.candidates, state.used, -1.0, chance(state.now))
            return bitsets.sample(state.candidates, chance(state.now))
    return -1


@inline
def gather(model: Model, selection: Selection, state: TabuState, kind: int) -> bool:
    """Make the items that can move in this way the candidates, and say whether there are any."""
    found = splat(0)
    for k in range(0, len(model.open), LANES):
        movable = load(selection.chosen, k)
        if kind == ADD:
            movable = ~(movable | load(selection.blocked, k))
        elif kind == SWAP:
            movable = load(selection.blocked, k) & ~load(selection.crowded, k)
        movable = movable & load(model.open, k) & ~load(state.banned, k)
        store(state.candidates, k, movable)
        found = found | movable
    return bool(nonzero(found))


@inline
def _best_swap(
    model: Model, selection: Selection, state: TabuState, best: int, change: float, cheapest: float
) -> int:
    """The candidate that best replaces its one blocker, or `best` if none gains `change`.

    Finding a blocker is the costly part. A blocker is taken to lose at least `cheapest`, so most
    candidates are ruled out by their gain alone.
    """
    gain, candidates, now = selection.gain, state.candidates, state.now
    if cheapest > -np.inf and bitsets.count(candidates) > _FEW_SWAPS:
        lead = bitsets.best(candidates, gain, 1.0, chance(now))
        blocker = find_blocker(model.conflicts, lead, selection.chosen, selection.holders)
        if gain[lead] - gain[blocker] > change:
            best, change = lead, gain[lead] - gain[blocker]
        bitsets.keep_from(candidates, gain, change + cheapest)
    ties, tried, start = 0, 0, below(now, len(candidates))
    for step in range(start, start + len(candidates)):
        place = natural(step - len(candidates) if step >= len(candidates) else step)
        word = candidates[place]
        while word:
            item = natural(64 * place + lowest_bit(word))
            word &= word - 1
            if gain[item] - cheapest < change:
                continue
            tried += 1
            blocker = find_blocker(model.conflicts, item, selection.chosen, selection.holders)
            swap = gain[item] - gain[natural(blocker)]
            if swap >= change:
                ties = ties + 1 if swap == change else 1
                if below(now, ties) == 0:
                    best, change = item, swap
        if tried > _MOST_SWAPS:
            break
    return best

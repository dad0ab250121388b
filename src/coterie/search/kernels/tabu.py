"""Tabu search over conflict-free selections, shaken when it stalls.

Conflicts are never broken. Sizes and exactly-one sets may be, for a few moves: a wrong size is
mended first, and a bonus on their items draws the search to cover the sets.
"""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline, kernel
from coterie._jit.simd import lowest_bit, natural
from coterie.search.kernels.moves import best_move, blind_move
from coterie.search.kernels.relations import find_blocker
from coterie.search.kernels.selection import Selection, clear, flip, keep_if_best
from coterie.search.kernels.walk import Walk, ban, below, lift_bans, push, tick
from coterie.search.model import Model
from coterie.search.styles import Style

_ROUNDING = 1e-13


@kernel
def advance(
    model: Model, selection: Selection, walk: Walk, style: Style, moves: int, target: float
) -> int:
    """Make `moves` moves, or fewer on reaching `target`, and say how many."""
    now = walk.now
    for move in range(moves):
        if selection.totals.best >= target:
            return move
        tick(walk)
        if now.idle > style.patience:
            _shake(model, selection, walk, style)
        if now.planned:
            now.planned -= 1
            item = walk.plan[now.planned]
        else:
            if style.blind:
                item = blind_move(model, selection, walk, style.blind == 2)
            else:
                item = best_move(model, selection, walk)
            if item < 0:
                item = model.items[below(now, len(model.items))]
        _make(model, selection, walk, style, max(item, ~item), item >= 0)
        keep_if_best(model, selection)
        if not now.planned:
            _note_progress(model, selection, walk)
    return moves


@inline
def _make(
    model: Model, selection: Selection, walk: Walk, style: Style, item: int, banning: bool
) -> None:
    other = -1
    while other != item:
        other = item
        if bitsets.has(selection.blocked, item):
            other = find_blocker(model.conflicts, item, selection.chosen, selection.holders)
        if bitsets.has(selection.chosen, other):
            least, spread = style.rest, style.spread
        else:
            least, spread = style.stay, 2 * style.stay
            walk.used[natural(other)] = walk.now.moves
        if banning and least + spread:
            ban(walk, other, least + below(walk.now, spread + 1))
        flip(model, selection, natural(other))


@inline
def _note_progress(model: Model, selection: Selection, walk: Walk) -> None:
    totals, now = selection.totals, walk.now
    shortfall = max(model.min_size - totals.size, totals.size - model.max_size, 0)
    height = totals.value + model.bonus * totals.covered
    now.idle += 1
    higher = height - _ROUNDING * abs(height) > now.peak
    if shortfall < now.shortfall or (shortfall == now.shortfall and higher):
        now.idle, now.shortfall, now.peak = 0, shortfall, height
    # Ties move the home too, so that it drifts across a plateau.
    if not shortfall and height >= now.home:
        now.home = height
        bitsets.copy(selection.chosen, walk.home)


@inline
def _shake(model: Model, selection: Selection, walk: Walk, style: Style) -> None:
    """Plan a way out: a restart from one item, or some forced moves from here or from home."""
    now = walk.now
    now.idle, now.shortfall, now.peak = 0, len(model.gain), -np.inf
    now.shakes += 1
    if now.shakes % style.lives == 0:
        clear(model, selection)
        lift_bans(walk)
        now.home = -np.inf
        push(walk, _tournament(model, walk, model.promise, 1.0, style.promise))
        return
    for _ in range(1 + below(now, style.kick)):
        push(walk, _tournament(model, walk, walk.used, -1.0, style.neglect))
    height = selection.totals.value + model.bonus * selection.totals.covered
    if now.shakes % style.homing == 0 and height < now.home:
        # The plan is a stack, so the drops come first and the kicks last.
        _push_difference(walk, walk.home, selection.chosen)
        _push_difference(walk, selection.chosen, walk.home)


@inline
def _tournament(model: Model, walk: Walk, values: Floats, sign: float, entrants: int) -> int:
    best = -1
    for _ in range(entrants):
        item = model.items[below(walk.now, len(model.items))]
        if best < 0 or sign * values[item] > sign * values[best]:
            best = item
    return best


@inline
def _push_difference(walk: Walk, these: Bits, not_those: Bits) -> None:
    for k in range(len(these)):
        word = these[k] & ~not_those[k]
        while word:
            push(walk, ~(64 * k + lowest_bit(word)))
            word &= word - 1

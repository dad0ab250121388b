"""Tabu search over conflict-free selections, perturbed when it stalls.

Conflicts are never broken. Sizes and exactly-one sets may be, for a few moves: a wrong size is
mended first, and a bonus on their items draws the search to cover the sets.
"""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline, kernel
from coterie._jit.random import below
from coterie._jit.simd import lowest_bit, natural
from coterie.search.model import Model
from coterie.search.relations import find_blocker
from coterie.search.tabu.kernels.loads import Loads, best_exchange, shift, unload
from coterie.search.tabu.kernels.moves import best_move, unweighted_move
from coterie.search.tabu.kernels.selection import Selection, clear, flip, keep_if_best
from coterie.search.tabu.kernels.state import TabuState, ban, lift_bans, push, tick
from coterie.search.tabu.parameters import TabuParameters

_ROUNDING = 1e-13


@kernel
def advance(
    model: Model,
    selection: Selection,
    state: TabuState,
    parameters: TabuParameters,
    loads: Loads | None,
    moves: int,
    target: float,
) -> int:
    """Make `moves` moves, or fewer on reaching `target`, and say how many."""
    now = state.now
    for move in range(moves):
        if selection.totals.best >= target:
            return move
        tick(state)
        if now.idle > parameters.patience:
            restarted = _perturb(model, selection, state, parameters)
            if loads is not None:  # noqa: SIM102 (Numba drops only the branch of a lone such test.)
                if restarted:
                    unload(loads)
        if now.planned:
            now.planned -= 1
            item = state.plan[now.planned]
        else:
            if loads is not None:
                item = best_exchange(model, selection, state, loads)
            elif parameters.unweighted:
                item = unweighted_move(model, selection, state, parameters.unweighted == 2)
            else:
                item = best_move(model, selection, state)
            if item < 0:
                item = model.items[below(now, len(model.items))]
        _make(model, selection, state, parameters, loads, max(item, ~item), item >= 0)
        broken = 0 if loads is None else loads.now.broken
        if not broken:
            keep_if_best(model, selection)
        if not now.planned:
            _note_progress(model, selection, state, broken)
    return moves


@inline
def _make(
    model: Model,
    selection: Selection,
    state: TabuState,
    parameters: TabuParameters,
    loads: Loads | None,
    item: int,
    banning: bool,
) -> None:
    other = -1
    while other != item:
        other = item
        if bitsets.has(selection.blocked, item):
            other = find_blocker(model.conflicts, item, selection.chosen, selection.holders)
        if bitsets.has(selection.chosen, other):
            least, spread = parameters.drop_tenure, parameters.spread
        else:
            least, spread = parameters.add_tenure, 2 * parameters.add_tenure
            state.used[natural(other)] = state.now.moves
        if banning and least + spread:
            ban(state, other, least + below(state.now, spread + 1))
        if loads is not None:
            shift(loads, other, -1.0 if bitsets.has(selection.chosen, other) else 1.0)
        flip(model, selection, natural(other))


@inline
def _note_progress(model: Model, selection: Selection, state: TabuState, broken: int) -> None:
    totals, now = selection.totals, state.now
    shortfall = broken + max(model.min_size - totals.size, totals.size - model.max_size, 0)
    height = totals.value + model.bonus * totals.covered
    now.idle += 1
    higher = height - _ROUNDING * abs(height) > now.peak
    if shortfall < now.shortfall or (shortfall == now.shortfall and higher):
        now.idle, now.shortfall, now.peak = 0, shortfall, height
    # Ties move the elite too, so that it drifts across a plateau.
    if not shortfall and height >= now.elite:
        now.elite = height
        bitsets.copy(selection.chosen, state.elite)


@inline
def _perturb(
    model: Model, selection: Selection, state: TabuState, parameters: TabuParameters
) -> bool:
    """Plan a way out: a restart from one item, or some forced moves from here or the elite.

    Return whether it is a restart.
    """
    now = state.now
    now.idle, now.shortfall, now.peak = 0, len(model.gain), -np.inf
    now.perturbations += 1
    if now.perturbations % parameters.restart_period == 0:
        clear(model, selection)
        lift_bans(state)
        now.elite = -np.inf
        push(state, _tournament(model, state, model.max_gain, 1.0, parameters.gain_draws))
        return True
    for _ in range(1 + below(now, parameters.kick)):
        push(state, _tournament(model, state, state.used, -1.0, parameters.age_draws))
    height = selection.totals.value + model.bonus * selection.totals.covered
    if now.perturbations % parameters.return_period == 0 and height < now.elite:
        # The plan is a stack, so the drops come first and the kicks last.
        _push_difference(state, state.elite, selection.chosen)
        _push_difference(state, selection.chosen, state.elite)
    return False


@inline
def _tournament(model: Model, state: TabuState, values: Floats, sign: float, entrants: int) -> int:
    best = -1
    for _ in range(entrants):
        item = model.items[below(state.now, len(model.items))]
        if best < 0 or sign * values[item] > sign * values[best]:
            best = item
    return best


@inline
def _push_difference(state: TabuState, these: Bits, not_those: Bits) -> None:
    for k in range(len(these)):
        word = these[k] & ~not_those[k]
        while word:
            push(state, ~(64 * k + lowest_bit(word)))
            word &= word - 1

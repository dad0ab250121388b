"""Annealing by moves and swaps. A rule may be broken for a while, at a price that adapts."""

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import inline, kernel
from coterie._jit.random import below
from coterie._jit.simd import natural
from coterie.search.teams.changes import breach, earning, gain, is_troubled, relabel
from coterie.search.teams.model import DRAWS, TRIALS, Model, State

_SAMPLE = 16
"""In one turn of so many, every trial is held against the rules, to count those on offer."""

_BLIND = 8
"""In one turn of so many, swaps are tried with any units, and not with those of one team."""

_IDLE = 16
"""In a repair, a unit that breaks no rule takes one turn in so many."""

_RISE, _FALL = 1.5, 0.98
PATIENCE = 40
"""After so many sweeps with a rule broken, the search returns to its latest valid split."""


@kernel
def place(model: Model, state: State, labels: Indices) -> None:
    """Give every unit these labels."""
    for unit in range(len(labels)):
        if state.labels[unit] != labels[unit]:
            relabel(model, state, unit, labels[unit])
    state.now.stuck = 0
    _keep_if_valid(state)


@kernel
def advance(model: Model, state: State, turns: int) -> int:
    """Give the units their turns in order, and say how many.

    It ends early when a repair has succeeded, or when rules have been broken for too long.
    """
    now = state.now
    for turn in range(turns):
        if not now.repairing or is_troubled(model, state, now.unit) or not below(now, _IDLE):
            _spread_row(model, state, now.unit, 1.0)
            _take_turn(model, state, now.unit)
            _spread_row(model, state, now.unit, 0.0)
        if now.late and model.free:
            _try_merging(model, state, now.unit)
        now.unit += 1
        if now.unit == len(state.labels):
            now.unit = 0
            _end_sweep(state)
        if now.stuck == PATIENCE or (now.repairing and not now.violation):
            return turn + 1
    return turns


@inline
def _take_turn(model: Model, state: State, unit: int) -> None:
    """Metropolis trials: first of the best move, and then of each of some swaps.

    Trying moves at random would shatter teams, since there are so many ways to be alone.
    """
    now = state.now
    guided = now.used > TRIALS and below(now, 2) == 0
    draw, sampled = below(now, DRAWS), below(now, _SAMPLE) == 0
    least = -now.temperature * model.exponentials[draw + TRIALS]
    count = _choose_teams(model, state, unit, guided)
    team, change, liked = _best_move(model, state, unit, count, -np.inf if sampled else least)
    other, trial = -1, -1
    count = _choose_others(state, liked if below(now, _BLIND) else -1) if model.swaps else 0
    while trial < count:
        if team >= 0:
            home = state.labels[unit]
            broken = breach(model, state, unit, other, home, team) if model.swaps else 0.0
            change -= now.penalty * broken
            loses = change < 0 and not broken
            now.offered += (loses and sampled) * (_SAMPLE if other < 0 else _SAMPLE / TRIALS)
            if change >= least:
                now.taken += loses
                for side in range(1 + (other >= 0)):
                    relabel(model, state, other if side else unit, home if side else team)
        slack = np.inf if sampled else now.penalty * now.violation
        trial, change = _next_swap(model, state, unit, trial + 1, count, draw, slack)
        if trial < count:
            other, least = state.trials[trial], -now.temperature * model.exponentials[draw + trial]
            team = state.labels[other]


@inline
def _best_move(
    model: Model, state: State, unit: int, count: int, least: float
) -> tuple[int, float, int]:
    """The team on trial that is best after the penalty, if that is over `least`, and its gain.

    Last comes the team that the unit likes most, whatever its size and the rules, to swap into.
    """
    now, home, best, best_gain = state.now, state.labels[natural(unit)], -1, 0.0
    slack, liked, liking = now.penalty * now.violation, -1, -np.inf
    for trial in range(count):
        team = natural(state.trials[trial])
        change = net = gain(model, state, unit, -1, home, team)
        if model.swaps:
            surplus = change - model.mean * state.sizes[team]
            if surplus > liking and team != home and state.sizes[team]:
                liked, liking = team, surplus
        if change + slack < least or team == home:
            continue
        if not state.sizes[team] and model.free and state.after[unit] == unit:
            continue  # It is alone already.
        if model.swaps:
            net -= now.penalty * breach(model, state, unit, -1, home, team)
        if net >= least:
            best, best_gain, least = team, change, net
    return best, best_gain, liked


@inline
def _next_swap(
    model: Model, state: State, unit: int, first: int, count: int, draw: int, slack: float
) -> tuple[int, float]:
    """The next trial that its gain, with `slack`, would get accepted; and that gain."""
    home, temperature = state.labels[natural(unit)], state.now.temperature
    for trial in range(first, count):
        other = natural(state.trials[natural(trial)])
        team = state.labels[other]
        change = gain(model, state, unit, other, home, team)
        least = -temperature * model.exponentials[natural(draw + trial)]
        if change + slack >= least and team != home:
            return trial, change
    return count, 0.0


@inline
def _choose_teams(model: Model, state: State, unit: int, guided: bool) -> int:
    """A run of teams, among them an empty one; or if `guided`, those of the unit's partners."""
    now, (starts, partners) = state.now, model.partners
    first, degree = starts[unit], starts[unit + 1] - starts[unit]
    choices = degree if guided and degree else now.used + 1 if model.free else len(state.sizes)
    count, slot = min(choices, TRIALS), below(now, choices)
    for k in range(count):
        if guided and degree:
            state.trials[k] = state.labels[natural(partners[natural(first + slot)])]
        else:
            state.trials[k] = state.order[natural(slot)]
        slot = slot + 1 if slot + 1 < choices else 0
    if guided and model.free and count < TRIALS:
        state.trials[count] = state.order[now.used]
        count += 1
    return count


@inline
def _choose_others(state: State, team: int) -> int:
    """The next units of this team, or for team -1 a run of any units."""
    units = len(state.labels)
    if team < 0:
        other = below(state.now, units)
        for k in range(min(TRIALS, units)):
            state.trials[k] = other + k if other + k < units else other + k - units
        return min(TRIALS, units)
    head = other = state.heads[team]
    count = 0
    while count < TRIALS and (other != head or not count):
        state.trials[count] = other = state.after[natural(other)]
        count += 1
    state.heads[team] = other
    return count


@inline
def _spread_row(model: Model, state: State, unit: int, factor: float) -> None:
    if model.swaps:
        rows, values = model.sparse
        for k in range(rows.starts[unit], rows.starts[unit + 1]):
            state.row[natural(rows.columns[natural(k)])] = factor * values[natural(k)]


@inline
def _try_merging(model: Model, state: State, unit: int) -> None:
    """About once a sweep, a whole team may join a partner's, which no single move may pay for."""
    now, (starts, partners), home = state.now, model.partners, state.labels[unit]
    if starts[unit] == starts[unit + 1] or below(now, state.sizes[home]):
        return
    team = state.labels[partners[starts[unit] + below(now, starts[unit + 1] - starts[unit])]]
    if team == home or state.sizes[home] + state.sizes[team] > model.max_size[team]:
        return
    total, member, count = earning(model, state, unit, team), state.after[unit], 1
    while member != unit:
        total += earning(model, state, member, team)
        member, count = state.after[member], count + 1
    violation = now.violation
    # Each unit is linked in after the last, so the way back starts at the head and goes backwards.
    for step in range(2 * count if total > 0 else 0):
        if step < count:
            member = state.heads[home]
        elif step == count and now.violation <= violation:
            return
        else:
            member = state.heads[team] if step == count else unit
        unit = state.before[member]
        relabel(model, state, member, team if step < count else home)


@inline
def _end_sweep(state: State) -> None:
    now = state.now
    if now.repairing:
        return
    if now.violation:
        now.stuck, now.penalty = now.stuck + 1, min(now.penalty * _RISE, 1e295)
    else:
        now.stuck = 0
        if not now.late:
            now.penalty = max(now.penalty * _FALL, now.temperature)
    _keep_if_valid(state)


@inline
def _keep_if_valid(state: State) -> None:
    now = state.now
    if not now.violation:
        for unit in range(len(state.labels)):
            state.valid[unit] = state.labels[unit]
        if now.value > now.best_value:
            now.best_value = now.value
            for unit in range(len(state.labels)):
                state.best[unit] = state.labels[unit]

"""What a move or a swap would change, and making it.

`unit` goes from `home` to `team`. In a swap `other` goes the opposite way; in a move it is -1.
"""

from coterie._base.arrays import Floats
from coterie._jit import inline
from coterie._jit.simd import natural
from coterie.search.teams.model import Amounts, Model, State

_END = 2**31


@inline
def earning(model: Model, state: State, unit: int, team: int) -> float:
    """The weights between a unit and a team."""
    if len(state.gains):
        return state.gains[natural(team), natural(unit)]  # type: ignore[no-any-return]
    rows, total = model.sparse.rows, 0.0
    for k in range(rows.starts[unit], rows.starts[unit + 1]):
        if state.labels[natural(rows.columns[natural(k)])] == team:
            total += model.sparse.values[natural(k)]
    return total


@inline
def gain(model: Model, state: State, unit: int, other: int, home: int, team: int) -> float:
    if state.totals.shape[1]:
        return -_growth(model, model.attributes, state.totals, unit, other, home, team, True)
    total = earning(model, state, unit, team) - earning(model, state, unit, home)
    if other >= 0:
        own = natural(other)
        between = model.dense[natural(unit), own] if len(model.dense) else state.row[own]
        total += earning(model, state, other, home) - earning(model, state, other, team)
        total -= 2 * between
    return total


@inline
def breach(model: Model, state: State, unit: int, other: int, home: int, team: int) -> float:
    """By how much the violation would grow."""
    total, moved = 0.0, model.sizes[unit] - (model.sizes[other] if other >= 0 else 0)
    if moved:
        total += _resizing(model, state, home, -moved) + _resizing(model, state, team, moved)
    if len(model.lower):
        total += _growth(model, model.quotas, state.counts, unit, other, home, team, False)
    if len(model.apart.columns):
        total += _rivals(model, state, unit, team, other) - _rivals(model, state, unit, home, -1)
        if other >= 0:
            total += _rivals(model, state, other, home, unit)
            total -= _rivals(model, state, other, team, -1)
    return total


@inline
def is_troubled(model: Model, state: State, unit: int) -> bool:
    """Whether the unit is with a rival, or in a team that breaks a size or a quota."""
    team = state.labels[unit]
    for quota in range(len(model.lower)):
        if not model.lower[quota] <= state.counts[team, quota] <= model.upper[quota]:
            return True
    fits = model.min_size[team] <= state.sizes[team] <= model.max_size[team]
    return not fits or _rivals(model, state, unit, team, -1) > 0


@inline
def relabel(model: Model, state: State, unit: int, team: int) -> None:
    """Take the unit out of its team, if it has one, and put it into this one."""
    for sign in range(-1 if state.labels[unit] >= 0 else 1, 2, 2):
        own = team if sign > 0 else state.labels[unit]
        _add_to_value(model, state, unit, own, sign)
        _add_to_violation(model, state, unit, own, sign)
        if sign < 0:
            _unlink(state, unit, own)
    _link(state, unit, team)
    state.labels[unit] = team


@inline
def _add_to_value(model: Model, state: State, unit: int, team: int, sign: int) -> None:
    state.now.value += sign * earning(model, state, unit, team)
    if len(model.dense):
        gains, weights = state.gains[team], model.dense[unit]
        for other in range(len(gains)):
            gains[other] += sign * weights[other]
    elif len(state.gains):
        rows, values = model.sparse
        for k in range(rows.starts[unit], rows.starts[unit + 1]):
            state.gains[team, rows.columns[k]] += sign * values[k]
    rows, values = model.attributes
    for k in range(rows.starts[unit], rows.starts[unit + 1]):
        amount = sign * values[k]
        state.now.value -= amount * (2 * state.totals[team, rows.columns[k]] + amount)
        state.totals[team, rows.columns[k]] += amount


@inline
def _add_to_violation(model: Model, state: State, unit: int, team: int, sign: int) -> None:
    state.now.violation += _resizing(model, state, team, sign * model.sizes[unit])
    state.now.violation += sign * _rivals(model, state, unit, team, -1)
    state.sizes[team] += sign * model.sizes[unit]
    rows, values = model.quotas
    for k in range(rows.starts[unit], rows.starts[unit + 1]):
        quota, amount = rows.columns[k], sign * values[k]
        state.now.violation += _recounting(model, quota, state.counts[team, quota], amount)
        state.counts[team, quota] += amount


@inline
def _unlink(state: State, unit: int, team: int) -> None:
    before, after = state.before[unit], state.after[unit]
    state.after[before], state.before[after] = after, before
    state.heads[team] = -1 if after == unit else after
    if after == unit:
        state.now.used -= 1
        _rank(state, team, state.now.used)


@inline
def _link(state: State, unit: int, team: int) -> None:
    before = after = unit
    if state.heads[team] >= 0:
        before, after = state.heads[team], state.after[state.heads[team]]
    else:
        _rank(state, team, state.now.used)
        state.now.used += 1
    state.before[unit], state.after[unit] = before, after
    state.after[before] = state.before[after] = state.heads[team] = unit


@inline
def _rank(state: State, team: int, rank: int) -> None:
    displaced = state.order[rank]
    state.order[state.ranks[team]], state.ranks[displaced] = displaced, state.ranks[team]
    state.order[rank], state.ranks[team] = team, rank


@inline
def _growth(
    model: Model,
    amounts: Amounts,
    totals: Floats,
    unit: int,
    other: int,
    home: int,
    team: int,
    squared: bool,
) -> float:
    """The growth of the two teams' squared totals, or else of their distances from the quotas."""
    (starts, columns), values, growth = amounts.rows, amounts.values, 0.0
    i, i_end = starts[unit], starts[unit + 1]
    j, j_end = (starts[other], starts[other + 1]) if other >= 0 else (0, 0)
    while i < i_end or j < j_end:
        mine = columns[natural(i)] if i < i_end else _END
        theirs = columns[natural(j)] if j < j_end else _END
        moved = values[natural(i)] if mine <= theirs else 0.0
        moved -= values[natural(j)] if theirs <= mine else 0.0
        i, j, column = i + (mine <= theirs), j + (theirs <= mine), natural(min(mine, theirs))
        left, joined = totals[natural(home), column], totals[natural(team), column]
        if squared:
            growth += 2 * moved * (joined - left + moved)
        else:
            growth += _recounting(model, column, left, -moved)
            growth += _recounting(model, column, joined, moved)
    return growth


@inline
def _recounting(model: Model, quota: int, count: float, added: float) -> float:
    lower, upper = model.lower[quota], model.upper[quota]
    after = max(0.0, lower - count - added, count + added - upper)
    return after - max(0.0, lower - count, count - upper)


@inline
def _resizing(model: Model, state: State, team: int, added: int) -> float:
    size = state.sizes[team]
    return _misfit(model, team, size + added) - _misfit(model, team, size)


@inline
def _misfit(model: Model, team: int, size: int) -> float:
    """Among a free number, a team that is too small may also dissolve."""
    short, over = max(0, model.min_size[team] - size), max(0, size - model.max_size[team])
    if model.free:
        return min(short, size) + over + (model.required if size else 0.0)
    return float(short + over)


@inline
def _rivals(model: Model, state: State, unit: int, team: int, leaving: int) -> int:
    """How many of the team's units, except the one `leaving`, must be apart from this one."""
    starts, columns = model.apart
    count = 0
    for k in range(starts[unit], starts[unit + 1]):
        count += state.labels[columns[k]] == team and columns[k] != leaving
    return count

"""From any selection to a valid one: peel the weakest items, then add the strongest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Rows
from coterie._jit import inline, kernel
from coterie._jit.buffers import new_record
from coterie._jit.simd import natural, prefetch
from coterie.search.adjacency import Adjacency
from coterie.search.greedy.tournament import Tournament, new_tournament, pop, rebuild, update

LISTED, PEELING, COVERING, ADDING = range(4)
"""Phases. `LISTED` flips the items on the trail; `COVERING` adds only what a lower limit needs."""

# One record per item, since on a large problem each array that is touched misses the cache.
_ITEM = np.dtype(
    [
        ("gain", "f8"),
        ("share", "f8"),  # Of all upper limits. The gain is divided by it.
        ("blockers", "i4"),  # Chosen items in conflict with it.
        ("rivals", "i4"),  # Unblocked items in conflict with it, while adding.
        ("friends", "i4"),  # Chosen items compatible with it, in a clique problem.
        ("chosen", "i4"),
    ]
)

_NOW = np.dtype(
    [
        ("value", "f8"),
        ("size", "i8"),
        ("broken", "i8"),  # Conflicts and rows.
        ("friends", "i8"),  # Compatible pairs that are chosen.
        ("made", "i8"),  # The flips of this phase, whose items are on the trail.
        ("best", "f8"),  # The best valid value in this phase, ...
        ("best_made", "i8"),  # ... and the flips that led to it.
    ]
)


class State(NamedTuple):
    items: Any
    loads: Floats
    rivalry: float
    """What each of an item's conflicts adds to its share."""
    trail: NDArray[np.int32]
    queue: Tournament
    now: Any


def new_state(problem: Adjacency, *, plain: bool) -> State:
    """Nothing is chosen. A `plain` state ranks items by their gain alone."""
    count, broken = len(problem.scores), np.count_nonzero((problem.lower > 0) | (problem.upper < 0))
    items = np.zeros(count, _ITEM)
    items["gain"], items["share"] = problem.scores, 1.0 if plain else problem.shares
    items["rivals"] = problem.conflicts.lengths()
    return State(
        items=items,
        loads=np.zeros(len(problem.lower)),
        rivalry=float(not plain and len(problem.conflicts.columns) > 0),
        trail=np.empty(count, np.int32),
        queue=new_tournament(count),
        now=new_record(_NOW, 0, 0, int(broken), 0, 0, 0, 0),
    )


@kernel
def run_phase(problem: Adjacency, state: State, phase: int, until: int, thorough: bool) -> bool:
    """Peel or add while that pays, up to `until` flips in all. Return whether the phase is over.

    `thorough` peeling goes on where it does not pay.
    """
    now = state.now
    if not now.made and phase != LISTED:
        _requeue(state, phase)
    while True:
        valid = not now.broken
        valid &= not problem.clique or 2 * now.friends == now.size * (now.size - 1)
        if valid and now.value > now.best:
            now.best, now.best_made = now.value, now.made
        if now.made >= until:
            return False
        item = state.trail[now.made] if phase == LISTED else pop(state.queue)
        if item < 0 or (phase != LISTED and _is_over(problem, state, item, phase, valid, thorough)):
            return True
        if phase == LISTED or _is_wanted(problem, state, natural(item), phase, valid and thorough):
            state.trail[now.made] = item
            now.made += 1
            _flip(problem, state, natural(item), phase)


@inline
def _is_over(
    problem: Adjacency, state: State, item: int, phase: int, valid: bool, thorough: bool
) -> bool:
    """Whether neither `item`, the first in the queue, nor any other can be wanted."""
    gain, size = state.items[item].gain, state.now.size
    if phase == PEELING:
        return valid and bool(size <= problem.min_size or (gain >= 0 and not thorough))
    return bool(size >= problem.max_size or (valid and (gain <= 0 or phase == COVERING)))


@inline
def _is_wanted(problem: Adjacency, state: State, item: int, phase: int, anyway: bool) -> bool:
    own, relief, harm = state.items[item], 0, 0
    for k in range(problem.rows_of.starts[item], problem.rows_of.starts[item + 1]):
        row = natural(problem.rows_of.columns[natural(k)])
        before, cost = state.loads[row], problem.costs[natural(k)]
        after = before - cost if own.chosen else before + cost
        change = _excess(problem, row, after) - _excess(problem, row, before)
        relief, harm = relief + (change < 0), harm + (change > 0)
    clashes = own.blockers > 0 or (problem.clique and own.friends < state.now.size - own.chosen)
    if phase == PEELING:
        return bool(clashes or relief > harm or (not harm and (own.gain < 0 or anyway)))
    return not clashes and not harm and (relief > 0 or (own.gain > 0 and phase == ADDING))


@inline
def _excess(problem: Adjacency, row: int, load: float) -> float:
    return float(max(load - problem.upper[row], problem.lower[row] - load, 0.0))


@inline
def _flip(problem: Adjacency, state: State, item: int, phase: int) -> None:
    now, items, pairs, conflicts = state.now, state.items, problem.pairs, problem.conflicts
    own, compatible = items[item], problem.compatible
    sign = 1 - 2 * own.chosen
    own.chosen += sign
    now.value += sign * own.gain
    now.size += sign
    now.broken += sign * own.blockers
    now.friends += sign * own.friends
    _fetch(state, pairs, item)
    _fetch(state, conflicts, item)
    for k in range(problem.rows_of.starts[item], problem.rows_of.starts[item + 1]):
        row = natural(problem.rows_of.columns[natural(k)])
        now.broken -= _excess(problem, row, state.loads[row]) > 0
        state.loads[row] += sign * problem.costs[natural(k)]
        now.broken += _excess(problem, row, state.loads[row]) > 0
    for k in range(pairs.starts[item], pairs.starts[item + 1]):
        other = natural(pairs.columns[natural(k)])
        items[other].gain += 2 * sign * problem.halves[natural(k)]
        _refresh(state, other, phase)
    for k in range(compatible.starts[item], compatible.starts[item + 1] if problem.clique else 0):
        other = natural(compatible.columns[natural(k)])
        items[other].friends += sign
        _refresh(state, other, phase)
    for k in range(conflicts.starts[item], conflicts.starts[item + 1]):
        other = natural(conflicts.columns[natural(k)])
        items[other].blockers += sign
        _refresh(state, other, phase)
        if phase > PEELING and state.rivalry and items[other].blockers == 1:
            _fetch(state, conflicts, other)
            for j in range(conflicts.starts[other], conflicts.starts[other + 1]):
                items[natural(conflicts.columns[natural(j)])].rivals -= 1
                _refresh(state, natural(conflicts.columns[natural(j)]), phase)
    if len(problem.dense):
        for other in range(len(items)):
            items[other].gain += 2 * sign * problem.dense[item, other]
        if phase != LISTED:
            _requeue(state, phase)


@inline
def _fetch(state: State, rows: Rows, item: int) -> None:
    """Ask for all of an item's neighbours at once, so that their cache misses overlap."""
    for k in range(natural(rows.starts[item]), natural(rows.starts[item + 1])):
        prefetch(state.items, rows.columns[k])
        prefetch(state.queue.keys, state.queue.first + rows.columns[k])
        prefetch(rows.starts, rows.columns[k])


@inline
def _key(state: State, item: int, phase: int) -> float:
    """Gain per share of the limits used. Peeling takes the lowest first, and adding the highest."""
    peeling, own = phase == PEELING, state.items[item]
    if own.chosen != peeling or (not peeling and own.blockers > 0):
        return -np.inf
    rivals = own.blockers if peeling else own.rivals
    burden = (own.share + state.rivalry * rivals) / (1 + own.friends)
    ratio = own.gain / burden if own.gain > 0 else own.gain * burden
    return float(-ratio if peeling else ratio)


@inline
def _refresh(state: State, item: int, phase: int) -> None:
    if phase != LISTED:
        update(state.queue, item, _key(state, item, phase))


@inline
def _requeue(state: State, phase: int) -> None:
    for item in range(len(state.items)):
        state.queue.keys[natural(state.queue.first + item)] = _key(state, item, phase)
    rebuild(state.queue)

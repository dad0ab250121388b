"""From any selection to a valid one: peel the weakest items, then add the strongest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Mask
from coterie._jit import inline, kernel
from coterie._jit.buffers import new_record
from coterie._jit.simd import natural
from coterie.search.adjacency import Adjacency
from coterie.search.greedy.tournament import Tournament, new_tournament, pop, rebuild, update

SILENT, PEELING, COVERING, ADDING = range(4)
"""Phases. In the first no queue is kept; `COVERING` adds only what a lower limit needs."""

_NOW = np.dtype([("value", "f8"), ("size", "i8"), ("broken", "i8"), ("friends", "i8")])


class State(NamedTuple):
    chosen: Mask
    gain: Floats
    blockers: NDArray[np.int32]
    """Chosen items in conflict with each item."""
    rivals: NDArray[np.int32]
    """Unblocked items in conflict with it, while adding."""
    friends: NDArray[np.int32]
    """Chosen items compatible with it, in a clique problem."""
    loads: Floats
    shares: Floats
    """The share of all upper limits that it uses, by which its gain is divided."""
    rivalry: float
    """The same for each of its conflicts."""
    trail: NDArray[np.int32]
    queue: Tournament
    now: Any
    """`broken` counts conflicts and rows, and `friends` the compatible pairs that are chosen."""


def new_state(problem: Adjacency, shares: Floats, rivalry: float) -> State:
    """Nothing is chosen."""
    count, broken = len(problem.scores), np.count_nonzero((problem.lower > 0) | (problem.upper < 0))
    blockers, friends, trail = np.zeros((3, count), np.int32)
    return State(
        chosen=np.zeros(count, bool),
        gain=problem.scores.copy(),
        blockers=blockers,
        rivals=problem.conflicts.lengths().astype(np.int32),
        friends=friends,
        loads=np.zeros(len(problem.lower)),
        shares=shares,
        rivalry=rivalry,
        trail=trail,
        queue=new_tournament(count),
        now=new_record(_NOW, 0, 0, int(broken), 0),
    )


@kernel
def run_phase(problem: Adjacency, state: State, phase: int, count: int) -> int:
    """Flip the first `count` items of the trail if `SILENT`; else peel or add while that pays.

    Returns the number of flips, whose items are on the trail. If `count` is set, peeling goes on to
    the end, and returns how many had gone at the best valid selection.
    """
    now, made, best, best_made = state.now, 0, -np.inf, 0
    if phase != SILENT:
        _requeue(problem, state, phase)
    while True:
        item = pop(state.queue) if phase != SILENT else state.trail[made] if made < count else -1
        valid = is_valid(problem, state)
        if valid and now.value > best:
            best, best_made = now.value, made
        if item < 0:
            break
        if phase != SILENT:
            relief, harm = _effect(problem, state, item)
            pays = state.gain[item] < 0 if phase == PEELING else state.gain[item] > 0
            clashes = state.blockers[item] > 0 or (
                problem.clique and state.friends[item] < now.size - state.chosen[item]
            )
            if phase == PEELING:
                wanted = clashes or relief > harm or (not harm and (pays or (valid and count > 0)))
            else:
                wanted = not clashes and not harm and (relief > 0 or (pays and phase == ADDING))
            if not wanted:
                continue
            state.trail[made] = item
        _flip(problem, state, natural(item), phase)
        made += 1
    return best_made if phase == PEELING and best > -np.inf else made


@inline
def is_valid(problem: Adjacency, state: State) -> bool:
    now = state.now
    return not now.broken and (not problem.clique or 2 * now.friends == now.size * (now.size - 1))


@inline
def _effect(problem: Adjacency, state: State, item: int) -> tuple[int, int]:
    """How many rows a flip of `item` would bring nearer to their limits, and how many further."""
    relief = harm = 0
    for k in range(problem.rows_of.starts[item], problem.rows_of.starts[item + 1]):
        row = natural(problem.rows_of.columns[natural(k)])
        before, cost = state.loads[row], problem.costs[natural(k)]
        after = before - cost if state.chosen[item] else before + cost
        change = _excess(problem, row, after) - _excess(problem, row, before)
        relief, harm = relief + (change < 0), harm + (change > 0)
    return relief, harm


@inline
def _excess(problem: Adjacency, row: int, load: float) -> float:
    return float(max(load - problem.upper[row], problem.lower[row] - load, 0.0))


@inline
def _flip(problem: Adjacency, state: State, item: int, phase: int) -> None:
    now, pairs, conflicts, sign = (
        state.now,
        problem.pairs,
        problem.conflicts,
        1 - 2 * state.chosen[item],
    )
    state.chosen[item] = sign > 0
    now.value += sign * state.gain[item]
    now.size += sign
    now.broken += sign * state.blockers[item]
    now.friends += sign * state.friends[item]
    for k in range(problem.rows_of.starts[item], problem.rows_of.starts[item + 1]):
        row = natural(problem.rows_of.columns[natural(k)])
        now.broken -= _excess(problem, row, state.loads[row]) > 0
        state.loads[row] += sign * problem.costs[natural(k)]
        now.broken += _excess(problem, row, state.loads[row]) > 0
    for k in range(pairs.starts[item], pairs.starts[item + 1]):
        other = natural(pairs.columns[natural(k)])
        state.gain[other] += 2 * sign * problem.halves[natural(k)]
        _refresh(state, other, phase)
    for k in range(problem.compatible.starts[item], problem.compatible.starts[item + 1]):
        other = natural(problem.compatible.columns[natural(k)])
        state.friends[other] += sign
        _refresh(state, other, phase)
    for k in range(conflicts.starts[item], conflicts.starts[item + 1]):
        other = natural(conflicts.columns[natural(k)])
        state.blockers[other] += sign
        _refresh(state, other, phase)
        if phase > PEELING and state.rivalry and state.blockers[other] == 1:
            for j in range(conflicts.starts[other], conflicts.starts[other + 1]):
                state.rivals[natural(conflicts.columns[natural(j)])] -= 1
                _refresh(state, natural(conflicts.columns[natural(j)]), phase)
    if len(problem.dense):
        for other in range(len(state.gain)):
            state.gain[other] += 2 * sign * problem.dense[item, other]
        if phase != SILENT:
            _requeue(problem, state, phase)


@inline
def _key(state: State, item: int, phase: int) -> float:
    """Gain per share of the limits used. Peeling takes the lowest first, and adding the highest."""
    peeling, gain = phase == PEELING, state.gain[item]
    if state.chosen[item] != peeling or (not peeling and state.blockers[item] > 0):
        return -np.inf
    rivals = state.blockers[item] if peeling else state.rivals[item]
    burden = (state.shares[item] + state.rivalry * rivals) / (1 + state.friends[item])
    ratio = gain / burden if gain > 0 else gain * burden
    return float(-ratio if peeling else ratio)


@inline
def _refresh(state: State, item: int, phase: int) -> None:
    if phase != SILENT:
        update(state.queue, item, _key(state, item, phase))


@inline
def _requeue(problem: Adjacency, state: State, phase: int) -> None:
    for item in range(len(state.gain)):
        state.queue.keys[natural(state.queue.first + item)] = _key(state, item, phase)
    rebuild(state.queue)

"""Greedy selections, from nothing, from everything, or from a selection that needs repair."""

from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._runtime.runner import Step
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective
from coterie.search.adjacency import Adjacency, adjacency
from coterie.search.greedy.kernels import (
    ADDING,
    COVERING,
    LISTED,
    PEELING,
    State,
    new_state,
    run_phase,
)

_MOST_PASSES = 3
_ENTRIES_A_CALL = 10**6
"""A kernel returns after about so many, for Ctrl-C."""


def from_both_ends(problem: Adjacency) -> Iterator[Step]:
    """Adding by gain per share of the limits and conflicts; adding by gain alone; and peeling."""
    nothing, everything = np.zeros(0, np.int64), np.arange(len(problem.scores))
    yield repaired(problem, nothing)
    if len(problem.conflicts.columns) or (problem.shares != problem.shares[:1]).any():
        yield repaired(problem, nothing, plain=True)
    yield repaired(problem, everything, thorough=len(problem.dense) + len(problem.halves) > 0)


def repaired(
    problem: Adjacency, start: Indices, *, plain: bool = False, thorough: bool = False
) -> Step:
    """Peel `start` until it is valid, and add to it. The step is empty if that fails.

    `plain` ranks items by their gain alone. `thorough` peels on to the end, and goes back to the
    best selection on the way: a dense core may pay only when all around it has gone.
    """
    load_kernel()
    state = new_state(problem, plain=plain)
    if len(start):
        _run(problem, state, LISTED, start)
        made = _run(problem, state, PEELING, thorough=thorough)
        if state.now["best"] > -np.inf:
            _run(
                problem, state, LISTED, state.trail[state.now["best_made"] : made].astype(np.int64)
            )
    if state.now["broken"]:
        _run(problem, state, COVERING)
    # An item that a row turned away may fit once others are in, as one that requires another.
    for _ in range(_MOST_PASSES if (problem.costs < 0).any() else 1):
        if not _run(problem, state, ADDING):
            break
    if state.now["broken"]:
        return Step()
    return Step(0, np.flatnonzero(state.items["chosen"]), float(state.now["value"]))


def _run(
    problem: Adjacency,
    state: State,
    phase: int,
    listed: Indices | None = None,
    *,
    thorough: bool = False,
) -> int:
    """One whole phase. Return the number of flips."""
    now, count = state.now, len(state.items)
    now["made"], now["best"], end = 0, -np.inf, count
    if listed is not None:
        state.trail[: (end := len(listed))] = listed
    rows = problem.pairs, problem.conflicts, problem.compatible, problem.rows_of
    entries = problem.dense.size + sum(len(own.columns) for own in rows)
    flips = 1 + _ENTRIES_A_CALL * count // (1 + 10 * count + entries)
    while not run_phase(problem, state, phase, min(now["made"] + flips, end), thorough):
        if now["made"] == end:
            break
    return int(now["made"])


@loader
def load_kernel() -> None:
    problem = adjacency(PairObjective.from_matrix(np.ones(2)), Rules.none(2), expand=False)
    _run(problem, new_state(problem, plain=True), ADDING)

"""Greedy selections, from nothing, from everything, or from a selection that needs repair."""

from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._runtime.runner import Step
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective
from coterie.search.adjacency import Adjacency, adjacency
from coterie.search.greedy.kernels import ADDING, COVERING, PEELING, SILENT, new_state, run_phase

_MOST_PASSES = 3


class Constructions:
    def __init__(self, problem: Adjacency) -> None:
        self._problem, self._shares = problem, problem.shares
        self._rivalry = float(len(problem.conflicts.columns) > 0)

    def from_both_ends(self) -> Iterator[Step]:
        """Adding by gain; adding by gain per share of the limits and conflicts; and peeling."""
        nothing, everything = np.zeros(0, np.int64), np.arange(len(self._shares))
        yield self.repaired(nothing, plain=True)
        if self._rivalry or (len(everything) and np.ptp(self._shares)):
            yield self.repaired(nothing)
        yield self.repaired(everything, thorough=True)

    def repaired(self, start: Indices, *, plain: bool = False, thorough: bool = False) -> Step:
        """Peel `start` until it is valid, and add to it. The step is empty if that fails.

        `plain` ranks items by their gain alone. `thorough` peels on to the end, and goes back to
        the best selection on the way: a dense core may pay only when all around it has gone.
        """
        load_kernel()
        problem, shares = self._problem, np.ones_like(self._shares) if plain else self._shares
        state = new_state(problem, shares, 0.0 if plain else self._rivalry)

        def flip(items: Indices) -> None:
            state.trail[: len(items)] = items
            run_phase(problem, state, SILENT, len(items))

        if len(start):
            flip(start)
            paired = len(problem.dense) + len(problem.halves) > 0
            kept = run_phase(problem, state, PEELING, int(thorough and paired))
            flip(state.trail[kept : len(start) - state.now["size"]].astype(np.int64))
        if state.now["broken"]:
            run_phase(problem, state, COVERING, 0)
        # An item that a row turned away may fit once others are in, as one that requires another.
        for _ in range(_MOST_PASSES if (problem.costs < 0).any() else 1):
            if not run_phase(problem, state, ADDING, 0):
                break
        if state.now["broken"]:
            return Step()
        return Step(0, np.flatnonzero(state.chosen), float(state.now["value"]))


@loader
def load_kernel() -> None:
    problem = adjacency(PairObjective.from_matrix(np.ones(2)), Rules.none(2), expand=False)
    run_phase(problem, new_state(problem, np.ones(2), 0.0), ADDING, 0)

"""The simulated annealing of dwave-samplers, through the function that its sampler wraps."""

import time

import numpy as np
from dwave.samplers.sa.simulated_annealing import simulated_annealing
from numpy.typing import NDArray

from benchmarks.solver.peers.penalties import keeps_rules, penalised, with_rising_penalty
from benchmarks.solver.task import Answer, Goal, Indices, Settings, Task

_FASTEST_UPDATE = 1e-9
"""Seconds per spin and sweep, at the least. It bounds how many reads fit into the limit."""

_PATIENCE = 0.05
"""The share of the limit after which, with no valid read yet, the penalty counts as too low."""

_QUENCH = [1e-9] * 3
"""Temperatures of the last sweeps, so that every read ends in a local optimum."""


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    return with_rising_penalty(_attempt, task, goal, settings)


def _attempt(task: Task, goal: Goal, settings: Settings) -> Answer:
    """Short independent reads from the empty selection, until one reaches the target."""
    qubo = penalised(task, settings)
    # The sampler takes spins: x = (s + 1) / 2.
    fields = qubo.linear / 2 + qubo.quadratic.sum(axis=1) / 4
    first, second = np.nonzero(np.triu(qubo.quadratic))
    couplings = qubo.quadratic[first, second] / 4
    hot, sweeps = settings["hot"], settings["sweeps"]
    temperatures = np.append(np.geomspace(hot, hot / settings["cooling"], sweeps), _QUENCH)
    reads = 2 + int(goal.limit / (_FASTEST_UPDATE * sweeps * len(task)))
    states = np.full((reads, len(task)), -1, np.int8)
    watch = _Watch(task, goal, states)
    model = [array.tolist() for array in (fields, first, second, couplings)]
    betas = 1 / (qubo.unit * temperatures)
    simulated_annealing(reads, *model, 1, betas, goal.seed + 1, states, False, "Metropolis", watch)
    return Answer(watch.selected, watch.seconds)


class _Watch:
    """Called after each read: keeps the best valid one, with the clock stopped meanwhile.

    The first read is neither timed nor used, since the conversion of the model comes with it.
    """

    def __init__(self, task: Task, goal: Goal, states: NDArray[np.int8]) -> None:
        self.selected: Indices | None = None
        self.seconds = 0.0
        self._value = -np.inf
        self._task, self._goal, self._states = task, goal, iter(states)
        self._weights, self._apart = task.weight_matrix(), task.conflict_matrix()
        self._resumed: float | None = None

    def __call__(self) -> bool:
        now, state = time.perf_counter(), next(self._states)
        if self._resumed is not None:
            self.seconds += now - self._resumed
            self._consider(np.flatnonzero(state > 0))
        self._resumed = time.perf_counter()
        if self.selected is None and self.seconds >= _PATIENCE * self._goal.limit:
            return True
        return self._value >= self._goal.target or self.seconds >= self._goal.limit

    def _consider(self, selected: Indices) -> None:
        if not keeps_rules(self._task, self._apart, selected):
            return
        from_pairs = self._weights[np.ix_(selected, selected)].sum() / 2
        value = float(self._task.scores[selected].sum() + from_pairs)
        if value > self._value:
            self.selected, self._value = selected, value

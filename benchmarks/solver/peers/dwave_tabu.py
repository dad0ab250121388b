"""The multistart tabu search of dwave-samplers, through the class that `TabuSampler` wraps."""

import time

import numpy as np
from dwave.samplers.tabu import TabuSearch

from benchmarks.solver.peers.penalties import penalised, with_rising_penalty
from benchmarks.solver.task import Answer, Goal, Settings, Task

_MANY_RESTARTS = 10**9
_RESOLUTION = 0.02
"""The share of the copying time below which a difference of two timings means nothing."""


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    return with_rising_penalty(_attempt, task, goal, settings)


def _attempt(task: Task, goal: Goal, settings: Settings) -> Answer:
    """One call that stops at the target's energy.

    The call first copies the matrix, which can take longer than the search. So the time of a
    call that stops at once is subtracted. Where the two are close, noise would swamp the
    difference, so both are repeated (the seed fixes the course) and the fastest of each counts.
    """
    qubo = penalised(task, settings)
    matrix = qubo.quadratic / 2 + np.diag(qubo.linear)
    start = np.zeros(len(task), np.intc)
    tenure = min(settings["tenure"], len(task) // 4)
    # The sampler counts the moves that it looks at, not those that it makes.
    looks = settings["restart_moves"] * len(task)

    def search(threshold: float) -> tuple[list[int], float]:
        milliseconds = round(1000 * goal.limit)
        started = time.perf_counter()
        run = TabuSearch(
            matrix, start, tenure, milliseconds, _MANY_RESTARTS, goal.seed, threshold, 0, 0, looks
        )
        return run.bestSolution(), time.perf_counter() - started

    copying = searching = np.inf
    for _ in range(3):
        copying = min(copying, search(np.inf)[1])
        state, seconds = search(qubo.offset - goal.target)
        searching = min(searching, seconds)
        if searching > min(3 * copying, goal.limit):
            break
    return Answer(np.flatnonzero(state), max(searching - copying, _RESOLUTION * copying))

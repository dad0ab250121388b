"""Coterie, through its public call."""

import coterie
from benchmarks.solver.shuffle import as_problem
from benchmarks.solver.task import Answer, Goal, Settings, Task


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    """The time covers the whole call, with its preparation and the check of the answer.

    Those are left out of the peers' times, so they are measured too: as the quickest of three calls
    that stop at their first valid selection.
    """
    problem = as_problem(task)
    try:
        result = coterie.solve(
            problem, time_limit=goal.limit, target=goal.target, seed=goal.seed, **settings
        )
    except coterie.NoSolutionError:
        return Answer(None, goal.limit)
    at_once = (coterie.solve(problem, target=-1e300, threads=1).elapsed for _ in range(3))
    return Answer(result.selected, result.elapsed, min(*at_once, result.elapsed))

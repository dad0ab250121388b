"""Coterie, through its public call."""

import coterie
from benchmarks.solver.shuffle import as_problem
from benchmarks.solver.task import Answer, Goal, Settings, Task


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    """The time covers the whole call, with its preparation and the check of the answer."""
    problem = as_problem(task)
    try:
        result = coterie.solve(
            problem, time_limit=goal.limit, target=goal.target, seed=goal.seed, **settings
        )
    except coterie.NoSolutionError:
        return Answer(None, goal.limit)
    return Answer(result.selected, result.elapsed)

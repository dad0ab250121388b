"""Coterie, through its public call."""

import coterie
from benchmarks.solver.shuffle import as_problem
from benchmarks.solver.task import Answer, Goal, Settings, Task

_BRIEF = 0.05
"""Seconds past which cold caches make no difference to a call."""
_RESOLUTION = 0.1
"""The share of a call below which a difference of two timings means nothing."""


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    """The answer and the time are the first call's, with its preparation and its check.

    The peers' times leave those out, and are taken with warm caches. To set beside them, a brief
    call is repeated once (the seed fixes its course), and the quickest of three calls that stop at
    their first valid selection is taken off.
    """
    problem = as_problem(task)

    def call() -> coterie.Result:
        return coterie.solve(
            problem, time_limit=goal.limit, target=goal.target, seed=goal.seed, **settings
        )

    try:
        first = call()
    except coterie.NoSolutionError:
        return Answer(None, goal.limit)
    at_once = min(coterie.solve(problem, target=-1e300, threads=1).elapsed for _ in range(3))
    warm = (call() if first.elapsed < min(_BRIEF, goal.limit) else first).elapsed
    search = max(warm - at_once, _RESOLUTION * warm)
    return Answer(first.selected, first.elapsed, first.elapsed - search)

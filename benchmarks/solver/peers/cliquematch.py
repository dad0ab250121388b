"""cliquematch: a greedy heuristic, then branch and bound, for cliques without weights."""

import time

import cliquematch
import numpy as np

from benchmarks.solver.task import Answer, Goal, Settings, Task


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    """One call on the finished graph. The target is its upper bound, at which it stops."""
    adjacent = ~task.conflict_matrix()
    np.fill_diagonal(adjacent, False)
    graph = cliquematch.Graph.from_matrix(adjacent)
    started = time.perf_counter()
    clique = graph.get_max_clique(
        upper_bound=round(goal.target), time_limit=goal.limit, use_heuristic=settings["heuristic"]
    )
    seconds = time.perf_counter() - started
    return Answer(np.array(clique, np.int64) - 1, seconds)

"""pylibmgm's fusion moves, for matching."""

import time

import numpy as np
import pylibmgm

from benchmarks.solver.task import Answer, Goal, Settings, Task


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    """The shortest run that reaches the target.

    The solver has neither a target nor a time limit, but a seed fixes its course. So the number
    of batches is doubled and then bisected, and only the one run that is returned is timed.
    """
    model = _model(task)
    pylibmgm.QAPSolver.libmpopt_seed = goal.seed + 1

    def run(batches: int) -> tuple[bool, Answer]:
        solver = pylibmgm.QAPSolver(model)
        solver.run_settings.batch_size = settings["batch_size"]
        solver.run_settings.greedy_generations = settings["greedy_generations"]
        solver.stopping_criteria.max_batches = batches
        solver.stopping_criteria.k = batches + 1  # Never stop early for lack of progress.
        started = time.perf_counter()
        solution = solver.run()
        seconds = time.perf_counter() - started
        left, right = task.points.T
        selected = np.flatnonzero(np.array(solution.labeling())[left] == right)
        return -solution.evaluate() >= goal.target, Answer(selected, seconds)

    too_few, batches = 0, 1
    reached, answer = run(batches)
    while not reached:
        affordable = int(batches * goal.limit / answer.seconds)
        # A run that ends early, having proved its answer, would ask for more batches for ever.
        if affordable <= 1.05 * batches or batches >= 2**16:
            return answer
        too_few, batches = batches, min(2 * batches, affordable)
        reached, answer = run(batches)
    while batches - too_few > max(1, batches // 16):
        middle = (too_few + batches) // 2
        reached, shorter = run(middle)
        if reached:
            batches, answer = middle, shorter
        else:
            too_few = middle
    return answer


def _model(task: Task) -> pylibmgm.GmModel:
    # Assignments that share a point are never both chosen, so their edge is left out.
    possible = (task.points[task.pairs[:, 0]] != task.points[task.pairs[:, 1]]).all(axis=1)
    pairs, weights = task.pairs[possible].tolist(), task.weights[possible].tolist()
    graphs = [pylibmgm.Graph(side, int(task.points[:, side].max()) + 1) for side in (0, 1)]
    model = pylibmgm.GmModel(*graphs, len(task), len(pairs))
    for (left, right), score in zip(task.points.tolist(), task.scores.tolist(), strict=True):
        model.add_assignment(left, right, -score)
    for (first, second), weight in zip(pairs, weights, strict=True):
        model.add_edge(first, second, -weight)
    return model

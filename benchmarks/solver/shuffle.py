"""Problems as shuffled plain arrays, and back. The only module that looks inside a `Problem`.

Files often list their items in a telling order: in many matchings the answer is the identity.
"""

import numpy as np

from benchmarks.solver.task import Indices, Task
from coterie import Problem
from coterie._base.arrays import Rows
from coterie.problem import assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective


def shuffled(problem: Problem, seed: int, *, matching: bool = False) -> tuple[Task, Indices]:
    """The problem in a random order, and the original index of each of its items."""
    rules, rng = problem.rules, np.random.default_rng(seed)
    fixed = len(rules.include) or len(rules.exclude) or rules.sets.exact.any()
    if fixed or rules.min_size != (rules.max_size or 0):
        raise ValueError("a task holds only conflicts, at-most-one sets and an exact size")
    original = rng.permutation(len(problem))
    moved = np.argsort(original)
    first, second, halves = problem.objective.pairs.upper()
    pairs, order = _renumbered(np.column_stack([first, second]), moved)
    sets = [np.sort(moved[rules.sets.members.row(k)]) for k in range(len(rules.sets.labels))]
    clique = rules.compatible
    task = Task(
        scores=problem.objective.scores[original],
        pairs=pairs,
        weights=2 * halves[order],
        conflicts=_renumbered(rules.conflicts.pairs(), moved)[0],
        compatible=None if clique is None else _renumbered(clique.pairs(), moved)[0],
        sets=[sets[k] for k in rng.permutation(len(sets))],
        size=rules.max_size,
        points=_points(sets, len(problem), rng) if matching else None,
    )
    return task, original


def as_problem(task: Task) -> Problem:
    count = len(task)
    compatible = None if task.compatible is None else Rows.from_pairs(count, *task.compatible.T)
    rules = Rules.none(count, compatible).extended(
        conflicts=task.conflicts, at_most_one=task.sets, size=task.size
    )
    weights = PairObjective.from_edges(task.scores, *task.pairs.T, task.weights)
    return assembled(weights, rules, range(count))


def _renumbered(pairs: Indices, moved: Indices) -> tuple[Indices, Indices]:
    """The pairs under their new numbers, sorted so that no trace of the old order is left."""
    first, second = moved[pairs].T
    low, high = np.minimum(first, second), np.maximum(first, second)
    order = np.argsort(low * len(moved) + high)
    return np.column_stack([low[order], high[order]]), order


def _points(sets: list[Indices], count: int, rng: np.random.Generator) -> Indices:
    """Each item's two points, numbered at random, from one set per point with left points first."""
    points = np.full((count, 2), -1)
    for number, members in enumerate(sets):
        side = int((points[members, 0] >= 0).any())
        points[members, side] = number
    for side in points.T:
        # A point with a single candidate needs no set.
        side[side < 0] = len(sets) + np.flatnonzero(side < 0)
        numbers, dense = np.unique(side, return_inverse=True)
        side[:] = rng.permutation(len(numbers))[dense]
    return points

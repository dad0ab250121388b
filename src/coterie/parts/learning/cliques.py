"""Algorithm 1 of the paper: for each anchor, the best clique with one patch from every object.

The whole patch graph is never built. An anchor's problem holds only a shortlist: the patches of
each other object that are most like the anchor, among those near it.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.parts.learning.patches import Patches
from coterie.parts.learning.training import Training
from coterie.problem import Problem
from coterie.search import Result
from coterie.search.particles.engine import paper_gamma
from coterie.search.settings import ParticleFilter
from coterie.search.solver import solve_step

RADIUS = 0.2
"""Patches further apart than this share of the mean box height have no affinity."""
GAMMA = 0.01
"""A factor on the paper's gamma, with which particles would draw followers almost uniformly."""
_ANCHORS_AT_ONCE = 32
_TABU_MOVES_PER_OBJECT = 8


class Parts(NamedTuple):
    members: Indices
    """The paper's Q: for each part, its patch in each object."""
    weights: Floats
    """The paper's W: each part's x'Ax."""


class PatchGraph:
    def __init__(self, patches: Patches, *, stretched: bool) -> None:
        """With `stretched`, nearness is judged as if all boxes had the same shape."""
        self.patches, mean = patches, patches.sizes.mean(axis=0)
        self.owner = np.repeat(np.arange(len(patches.sizes)), np.diff(patches.starts))
        places = (
            patches.places * (mean / patches.sizes)[self.owner] if stretched else patches.places
        )
        self._x, self._y = places.T.astype(np.float32)
        self._radius = RADIUS * float(np.sqrt(mean.prod()) if stretched else mean[1])

    def shortlists(self, anchors: Indices, length: int) -> list[Indices]:
        """For each anchor, itself and up to `length` patches of every other object, in order."""
        vectors, starts = self.patches.vectors, self.patches.starts
        excess = self._squared_distances(anchors, slice(None)) - self._radius**2
        # Patches out of range rank last, nearest first: an object with none in range needs one.
        distance = np.where(excess > 0, 2 + excess, -(vectors[anchors] @ vectors.T))
        columns = []
        for begin, end in pairwise(starts):
            count = min(length, end - begin)
            columns.append(begin + np.argpartition(distance[:, begin:end], count - 1)[:, :count])
        return [
            np.sort(np.append(row[self.owner[row] != self.owner[anchor]], anchor))
            for anchor, row in zip(anchors, np.hstack(columns), strict=True)
        ]

    def problem(self, anchor: int, items: Indices) -> Problem:
        """Equation (1) over some patches: the anchor is in, and each object is a mutex."""
        vectors, owner = self.patches.vectors[items], self.owner[items]
        linked = self._squared_distances(items, items) <= self._radius**2
        affinity = vectors @ vectors.T * (linked & (owner[:, None] != owner))
        mutexes = np.split(np.arange(len(items)), np.flatnonzero(np.diff(owner)) + 1)
        return Problem(affinity, include=np.flatnonzero(items == anchor), exactly_one=mutexes)

    def _squared_distances(self, rows: Indices, columns: Indices | slice) -> Floats:
        dx, dy = self._x[rows, None] - self._x[columns], self._y[rows, None] - self._y[columns]
        return np.asarray(dx * dx + dy * dy)


def find_parts(job: Training, patches: Patches) -> Parts:
    recipe, seed = job.recipe, int(job.random.integers(2**31))
    graph = PatchGraph(patches, stretched=not recipe.as_published)
    method = solver(job, len(patches.sizes))

    def match(anchors: Indices) -> list[tuple[Indices, float]]:
        found = []
        for anchor, items in zip(anchors, graph.shortlists(anchors, recipe.shortlist), strict=True):
            result = method(graph.problem(anchor, items), seed + int(anchor))
            found.append((items[result.selected], result.value))
        return found

    anchors = _anchors(job, patches)
    batches = np.array_split(anchors, -(-len(anchors) // _ANCHORS_AT_ONCE))
    found = [
        part for batch in job.workers.map("Matching patches", match, batches) for part in batch
    ]
    return Parts(np.array([members for members, _ in found]), np.array([w for _, w in found]))


def solver(job: Training, size: int) -> Callable[[Problem, int], Result]:
    """The recipe's way to solve a problem whose answer has about `size` items."""

    def particles(problem: Problem, seed: int) -> Result:
        gamma = GAMMA * paper_gamma(problem)
        return solve_step(problem, method=ParticleFilter(gamma=gamma), seed=seed)

    def tabu(problem: Problem, seed: int) -> Result:
        moves = _TABU_MOVES_PER_OBJECT * size + 100
        return solve_step(problem, iterations=moves, seed=seed, threads=1)

    return particles if job.recipe.as_published else tabu


def _anchors(job: Training, patches: Patches) -> Indices:
    """Patches of the first object, as in the paper, or of several spread over the data."""
    recipe, starts, objects = job.recipe, patches.starts, len(patches.sizes)
    references = job.sample(objects, recipe.references) if recipe.references > 1 else [0]
    anchors = []
    for k in references:
        places = patches.places[starts[k] : starts[k + 1]]
        on_grid = (np.round(places - places.min(axis=0)) % recipe.anchor_stride == 0).all(axis=1)
        anchors.append(starts[k] + np.flatnonzero(on_grid))
    return np.concatenate(anchors)

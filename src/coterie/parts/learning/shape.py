"""Rests and springs, from where the parts lay in the training objects."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2

from coterie.parts.arrays import Singles
from coterie.parts.learning.job import Job
from coterie.problem.arrays import Floats, Indices

_EXAMPLES_PER_LAYOUT = 5
_RESTARTS = 5


class Shape(NamedTuple):
    rests: Indices
    springs: Singles
    reach: Indices

    @classmethod
    def fit(cls, job: Job, offsets: Floats) -> tuple["Shape", Indices]:
        """From offsets of shape (objects, parts, 2). Also gives each object's layout."""
        recipe = job.recipe
        count = max(1, min(recipe.layouts, len(job.examples) // _EXAMPLES_PER_LAYOUT))
        layout = _clusters(offsets.reshape(len(offsets), -1), count, job.random)
        rests = np.round([offsets[layout == k].mean(axis=0) for k in range(layout.max() + 1)])
        variance = np.square(offsets - rests[layout]).mean(axis=0) + recipe.floor
        springs = (recipe.stiffness / (2 * variance)).astype(np.float32)
        reach = np.round(recipe.reach * np.sqrt(variance))
        return cls(rests.astype(np.int64), springs, reach.astype(np.int64)), layout

    def strain(self, offsets: Floats, layout: Indices | int) -> Floats:
        """What the springs cost each object."""
        return np.asarray((np.square(offsets - self.rests[layout]) * self.springs).sum(axis=(1, 2)))


def _clusters(points: Floats, count: int, random: np.random.Generator) -> Indices:
    with warnings.catch_warnings(action="ignore"):  # An empty cluster is dropped below.
        tries = [kmeans2(points, count, minit="points", rng=random) for _ in range(_RESTARTS)]
    _, labels = min(tries, key=lambda found: np.square(points - found[0][found[1]]).sum())
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)

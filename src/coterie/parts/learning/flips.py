"""Flip alignment: the solver keeps or mirrors each object, so that all face the same way."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from coterie._base.arrays import Indices, Singles
from coterie.parts import boxes
from coterie.parts.learning.patches import unit_rows
from coterie.parts.learning.training import Example, Training
from coterie.parts.learning.whitening import Whitener
from coterie.parts.photo import Frame
from coterie.problem import Problem
from coterie.search.solver import solve_step

_COARSENESS = (1.5, 2.5)
"""Cells are this much larger than the parts', so that differences of pose matter less."""


def align_flips(job: Training, examples: Sequence[Example], whitener: Whitener) -> Indices:
    """1 for each object to mirror. Most stay as they are."""
    look = partial(describe_with_mirror, job, whitener=whitener, coarseness=_COARSENESS)
    vectors = np.concatenate(job.workers.map("Aligning objects", look, examples))
    similarity = vectors @ vectors.T
    pairs = np.arange(len(vectors)).reshape(-1, 2)
    problem = Problem((similarity + similarity.T) / 2, exactly_one=pairs)
    sides = solve_step(problem, seed=int(job.random.integers(2**31)), threads=1).selected % 2
    return np.asarray(1 - sides if sides.mean() > 0.5 else sides)


def describe_with_mirror(
    job: Training, example: Example, whitener: Whitener, coarseness: Sequence[float]
) -> Singles:
    """Unit vectors for a whole object and its mirror image, stretched to the typical box."""
    photo, plain, mirrored = example.scene.photo(), [], []
    for factor in coarseness:
        counts = np.maximum(np.round(job.scales.size / factor), 2)
        frame = Frame.over(example.box, boxes.sizes(example.box) / counts)
        cells = np.indices((frame.columns, frame.rows)).transpose(1, 2, 0)
        features = job.features(photo, frame).features
        plain.append(features.patches(cells.reshape(-1, 2)))
        mirrored.append(job.descriptor.mirrored(features.patches(cells[::-1].reshape(-1, 2))))
    vectors = whitener(np.stack([np.concatenate(plain), np.concatenate(mirrored)]))
    return unit_rows(vectors.reshape(2, -1))

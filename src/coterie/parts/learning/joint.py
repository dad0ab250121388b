"""Training all filters as one SVM, whose examples are whole placements of the star.

Each round finds the star anew on the training objects, adds the worst false alarms as negatives,
and trains again.
"""

from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts.arrays import Singles
from coterie.parts.box_rule import BoxRule
from coterie.parts.kernels.springs import Shape
from coterie.parts.learning import placed, svm
from coterie.parts.learning.job import Job
from coterie.parts.learning.placed import Placed
from coterie.parts.learning.shape import fit_shape, strain
from coterie.parts.learning.sightings import Spotter
from coterie.parts.learning.whitening import Whitener
from coterie.parts.star import Star

_ROUNDS = 2
_COST = 0.01
"""Of one negative inside the margin."""
_COST_OF_POSITIVES = 4.0
"""Of all of them together."""
_BIAS = 2.0
_SIDE_PRIOR = 0.04
"""Score per unit of log odds between the two ways that the training objects face."""
_LEAST_ODDS = 0.05


def train_jointly(
    job: Job, whitener: Whitener, looks: Singles, offsets: Floats, box_rule: BoxRule
) -> tuple[Spotter, Floats]:
    """From the matched parts' whitened patches and offsets. Also gives the final offsets."""

    def spotter(weights: Singles, bias: float) -> Spotter:
        filters, shift = whitener.filters(weights.reshape(looks.shape[1:]))
        biases = np.full(1 + job.recipe.mirror, bias + shift)
        return Spotter(job, Star(filters, shape, biases), box_rule)

    shape = fit_shape(offsets, job.recipe.stiffness)
    positives, targets = placed.positives(spotter(*_discriminant(looks)), whitener)
    shape = fit_shape(positives.offsets, job.recipe.stiffness)
    box_rule = BoxRule.fit(positives.offsets, targets)
    current, negatives = spotter(*_discriminant(positives.looks)), positives.take(np.arange(0))
    for _ in range(_ROUNDS):
        positives, targets = placed.positives(current, whitener)
        negatives = Placed.join([negatives, *placed.negatives(current, whitener)])
        box_rule = BoxRule.fit(positives.offsets, targets)
        current = spotter(*_fit(positives, negatives, shape, job.random))
    share = np.bincount(positives.sides, minlength=2) / len(positives.sides)
    odds = (share * len(job.examples) + 1) / (share.max() * len(job.examples) + 1)
    prior = _SIDE_PRIOR * np.log(odds.clip(_LEAST_ODDS))[: 1 + job.recipe.mirror]
    star = replace(current.star, biases=current.star.biases + prior)
    return Spotter(job, star, box_rule), positives.offsets


def _discriminant(looks: Singles) -> tuple[Singles, float]:
    """After whitening, the objects' mean is their linear discriminant. They score about 1."""
    mean = looks.mean(axis=0)
    return mean * np.float32(2 / max(np.square(mean).sum(), 1e-12)), -1.0


def _fit(
    positives: Placed, negatives: Placed, shape: Shape, random: np.random.Generator
) -> tuple[Singles, float]:
    """The springs are fixed, so what they cost an example only moves its margin."""
    count, total = len(positives.looks), len(positives.looks) + len(negatives.looks)
    samples = np.full((total, positives.looks.shape[1] + 1), _BIAS, np.float32)
    samples[:count, :-1], samples[count:, :-1] = positives.looks, negatives.looks
    signs = np.where(np.arange(total) < count, 1.0, -1.0)
    costs = np.where(signs > 0, _COST_OF_POSITIVES / count, _COST)
    margins = 1 + signs * strain(shape, np.concatenate([positives.offsets, negatives.offsets]))
    weights, _ = svm.train(samples, signs, costs, margins, random)
    return weights[:-1], _BIAS * float(weights[-1])

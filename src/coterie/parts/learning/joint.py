"""Training all filters as one SVM, whose examples are whole placements of the star.

Each round finds the star anew on the training objects, adds the worst false alarms as negatives,
and trains again.
"""

from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie.parts.box_rule import BoxRule
from coterie.parts.kernels.springs import Deformation
from coterie.parts.learning import svm
from coterie.parts.learning.latent import LatentSearch
from coterie.parts.learning.samples import Samples, latent_positives, mine_negatives
from coterie.parts.learning.training import Training
from coterie.parts.learning.whitening import Whitener
from coterie.parts.star import Star, deformation_cost, fit_deformation

_ROUNDS = 2
_COST = 0.01
"""The SVM's cost for one negative inside the margin."""
_COST_OF_POSITIVES = 4.0
"""The cost for all positives together."""
_BIAS = 2.0
_SIDE_PRIOR = 0.04
"""Score per unit of log odds between the two ways that the training objects face."""
_LEAST_ODDS = 0.05


def train_jointly(
    job: Training, whitener: Whitener, vectors: Singles, offsets: Floats, box_rule: BoxRule
) -> tuple[LatentSearch, Floats]:
    """The trained star and its final offsets, from the matched parts' patches and offsets."""

    def search_with(weights: Singles, bias: float) -> LatentSearch:
        filters, shift = whitener.filters(weights.reshape(vectors.shape[1:]))
        biases = np.full(1 + job.recipe.mirror, bias + shift)
        return LatentSearch(job, Star(filters, deformation, biases), box_rule)

    deformation = fit_deformation(offsets, job.recipe.stiffness)
    positives, targets = latent_positives(search_with(*_discriminant(vectors)), whitener)
    deformation = fit_deformation(positives.offsets, job.recipe.stiffness)
    box_rule = BoxRule.fit(positives.offsets, targets)
    current = search_with(*_discriminant(positives.vectors))
    negatives = positives.take(np.arange(0))
    for _ in range(_ROUNDS if job.recipe.searching else 0):
        positives, targets = latent_positives(current, whitener)
        negatives = Samples.join([negatives, *mine_negatives(current, whitener)])
        box_rule = BoxRule.fit(positives.offsets, targets)
        current = search_with(*_fit(positives, negatives, deformation, job.random))
    share = np.bincount(positives.sides, minlength=2) / len(positives.sides)
    odds = (share * len(job.examples) + 1) / (share.max() * len(job.examples) + 1)
    prior = _SIDE_PRIOR * np.log(odds.clip(_LEAST_ODDS))[: 1 + job.recipe.mirror]
    star = replace(current.star, biases=current.star.biases + prior)
    return LatentSearch(job, star, box_rule), positives.offsets


def _discriminant(vectors: Singles) -> tuple[Singles, float]:
    """After whitening, the objects' mean is their linear discriminant. They score about 1."""
    mean = vectors.mean(axis=0)
    return mean * np.float32(2 / max(np.square(mean).sum(), 1e-12)), -1.0


def _fit(
    positives: Samples, negatives: Samples, deformation: Deformation, random: np.random.Generator
) -> tuple[Singles, float]:
    """The SVM's weights and bias. Springs are fixed, so their cost only shifts each margin."""
    count, total = len(positives.vectors), len(positives.vectors) + len(negatives.vectors)
    samples = np.full((total, positives.vectors.shape[1] + 1), _BIAS, np.float32)
    samples[:count, :-1], samples[count:, :-1] = positives.vectors, negatives.vectors
    signs = np.where(np.arange(total) < count, 1.0, -1.0)
    costs = np.where(signs > 0, _COST_OF_POSITIVES / count, _COST)
    offsets = np.concatenate([positives.offsets, negatives.offsets])
    margins = 1 + signs * deformation_cost(deformation, offsets)
    weights, _ = svm.train(samples, signs, costs, margins, random)
    return weights[:-1], _BIAS * float(weights[-1])

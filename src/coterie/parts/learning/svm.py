"""A linear SVM that is trained again as its examples change."""

import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie.parts.kernels.linear import descend

_TOLERANCE = 0.02
_MAX_PASSES = 200
_FULL_PASS_EVERY = 8


def train(
    samples: Singles, signs: Floats, costs: Floats, margins: Floats, random: np.random.Generator
) -> tuple[Singles, Floats]:
    """Minimise ``|w|**2 / 2 + sum(costs * max(0, margins - signs * (samples @ w)))``.

    Return w, and by how much each sample falls short of its margin. For a bias, give the samples
    a constant column.
    """
    norms = np.maximum(np.einsum("ij,ij->i", samples, samples), 1e-12).astype(float)
    weights = np.zeros(samples.shape[1], np.float32)
    duals, slack, everything = np.zeros(len(samples)), np.zeros(len(samples)), True
    for done in range(_MAX_PASSES):
        # Most passes skip the samples that lie well clear of the margin.
        order = random.permutation(np.flatnonzero(everything | (duals > 0) | (slack > -0.05)))
        worst = descend(samples, signs, costs, margins, norms, order, duals, weights, slack)
        if everything and worst < _TOLERANCE:
            break
        everything = worst < _TOLERANCE or done % _FULL_PASS_EVERY == 1
    return weights, margins - signs * (samples @ weights)

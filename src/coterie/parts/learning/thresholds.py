"""Fitting the competition on held-out photos: the stars' weights, and each class's threshold."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from coterie._base.arrays import Floats, Indices, Mask

USUAL_THRESHOLD, USUAL_STAR_WEIGHT = -1.0, 0.7
"""For classes with too few objects to hold any out."""
STAR_GAIN = 5.0
"""How much of the head's support a unit of a star's score is worth."""
_USUAL_SLOPE, _SLOPE_SPREAD = 1.5, 0.35
"""The prior of the logistic regression: the sum of its two slopes, and each one's deviation."""
_LEAST_WEIGHT = 0.15
_TRIED = np.linspace(-7, 2, 181)
_ALL_SPREAD, _CLASS_SPREAD = 0.8, 0.6
"""The prior deviation of all classes' threshold from the usual, and of one class's from that."""


def star_weight(support: Floats, star_scores: Floats, hits: Mask) -> float:
    """The stars' share of the score, by a logistic regression on both opinions of candidates."""
    inputs = np.column_stack([support, star_scores, np.ones(len(hits))])
    usual = _USUAL_SLOPE * np.array([1 - USUAL_STAR_WEIGHT, USUAL_STAR_WEIGHT, -USUAL_THRESHOLD])
    precision = np.array([_SLOPE_SPREAD**-2, _SLOPE_SPREAD**-2, 0.1])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, apart = inputs @ weights, weights - usual
        value = (np.logaddexp(0, odds) - hits * odds).sum() + precision @ apart**2 / 2
        return value, (expit(odds) - hits) @ inputs + precision * apart

    bounds = [(1e-3, None), (0, None), (None, None)]
    head, star, _ = minimize(loss, usual, jac=True, bounds=bounds).x
    weight = float(star / (head + star))
    return weight if weight >= _LEAST_WEIGHT else 0.0


def count_thresholds(labels: Indices, scores: Floats, hits: Mask, objects: Indices) -> Floats:
    """For each class, the threshold at which false alarms make up for missed `objects`."""

    def balanced(own: Mask, objects: int, usual: float, spread: float) -> float:
        right, wrong = (
            len(some) - np.searchsorted(np.sort(some), _TRIED)
            for some in (scores[own & hits], scores[own & ~hits])
        )
        # The larger of the two errors is least where they are equal. A mean of the thresholds that
        # are within its noise of that lies in the middle of any gap between the scores.
        errors = np.maximum(wrong, objects - right)
        cost = errors / np.sqrt(errors.min() / 4 + 0.25) + abs(_TRIED - usual) / spread
        return float(softmax(-cost) @ _TRIED)

    known = objects[labels] > 0
    pooled = balanced(known, objects.sum(), USUAL_THRESHOLD, _ALL_SPREAD)
    return np.array(
        [balanced(known & (labels == k), n, pooled, _CLASS_SPREAD) for k, n in enumerate(objects)]
    )

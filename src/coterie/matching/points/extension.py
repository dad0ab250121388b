"""From a few pairs to all that one translation, rigid motion or similarity explains."""

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.linear import assign
from coterie.matching.points import motions
from coterie.matching.points.scene import Match, Scene, squares

_ROUNDS = 40
_FIRST_REACHES = (1.5, 1.25)
"""A motion fitted to a few pairs misses the others by more than the tolerance."""

_SCORE_WEIGHT = 0.5
_ON_THE_LIMIT = 1e-9


def extend(scene: Scene, pairs: Indices) -> Match:
    """Refit and reassign in turn, until the pairs stay the same.

    A pair gains 1 - (residual / tolerance)^2, so a point is left out when its best partner is
    further than the tolerance. The best descriptor score adds half as much again.
    """
    for reach in (*_FIRST_REACHES, *[1.0] * _ROUNDS):
        matrix, shift = motions.fit(*scene.ends(pairs), scene.motion)
        places = scene.source @ matrix.T + shift
        near, misses = scene.near(places, reach)
        gains = 1 + _ON_THE_LIMIT - squares(misses) / reach**2
        gains *= 1 + _SCORE_WEIGHT * scene.candidates.rank(near)
        chosen = assign(near, gains)
        settled = reach == 1 and np.array_equal(near[chosen], pairs)
        pairs = near[chosen]
        if settled or not len(pairs):
            break
    return Match(pairs, places, float(gains[chosen].sum()), matrix)

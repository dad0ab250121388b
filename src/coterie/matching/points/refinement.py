"""Local refinement of a motion that has a matrix, and of the pairs that it fits."""

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.assignments import assign
from coterie.matching.points import motions
from coterie.matching.points.anchors import FREEDOM
from coterie.matching.points.sets import Alignment, PointSets, radius, squares

_ROUNDS = 40
_FIRST_REACHES = (1.5, 1.25)
"""A motion fitted to a few pairs misses the others by more than the tolerance."""

_SCORE_WEIGHT = 0.5
_ON_THE_LIMIT = 1e-9
_SLIDE_STEPS, _SLIDE_REACH = 30, 2.0


def extend(sets: PointSets, pairs: Indices) -> Alignment:
    """Iterative closest points, one to one: refit and reassign until the pairs stay the same.

    A pair gains 1 - (residual / tolerance)^2, so a point is left out when its best partner is
    further than the tolerance. The best descriptor score adds half as much again.
    """
    for reach in (*_FIRST_REACHES, *[1.0] * _ROUNDS):
        matrix = motions.transform(*sets.ends(pairs), sets.motion)
        places = motions.moved(matrix, sets.source)
        near, misses = sets.near(places, reach)
        gains = 1 + _ON_THE_LIMIT - squares(misses) / reach**2
        gains *= 1 + _SCORE_WEIGHT * sets.candidates.rank(near)
        chosen = assign(near, gains)
        settled = reach == 1 and np.array_equal(near[chosen], pairs)
        pairs = near[chosen]
        if settled or not len(pairs):
            break
    return Alignment(pairs, places, float(gains[chosen].sum()), matrix)


def slide(sets: PointSets, match: Alignment) -> Alignment:
    """Shift a match of a repeating pattern, a period at a time, while more points overlap.

    The neighbourhood of an anchor looks the same under all these shifts, so votes cannot choose.
    """
    middle = int(sets.source_tree.query(np.zeros(sets.dimension))[1])
    # It starts where the centres of the two sets coincide.
    place = match.places[middle] - match.places.mean(axis=0)
    best, most = match.pairs, len(match.pairs)
    for _ in range(_SLIDE_STEPS):
        before, count = most, min(3**sets.dimension, len(sets.target))
        for partner in sets.target[sets.target_tree.query(place, range(1, count + 1))[1]]:
            pairs = sets.near(match.places + (partner - match.places[middle]), _SLIDE_REACH)[0]
            if len(pairs) > most:
                best, most, place = pairs, len(pairs), partner
        if most == before:
            break
    return max(match, extend(sets, best), key=lambda option: option.value)


def unturned(sets: PointSets, match: Alignment) -> Alignment:
    """The best match nearby that has the scale of this one, but no rotation."""
    start, end = sets.ends(match.pairs)
    scales = FREEDOM[sets.motion].scales and radius(start) > 0
    places = sets.source * (radius(end) / radius(start) if scales else 1.0)
    return slide(sets, Alignment(match.pairs[:1], places, -np.inf, None))

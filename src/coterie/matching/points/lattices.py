"""Grids and other repeating patterns, which match themselves under many shifts."""

import numpy as np

from coterie.matching.points.anchors import FREEDOM
from coterie.matching.points.extension import extend
from coterie.matching.points.scene import Match, Scene, radius

_STEPS = 30
_REACH = 2.0


def slide(scene: Scene, match: Match) -> Match:
    """Shift a match, a period at a time, for as long as more points overlap.

    The neighbourhood of an anchor looks the same under all these shifts, so votes cannot choose.
    """
    middle = int(scene.source_tree.query(np.zeros(scene.dimension))[1])
    # It starts where the centres of the two sets coincide.
    place = match.places[middle] - match.places.mean(axis=0)
    best, most = match.pairs, len(match.pairs)
    for _ in range(_STEPS):
        before, count = most, min(3**scene.dimension, len(scene.target))
        for partner in scene.target[scene.target_tree.query(place, range(1, count + 1))[1]]:
            pairs = scene.near(match.places + (partner - match.places[middle]), _REACH)[0]
            if len(pairs) > most:
                best, most, place = pairs, len(pairs), partner
        if most == before:
            break
    return max(match, extend(scene, best), key=lambda option: option.value)


def unturned(scene: Scene, match: Match) -> Match:
    """The best match nearby that has the scale of this one, but no rotation."""
    start, end = scene.ends(match.pairs)
    scales = FREEDOM[scene.motion].scales and radius(start) > 0
    places = scene.source * (radius(end) / radius(start) if scales else 1.0)
    return slide(scene, Match(match.pairs[:1], places, -np.inf, None))

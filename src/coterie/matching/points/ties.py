"""Whether two explanations of a scene are different, and whether the data can tell them apart."""

import math

import numpy as np

from coterie.matching.points.density import log_ball
from coterie.matching.points.found import NEAR_MISS, Found

_APART, _SHARE_APART = 2.0, 0.25
"""Motions differ if one misses this share of the other's pairs by so many tolerances."""

_LEAST_SHARE = 0.8
_DEVIATIONS = 2.5

_SLIGHT = 0.2
"""A pattern is as good as symmetric if its flaws cost a pair this little of its gain of 1."""

_P_FACTOR = 30
"""Near the threshold of significance, equals can fall on either side by this factor."""

_ROUNDING = 1e-6


def differ(found: Found, other: Found) -> bool:
    """Exchanged twins, or a roll about a line of points, do not make another match."""
    misses = found.scene.residuals(found.match.pairs, other.match.places)
    return bool(np.mean(misses > _APART) >= _SHARE_APART)


def large_enough(other: Found, best: Found) -> bool:
    return len(other.match.pairs) >= _LEAST_SHARE * len(best.match.pairs)


def as_good(other: Found, best: Found) -> bool:
    """Whether luck, noise and slight flaws explain all that `best` has over `other`."""
    return (
        other.pins >= best.pins
        and len(best.loose_pairs) - len(other.loose_pairs) <= _DEVIATIONS * _luck(other, best)
        and _fits_as_well(other, best, _SLIGHT)
        and (other.significant or other.log_p_value <= best.log_p_value + math.log(_P_FACTOR))
    )


def no_worse(other: Found, best: Found) -> bool:
    """Whether nothing but noise speaks against an explanation that is `as_good`."""
    return (
        len(other.loose_pairs) >= len(best.loose_pairs)
        and _fits_as_well(other, best, _ROUNDING)
        and other.significant >= best.significant
    )


def _luck(other: Found, best: Found) -> float:
    """The standard deviation of the difference in pairs. It is near 0 for a clean pattern."""
    scene, ours, theirs = best.scene, other.loose_pairs, best.loose_pairs
    # Where points are missing at random, each match has some that the other lacks.
    own = min(int(np.isin(ours[:, k], theirs[:, k], invert=True).sum()) for k in (0, 1))
    # And outliers land on each other now and then.
    free = (1 - len(theirs) / len(scene.source)) * (1 - len(theirs) / len(scene.target))
    density = best.chance.density.logs(theirs[:, 1], scene.dimension).mean()
    landing = math.exp(density + log_ball(scene.dimension)) * NEAR_MISS**scene.dimension
    return math.sqrt(2 * own + free * len(scene.candidates) * landing)


def _fits_as_well(other: Found, best: Found, allowance: float) -> bool:
    """Whether noise explains any shortfall in value, which covers residuals and scores."""
    matches = best.match, other.match
    if best.match.matrix is None:
        # These values are log likelihoods, to which each coordinate adds a variance of a half.
        deviation = math.sqrt(len(best.match.pairs) * best.scene.dimension)
        return best.match.value - other.match.value <= _DEVIATIONS * deviation
    first, second = (match.value / len(match.pairs) for match in matches)
    squares = [best.scene.residuals(match.pairs, match.places) ** 2 for match in matches]
    deviation = math.sqrt(sum(own.var() / len(own) for own in squares))
    return first - second <= allowance + _DEVIATIONS * deviation

"""Hypotheses about the motion: keeping the best, and telling whether a second is as good."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.assignments import assign
from coterie.matching.points.density import log_ball
from coterie.matching.points.sets import Alignment, PointSets, squares
from coterie.matching.points.significance import NullModel
from coterie.matching.results import SIGNIFICANCE

_NEAR_MISS = 1.5
"""Noise pushes a few true pairs past the tolerance, but hardly any past this many tolerances."""

_APART, _SHARE_APART = 2.0, 0.25
"""Motions differ if one misses this share of the other's pairs by so many tolerances."""

_LEAST_SHARE = 0.8
_DEVIATIONS = 2.5

_SLIGHT = 0.2
"""A pattern counts as symmetric if the second motion lowers a pair's gain of 1 by this at most."""

_SLID = 0.4
"""Warps whose turns have closer cosines differ by a slide, and their values do tell them apart."""

_P_FACTOR = 30
"""Near the threshold of significance, equals can fall on either side by this factor."""

_ROUNDING = 1e-6
_KEPT = 6


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """An alignment, with the measures by which it is ranked."""

    match: Alignment
    sets: PointSets
    null: NullModel
    test: Callable[[Alignment], float]
    """Gives the logarithm of a p-value, which is too slow to compute for every match."""

    @cached_property
    def log_p_value(self) -> float:
        return self.test(self.match)

    @property
    def significant(self) -> bool:
        return self.log_p_value <= math.log(SIGNIFICANCE)

    @property
    def informative(self) -> bool:
        """Whether it is significant, or pairs all the points of two sets too small for that.

        Only then is a second match worth reporting: a chance match always has equals.
        """
        sizes = len(self.sets.source), len(self.sets.target)
        return self.significant or len(self.match.pairs) == max(sizes)

    @cached_property
    def pins(self) -> int:
        """How many pinned pairs the motion fits."""
        return int(self.sets.candidates.is_pinned(self.match.pairs).sum())

    @property
    def merit(self) -> tuple[int, float]:
        return self.pins, self.match.value

    def beats(self, other: Hypothesis, margin: float) -> bool:
        """Significance counts first, then the pins, and then the value."""
        higher = self.merit > (other.pins, other.match.value + margin)
        return (higher and self.significant) if other.significant else (higher or self.significant)

    @cached_property
    def turn(self) -> tuple[bool, float]:
        """Orders motions by mirroring and then by angle, coarsely enough to ignore noise."""
        start, end = (ends - ends.mean(axis=0) for ends in self.sets.ends(self.match.pairs))
        lengths = float(np.linalg.norm(start) * np.linalg.norm(end))
        return self.sets.mirrored, -round(float(np.vdot(start, end)) / (lengths or 1.0), 2)

    @cached_property
    def loose_pairs(self) -> Indices:
        """The pairs that the motion would have at a tolerance of `_NEAR_MISS`."""
        near, misses = self.sets.near(self.match.places, _NEAR_MISS)
        return near[assign(near, 10 - squares(misses))]


class BestHypotheses:
    """The best hypothesis so far, and a few runners-up with different motions."""

    def __init__(self) -> None:
        self.best: Hypothesis | None = None
        self.others: list[Hypothesis] = []
        """The runners-up, best first."""

    def offer(self, found: Hypothesis, margin: float = 0.0) -> None:
        """A hypothesis's value must exceed the best's by `margin` to take the lead."""
        if (best := self.best) is None or found.beats(best, margin):
            others = [*self.others, best] if best else []
            self.best = best = found
            others = [other for other in others if _rivals(other, best)]
        elif _rivals(found, best):
            same = [other for other in self.others if not _differ(other, found)]
            if any(other.merit >= found.merit for other in same):
                return
            others = [*(other for other in self.others if other not in same), found]
        else:
            return
        others.sort(key=lambda other: other.merit, reverse=True)
        # A tie goes to the smallest turn, so that one must not drop out.
        upright = min(others, key=lambda other: other.turn, default=None)
        self.others = [other for k, other in enumerate(others) if k < _KEPT or other is upright]

    def outcome(self) -> tuple[Hypothesis, Hypothesis | None]:
        """The best hypothesis, and one with another motion that the data cannot tell from it."""
        assert self.best is not None
        best, everyone = self.best, [self.best, *self.others]
        if not best.informative:
            return best, None
        # In a large pattern, noise in the values can hide one point that breaks the symmetry.
        for other in self.others:
            if _as_good(other, best) and not _as_good(best, other):
                best = other
        equals = [other for other in everyone if other is best or _as_good(other, best)]
        tied = [best, *(other for other in equals if other is not best and _no_worse(other, best))]
        best = min(tied, key=lambda other: other.turn)
        return best, next((other for other in equals if other is not best), None)


def _rivals(found: Hypothesis, best: Hypothesis) -> bool:
    large = len(found.match.pairs) >= _LEAST_SHARE * len(best.match.pairs)
    return large and _differ(best, found)


def _differ(found: Hypothesis, other: Hypothesis) -> bool:
    """Whether the motions differ. Swapping coincident points, or rolling about a line, does not."""
    misses = found.sets.residuals(found.match.pairs, other.match.places)
    return bool(np.mean(misses > _APART) >= _SHARE_APART)


def _as_good(other: Hypothesis, best: Hypothesis) -> bool:
    """Whether chance, noise or a slight asymmetry explains the lead of `best` over `other`."""
    return (
        other.pins >= best.pins
        and len(best.loose_pairs) - len(other.loose_pairs)
        <= _DEVIATIONS * _count_deviation(other, best)
        and _fits_as_well(other, best, _SLIGHT)
        and (other.significant or other.log_p_value <= best.log_p_value + math.log(_P_FACTOR))
    )


def _no_worse(other: Hypothesis, best: Hypothesis) -> bool:
    """The stricter test, for a tie: `other` has as many pairs, and fits as well up to noise."""
    if best.match.matrix is None and abs(other.turn[1] - best.turn[1]) < _SLID:
        return other.turn[0] != best.turn[0] and _fits_as_well(other, best, _ROUNDING)
    return (
        len(other.loose_pairs) >= len(best.loose_pairs)
        and _fits_as_well(other, best, _ROUNDING)
        and other.significant >= best.significant
    )


def _count_deviation(other: Hypothesis, best: Hypothesis) -> float:
    """The standard deviation of the difference in pairs. It is near 0 for a clean pattern."""
    sets, ours, theirs = best.sets, other.loose_pairs, best.loose_pairs
    # Where points are missing at random, each match has some that the other lacks.
    own = min(int(np.isin(ours[:, k], theirs[:, k], invert=True).sum()) for k in (0, 1))
    # And outliers land on each other now and then.
    free = (1 - len(theirs) / len(sets.source)) * (1 - len(theirs) / len(sets.target))
    density = best.null.density.logs(theirs[:, 1], sets.dimension).mean()
    landing = math.exp(density + log_ball(sets.dimension)) * _NEAR_MISS**sets.dimension
    return math.sqrt(2 * own + free * len(sets.candidates) * landing)


def _fits_as_well(other: Hypothesis, best: Hypothesis, allowance: float) -> bool:
    """Whether noise explains any shortfall in value, which covers residuals and scores."""
    matches = best.match, other.match
    if best.match.matrix is None:
        # These values are log likelihoods, to which each coordinate adds a variance of a half.
        deviation = math.sqrt(len(best.match.pairs) * best.sets.dimension)
        return best.match.value - other.match.value <= _DEVIATIONS * deviation
    first, second = (match.value / len(match.pairs) for match in matches)
    squares = [best.sets.residuals(match.pairs, match.places) ** 2 for match in matches]
    deviation = math.sqrt(sum(own.var() / len(own) for own in squares))
    return first - second <= allowance + _DEVIATIONS * deviation

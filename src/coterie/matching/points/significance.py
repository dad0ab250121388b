"""The null model: partners fall independently of the source, as densely as the target's points.

Every p-value here bounds the expected number of matches, under that model, that are as good as
the one found.

For k pairs there are at most N(k) = C(n, k) C(m, k) k! matches, or C(K, k) among K candidates. With
f the density around the matched points, a motion with a matrix has p = (k + 1) N(k) f^(k-1) V B. V
is the volume of the source's poses, and B that of a ball whose squared radius is the sum of squared
residuals, in the dimensions that the motion cannot absorb. The k closest pairs are used, for the
best of up to 12 values of k, and k + 1 approximates the price of that choice. A deformable motion
has p = (k + 1) N(k) f^(k-1) / L, where L is the marginal likelihood of the partners under the
Gaussian process.

With few candidates a point, p is twice the smaller of that and a second bound: the Poisson chance
that as many candidates fit once their targets are shuffled, times the number of poses that they can
fix. Allowing mirror images doubles p, and a target on a smooth surface multiplies it by ten.
"""

import copy
import math
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from coterie._base.arrays import Floats, Indices, distinct
from coterie.matching.points import motions
from coterie.matching.points.density import Density, log_ball
from coterie.matching.points.sets import Alignment, PointSets, radius

CERTAIN = math.log(1e-6)
"""A log p-value so small that no further test or search is needed."""

_ROTATIONS = {1: 2.0, 2: 2 * math.pi, 3: 8 * math.pi**2 * (2 / 3) ** 1.5}
"""The volume that all rotations sweep out of points whose squared radii sum to 1, at most."""

_SLIDING = math.log(10)
"""A surface that slides within itself, as a sphere does, has no rim to make the bound loose."""

_SIZES_TRIED = 12
_SHUFFLED = 50_000
_RIVALS = 12


def log_poisson_tail(hits: int, expected: float) -> float:
    """A bound on the log chance of so many or more: the first term, as a geometric series."""
    if hits <= expected:
        return 0.0
    expected = max(expected, 1e-300)
    tail = hits * math.log(expected) - expected - math.lgamma(hits + 1)
    return tail - math.log1p(-expected / (hits + 1))


class NullModel:
    def __init__(self, sets: PointSets) -> None:
        self._sets, self.density = sets, Density(sets)

    def of(self, sets: PointSets) -> "NullModel":
        """For the same target and candidates under another motion, or with the source mirrored."""
        other = copy.copy(self)
        other._sets = sets
        return other

    def log_p_value(self, match: Alignment, finest: float = 0.0) -> float:
        """For a motion that has a matrix. No residual counts as less than `finest`."""
        by_fit = self.by_residuals(match, finest)[0]
        if self._sets.few_candidates is None:
            return by_fit
        by_count = self._by_count(match) if by_fit > CERTAIN else 0.0
        return min(min(by_fit, by_count) + math.log(2), 0.0)

    def of_features(self, pairs: Indices) -> Floats:
        """The log odds that each pair's features give its partner against those around it.

        Features often vary smoothly, so agreement with a whole neighbourhood shows nothing.
        """
        sets = self._sets
        if (features := sets.candidates.features) is None:
            return np.zeros(len(pairs))
        count = min(_RIVALS, len(sets.target))
        around = sets.target_tree.query(sets.target[pairs[:, 1]], range(1, count + 1))[1]
        around[:, 0] = pairs[:, 1]
        odds = features.evidence(np.column_stack([pairs[:, 0].repeat(count), around.ravel()]))
        odds = odds.reshape(-1, count)
        return np.asarray(odds[:, 0] - np.logaddexp.reduce(odds, axis=1) + math.log(count))

    def log_tests(self, count: int) -> float:
        """The log of the number of tests: matchings of this size, times a factor for the size."""
        return self._sets.candidates.log_matchings(count) + math.log(count + 1)

    def independent(self, pairs: Indices) -> Indices:
        """The pairs without those that repeat an earlier one, to within the tolerance."""
        both = np.hstack(self._sets.ends(pairs))
        nearest = KDTree(both).query(both, 12, distance_upper_bound=math.sqrt(2))[1]
        rows, kept = np.arange(len(pairs)), np.zeros(len(pairs) + 1, bool)
        waiting = np.append(np.ones(len(pairs), bool), False)
        while len(rows):
            earlier = (waiting[nearest[rows]] & (nearest[rows] < rows[:, None])).any(axis=1)
            kept[rows[~earlier]] = True
            waiting[rows] = earlier & ~kept[nearest[rows]].any(axis=1)
            rows = rows[waiting[rows]]
        return pairs[kept[:-1]]

    def by_residuals(self, match: Alignment, finest: float = 0.0) -> tuple[float, int]:
        """The log chance that random partners fit some pose of the source as closely.

        Also how many of the closest pairs make that chance least.
        """
        sets, size = self._sets, self.density.dimension
        freedom = motions.freedom(sets.motion, size)
        order = np.argsort(sets.residuals(match.pairs, match.places))
        pairs = self.independent(match.pairs[order])
        residuals = sets.residuals(pairs, match.places).clip(max(self.density.finest, finest))
        errors, densities = np.cumsum(residuals**2), np.cumsum(self.density.logs(pairs[:, 1], size))
        features = np.cumsum(self.of_features(pairs))
        least, extent = 2 + freedom // size, max(radius(sets.target), 1.0)
        counts, best = np.linspace(len(pairs), least, _SIZES_TRIED), (0.0, len(pairs))
        for count in distinct(counts.astype(np.int64)).tolist() if len(pairs) >= least else []:
            normal = (count - 1) * size - freedom
            poses = size / 2 * math.log(count) + freedom * math.log(extent * math.sqrt(count))
            poses += 0.0 if sets.motion == "translation" else math.log(_ROTATIONS[size])
            poses += _SLIDING * self.density.on_surface
            tube = log_ball(normal) + normal / 2 * math.log(errors[count - 1])
            density = densities[count - 1] * (count - 1) / count - features[count - 1]
            best = min(best, (self.log_tests(count) + poses + tube + density, count))
        return best

    def _by_count(self, match: Alignment) -> float:
        """The log chance that as many candidates fit some pose once their targets are shuffled.

        This is the sharper test for dense scans, where a hit by chance is common but most of
        the source lands on no target at all.
        """
        sets, (pairs, targets) = self._sets, self._sample
        fixing = 1 + math.ceil(motions.freedom(sets.motion, sets.dimension) / sets.dimension)
        fixing = max(fixing, sets.dimension * (sets.motion != "translation"))
        hits = int((sets.residuals(pairs, match.places) <= 1).sum()) - fixing
        within = targets.query_ball_point(match.places[pairs[:, 0]], 1.0, return_length=True)
        expected = within.sum() / len(pairs)
        if hits <= expected:
            return 0.0
        return fixing * math.log(len(sets.candidates)) + log_poisson_tail(hits, expected)

    @cached_property
    def _sample(self) -> tuple[Indices, KDTree]:
        listed = np.asarray(self._sets.few_candidates)
        pairs = self.independent(np.random.default_rng(0).permutation(listed)[:_SHUFFLED])
        return pairs, KDTree(self._sets.target[pairs[:, 1]])

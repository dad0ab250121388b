"""Growing a match from a few pairs, by fitting a warp and reassigning in turn."""

import math

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.assignments import assign
from coterie.matching.points.sets import Alignment, PointSets, squares
from coterie.matching.points.significance import NullModel
from coterie.matching.points.warp import Warp, WarpFitter

_ROUNDS, _PATIENCE = 60, 3
_RESTARTS, _AROUND = 4, 12
_GATE = 4.0
"""A partner may miss its forecast by this many standard deviations, or by the tolerance."""

_GROWTH_RATE, _SURE_ODDS = 1.2, 4.0
"""A round multiplies the pairs by at most this, unless more have at least these log odds."""


class WarpGrowth:
    def __init__(self, sets: PointSets, null: NullModel) -> None:
        self._sets, self._null, self._warps = sets, null, WarpFitter(sets)
        self._densities = null.density.logs(np.arange(len(sets.target)), sets.dimension)
        self._seen: set[bytes] = set()

    def grow(self, pairs: Indices) -> Alignment | None:
        """The match that these pairs lead to, or None if an earlier call reached them too."""
        if (best := self._iterate(pairs)) is None:
            return None
        # A few wrong pairs at the rim can hold the warp away from a whole region.
        for _ in range(_RESTARTS if best.value > 0 else 0):
            again = self._iterate(self._core(best.pairs))
            if again is None or again.value <= best.value + 1:
                break
            best = again
        return self._trimmed(best)

    def fitted(self, pairs: Indices) -> Alignment:
        """The match of just these pairs, or of those that their warp fits."""
        pairs = self._with_pins(pairs)
        return self._trimmed(self._valued(pairs, self._warps.fit(pairs)))

    def log_p_value(self, match: Alignment) -> float:
        """The null model's likelihood over the warp's: a p-value, by Markov's inequality."""
        pairs, density = self._null.independent(match.pairs), self._null.density
        typical = density.logs(pairs[:, 1], density.dimension).mean()
        # Across a curve or a surface, chance is as exact as the least jitter.
        typical += 0.5 * (self._sets.dimension - density.dimension)
        by_chance = self._null.log_tests(len(pairs)) + typical * (len(pairs) - 1)
        by_chance -= self._null.of_features(pairs).sum()
        return min(float(by_chance) - self._warps.fit(pairs).log_likelihood, 0.0)

    def _iterate(self, pairs: Indices) -> Alignment | None:
        """Refit and reassign in turn, and keep the most significant stage."""
        best, idle = None, 0
        for _ in range(_ROUNDS):
            pairs = self._with_pins(pairs)
            if not len(pairs) or idle == _PATIENCE or (key := pairs.tobytes()) in self._seen:
                break
            self._seen.add(key)
            match, idle = self._valued(pairs, warp := self._warps.fit(pairs)), idle + 1
            if best is None or match.value > best.value:
                best, idle = match, 0
            pairs = self._reassign(warp, len(pairs))
        return best

    def _valued(self, pairs: Indices, warp: Warp) -> Alignment:
        value = warp.log_likelihood - self._null.log_tests(len(pairs))
        value -= self._densities[pairs[:, 1]].mean() * (len(pairs) - 1)
        value += self._sets.candidates.evidence(pairs).sum()
        return Alignment(pairs, warp.places, value, None, warp.field)

    def _trimmed(self, match: Alignment) -> Alignment:
        fits = self._sets.residuals(match.pairs, match.places) <= 1
        return match._replace(pairs=match.pairs[fits])

    def _core(self, pairs: Indices) -> Indices:
        """The pairs without those that have fewest matched points around them."""
        source = self._sets.source
        around = self._sets.source_tree.query(source[pairs[:, 0]], min(_AROUND, len(source)))[1]
        support = np.isin(around, pairs[:, 0]).reshape(len(pairs), -1).sum(axis=1)
        return pairs[np.argsort(support, kind="stable")[len(pairs) // 4 :]]

    def _reassign(self, warp: Warp, count: int) -> Indices:
        """Pairs that are likelier under the warp than as two points without partners."""
        sets, candidates = self._sets, self._sets.candidates
        variances = np.maximum(warp.variances, _GATE**-2)
        pairs, misses = sets.near(warp.forecasts, _GATE * np.sqrt(variances.max(axis=1)))
        variances = variances[pairs[:, 0]]
        errors = squares(misses @ warp.axes / np.sqrt(variances))
        gains = -(errors + np.log(2 * math.pi * variances).sum(axis=1)) / 2
        # The odds against one more pair. While the match is small, it is expected to grow.
        most = min(len(sets.source), len(sets.target), len(candidates))
        size = max(count, most // 2, 1)
        odds = candidates.log_matchings(size) - candidates.log_matchings(size - 1)
        gains += candidates.evidence(pairs) - odds - self._densities[pairs[:, 1]]
        chosen = assign(pairs, np.where(errors <= _GATE**2, gains, 0.0))
        # Far from the pairs, any point finds a partner and bends the warp to it. So the match
        # grows by steps, surest first.
        room = max(int(_GROWTH_RATE * count) + 3, int((gains[chosen] > _SURE_ODDS).sum()))
        return pairs[chosen[np.argsort(-gains[chosen])[:room]]]

    def _with_pins(self, pairs: Indices) -> Indices:
        candidates = self._sets.candidates
        pairs = np.vstack([pairs[~candidates.is_pinned(pairs)], candidates.pinned])
        return pairs[np.argsort(pairs[:, 0])]

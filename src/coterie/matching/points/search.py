"""The search for the motion: which guesses are refined, and when to stop."""

import heapq
from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.points.anchors import Guess, Sweep, sweep_widths
from coterie.matching.points.growth import WarpGrowth
from coterie.matching.points.hypotheses import BestHypotheses, Hypothesis
from coterie.matching.points.refinement import extend, slide, unturned
from coterie.matching.points.sets import Alignment, PointSets
from coterie.matching.points.shortlist import consistent_pairs
from coterie.matching.points.significance import CERTAIN, NullModel

_FIRST_BATCH, _LONGEST_BATCH = 4, 256
_LEADERS, _DEFORMABLE_LEADERS = 6, 12
"""After each batch of source points, a guess is followed up if it is among the best so many."""

_CONTENDER = 0.6
"""Once a match is significant, a guess also needs this share of the most votes."""

_TRIALS = 8
"""The search may stop once it has, in expectation, tried this many points of the best match."""

_SATURATED_PAIRS, _SATURATED_SHARE = 50, 0.8
"""If chance pairs so many points, and this share of a set, the tolerance is too wide to go on."""


class PointSearch:
    def __init__(self, sets: PointSets, seed: int) -> None:
        self._sets, self._seed, self._random = sets, seed, np.random.default_rng(seed)
        self._null = NullModel(sets)
        self._growth = WarpGrowth(sets, self._null) if sets.motion == "deformable" else None
        self._leaders = _DEFORMABLE_LEADERS if self._growth else _LEADERS
        self._hypotheses = BestHypotheses()
        self._repetitive = False

    def run(self) -> list[Hypothesis]:
        """The best hypothesis found, and then the runners-up."""
        sets, points = self._sets, self._anchor_order()
        for width in sweep_widths(sets):
            sweep = Sweep(sets, width, self._random)
            for point, partner in sets.candidates.pinned[:_TRIALS].tolist():
                self._follow(next(sweep.guesses(point, np.array([partner]), 1, thorough=True)))
            for tried in self._batches(sweep, points):
                needed = _TRIALS * len(points) * (4 if self._repetitive else 1)
                if (certain := self._certain) and tried * len(certain.pairs) >= needed:
                    break
                if self._saturated:
                    break
            if self._certain or self._saturated:
                break
            points = self._anchor_order()
        if self._best and not sets.mirrored and self._hypotheses.outcome()[1]:
            self._try_unturned(self._best.match)
        return [self._best or self._lone_pair(int(points[0])), *self._hypotheses.others]

    def _try_unturned(self, match: Alignment) -> None:
        """Try the motion without rotation: it wins ties, and the guesses may have missed it."""
        upright = unturned(self._sets, match)
        grown = self._growth.grow(upright.pairs) if self._growth else upright
        if grown is not None and len(grown.pairs):
            self._offer(grown)

    def _lone_pair(self, point: int) -> Hypothesis:
        """The fallback where nothing was found: one pair, aligned by a shift."""
        sets, pinned = self._sets, self._sets.candidates.pinned[:1]
        pair = pinned if len(pinned) else np.array([[point, sets.candidates.of(point)[0]]])
        start, end = sets.ends(pair)
        matrix = None if self._growth else np.eye(sets.dimension)
        match = Alignment(pair, sets.source - start + end, 0.0, matrix)
        return Hypothesis(match, sets, self._null, lambda _: 0.0)

    @property
    def _best(self) -> Hypothesis | None:
        return self._hypotheses.best

    @property
    def _certain(self) -> Alignment | None:
        """The best alignment, if its p-value is small enough to end the search."""
        return self._best.match if self._best and self._best.log_p_value <= CERTAIN else None

    @property
    def _saturated(self) -> bool:
        best, most = self._best, min(len(self._sets.source), len(self._sets.target))
        if best is None or best.significant:
            return False
        return len(best.match.pairs) >= max(_SATURATED_PAIRS, _SATURATED_SHARE * most)

    def _anchor_order(self) -> Indices:
        """The source points that may have a partner: at random, but good scores sooner."""
        candidates, count = self._sets.candidates, len(self._sets.source)
        priority = np.zeros(count)
        if candidates.listed is not None:
            priority[:] = -np.inf
            np.maximum.at(priority, candidates.listed[:, 0], candidates.ranks)
        else:
            barred = np.bincount(candidates.keys >> 32, minlength=count)
            priority[barred == len(self._sets.target)] = -np.inf
        order = np.argsort(self._random.random(count) / 2 - priority)
        return order[np.isfinite(priority[order])]

    def _batches(self, sweep: Sweep, points: Indices) -> Iterator[int]:
        """Vote on ever larger batches of points. Yields how many points have been tried."""
        leaders: list[Guess] = []
        fresh: list[Guess] = []
        due = _FIRST_BATCH
        for tried, point in enumerate(points.tolist(), 1):
            fresh += sweep.guesses(point, self._sets.candidates.of(point), self._leaders)
            if tried < min(due, len(points)) and not sweep.spent:
                continue
            old = {guess.anchor for guess in leaders}
            if self._repetitive:
                leaders, fresh = [], _best_of_each_point(fresh)
            leaders = heapq.nlargest(self._leaders, leaders + fresh, key=lambda guess: guess.votes)
            for guess in leaders:
                if guess.anchor not in old and self._may_improve(guess, leaders[0]):
                    self._follow(guess)
            yield tried
            if sweep.spent:
                return
            fresh, due = [], due + min(due, _LONGEST_BATCH)

    def _may_improve(self, guess: Guess, leader: Guess) -> bool:
        best = self._best
        if best is None or not best.significant:
            return True
        if self._growth:
            # Local votes say little about how far a warp will grow.
            return not (self._certain and _leads_to(guess, best.match))
        return guess.votes >= _CONTENDER * leader.votes and not _leads_to(guess, best.match)

    def _follow(self, guess: Guess) -> None:
        sets, certain = self._sets, self._certain
        if not sets.candidates.spares_pins(np.array([guess.anchor]))[0]:
            return
        pairs = consistent_pairs(sets, guess, self._seed)
        match = self._growth.grow(pairs) if self._growth else extend(sets, pairs)
        if match is None or not len(match.pairs):
            return
        if certain and sets.few_candidates is None and _rivals(match, certain):
            self._repetitive = True
            self._offer(slide(sets, match))
        self._offer(match)

    def _offer(self, match: Alignment) -> None:
        test = (self._growth or self._null).log_p_value
        self._hypotheses.offer(Hypothesis(match, self._sets, self._null, test))


def _best_of_each_point(guesses: list[Guess]) -> list[Guess]:
    return list({guess.anchor[0]: guess for guess in reversed(guesses)}.values())


def _leads_to(guess: Guess, match: Alignment) -> bool:
    """Whether a match already has this anchor, and about this rotation and scale."""
    if not (match.pairs == guess.anchor).all(axis=1).any():
        return False
    if match.matrix is None:
        return True
    return bool(np.linalg.norm(guess.matrix - match.matrix) < 0.2 * np.linalg.norm(match.matrix))


def _rivals(match: Alignment, other: Alignment) -> bool:
    """Whether two quite different motions each explain much, as in a repeating pattern."""
    if match.matrix is None or 4 * len(match.pairs) < len(other.pairs) or len(match.pairs) < 12:
        return False
    return bool(np.median(np.linalg.norm(match.places - other.places, axis=1)) > 4)

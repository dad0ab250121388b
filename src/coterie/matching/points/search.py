"""The search for the motion: which guesses are refined, and when to stop."""

import heapq
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Floats, Indices
from coterie.matching.points import motions
from coterie.matching.points.anchors import FREEDOM, PATCH, Guess, Sweep, sweep_widths
from coterie.matching.points.drift import Drift
from coterie.matching.points.growth import WarpGrowth
from coterie.matching.points.hypotheses import BestHypotheses, Hypothesis
from coterie.matching.points.outline import outline_order, slides
from coterie.matching.points.refinement import extend, slide, unturned
from coterie.matching.points.sets import Alignment, PointSets, squares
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

_VOTING_SHARE = 0.4
"""Of a deformable search's time. The rest is for moving the sets onto each other as wholes."""

_STRETCHED_EFFORT = 0.15
_FEW_TO_DRIFT, _RESTARTS, _SAME_SHARE = 400, 8, 0.8
_HOLES, _SLIDES = (0.25, 0.5, 0.75), 3


class PointSearch:
    """`effort` scales the work of a sweep. `deadline` is a reading of the clock."""

    def __init__(
        self, sets: PointSets, seed: int, effort: float = 1.0, deadline: float = math.inf
    ) -> None:
        self._sets, self._seed, self._random = sets, seed, np.random.default_rng(seed)
        self._null, self._effort, self._deadline = NullModel(sets), effort, deadline
        self._growth = WarpGrowth(sets, self._null) if FREEDOM[sets.motion].stretch else None
        self._leaders = _DEFORMABLE_LEADERS if self._growth else _LEADERS
        self._hypotheses, self._view = BestHypotheses(), sets
        self._repetitive = False

    def run(self, sweeps: int | None = None) -> list[Hypothesis]:
        """The best hypothesis found, and then the runners-up."""
        sets, points, deadline = self._sets, self._anchor_order(), self._deadline
        drifts = sets.motion == "deformable" and sets.few_candidates is None
        if drifts:
            self._deadline = min(deadline, clock.now() + _VOTING_SHARE * (deadline - clock.now()))
        for self._view, width, effort in itertools.islice(_sweeps(sets), sweeps):
            sweep = Sweep(self._view, width, self._random, effort * self._effort)
            for point, partner in sets.candidates.pinned[:_TRIALS].tolist():
                self._follow(next(sweep.guesses(point, np.array([partner]), 1, thorough=True)))
            for tried in self._batches(sweep, points):
                needed = _TRIALS * len(points) * (4 if self._repetitive else 1)
                if (certain := self._certain) and tried * len(certain.pairs) >= needed:
                    break
                if self._saturated:
                    break
            if self._certain or self._saturated or self._late:
                break
            points = self._anchor_order()
        self._deadline = deadline
        if drifts:
            order, large = (
                outline_order(sets),
                max(len(sets.source), len(sets.target)) > _FEW_TO_DRIFT,
            )
            if not self._certain or (order is not None and not large):
                self._drift()
            if order is not None and self._best and self._best.significant:
                self._unslide(order)
        if self._best and not sets.mirrored and self._hypotheses.outcome()[1]:
            self._try_unturned(self._best.match)
        return [self._best or self._lone_pair(int(points[0])), *self._hypotheses.others]

    def improved(self, pairs: Indices) -> Hypothesis | None:
        """The hypothesis that some pairs lead to, unless they lead to none that is new."""
        match = self._growth.grow(pairs) if self._growth else extend(self._sets, pairs)
        if match and len(match.pairs) and self._sets.motion in motions.PROJECTIVE:
            match = extend(self._sets, match.pairs)
        return self._hypothesis(match) if match and len(match.pairs) else None

    def _drift(self) -> None:
        """Move the sets onto each other as wholes, and restart until the best is found again."""
        sets = self._sets
        sizes = len(sets.source), len(sets.target)
        if min(sizes) <= sets.dimension or self._late:
            return
        if not (starts := (drift := Drift(sets, self._random)).from_every_side()):
            return
        assert self._growth is not None
        soft, before = starts[0], self._best
        for restart in range(_RESTARTS if math.isinf(self._deadline) else 10**9):
            for pairs in starts:
                self._offer(pairs)
            lead = self._best if self._best and self._best.log_p_value < 0 else None
            if lead:
                whole = len(lead.match.pairs) == min(sizes)
                again = whole or (lead is before and restart > 0)
            else:
                again = restart > 0 and _shared(starts[0], soft) >= _SAME_SHARE
            soft, before = starts[0], self._best
            if again or self._late:
                break
            places = (lead.match if lead else self._growth.fitted(soft)).places
            if not len((starts := [drift.consensus(places)])[0]):
                break
            starts += self._with_holes(lead.match.pairs) if lead else []
        if not lead and len((match := self._growth.fitted(soft)).pairs):
            # No pairs stand out from chance, so the overlay of the shapes is the best guess.
            self._hypotheses = BestHypotheses()
            self._hypotheses.offer(self._hypothesis(match))

    def _with_holes(self, pairs: Indices) -> list[Indices]:
        """The pairs without those around a point that is left over, where the warp may stray."""
        source, kept = self._sets.source, []
        alone = self._random.permutation(np.delete(source, pairs[:, 0], axis=0))
        for point, share in zip(alone, _HOLES, strict=False):
            order = np.argsort(squares(source[pairs[:, 0]] - point))
            kept.append(pairs[np.sort(order[int(share * len(pairs)) :])])
        return kept

    def _unslide(self, order: Indices) -> None:
        """Move stretches of an outline back for as long as that gives a better match."""
        sets, growth = self._sets, self._growth
        assert growth is not None
        before = None
        while (best := self._best) and best is not before and not self._late:
            moved = map(growth.fitted, slides(sets, best.match, order, self._random))
            for match in heapq.nlargest(_SLIDES, moved, key=lambda match: match.value):
                self._offer(match.pairs)
            before = best

    def _try_unturned(self, match: Alignment) -> None:
        """Try the motion without rotation: it wins ties, and the guesses may have missed it."""
        upright = unturned(self._sets, match)
        if len(upright.pairs) and not self._growth:
            self._hypotheses.offer(self._hypothesis(upright))
        else:
            self._offer(upright.pairs)

    def _lone_pair(self, point: int) -> Hypothesis:
        """The fallback where nothing was found: one pair, aligned by a shift."""
        sets, pinned = self._sets, self._sets.candidates.pinned[:1]
        pair = pinned if len(pinned) else np.array([[point, sets.candidates.of(point)[0]]])
        start, end = sets.ends(pair)
        shift = motions.homogeneous(np.eye(sets.dimension), (end - start)[0])
        matrix = None if sets.motion == "deformable" else shift
        match = Alignment(pair, sets.source - start + end, 0.0, matrix)
        return Hypothesis(match, sets, self._null, lambda _: 0.0)

    @property
    def _best(self) -> Hypothesis | None:
        return self._hypotheses.best

    @property
    def _late(self) -> bool:
        return clock.now() >= self._deadline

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
            if tried < min(due, len(points)) and not sweep.spent and not self._late:
                continue
            old = {guess.anchor for guess in leaders}
            if self._repetitive:
                leaders, fresh = [], _best_of_each_point(fresh)
            leaders = heapq.nlargest(self._leaders, leaders + fresh, key=lambda guess: guess.votes)
            for guess in leaders:
                if guess.anchor not in old and self._may_improve(guess, leaders[0]):
                    self._follow(guess)
                if self._best and self._late:
                    return
            yield tried
            if sweep.spent or self._late:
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
        if (found := self.improved(consistent_pairs(self._view, guess, self._seed))) is None:
            return
        if certain and sets.few_candidates is None and _rivals(found.match, certain):
            self._repetitive = True
            self._hypotheses.offer(self._hypothesis(slide(sets, found.match)))
        self._hypotheses.offer(found)

    def _offer(self, pairs: Indices) -> None:
        if len(pairs) and not self._late and (found := self.improved(pairs)):
            self._hypotheses.offer(found)

    def _hypothesis(self, match: Alignment) -> Hypothesis:
        judge = self._growth if self._growth and match.matrix is None else self._null
        return Hypothesis(match, self._sets, self._null, judge.log_p_value)


def _sweeps(sets: PointSets) -> Iterator[tuple[PointSets, int, float]]:
    """The sets as they vote, how many neighbours do, and with what effort."""
    first, *wider = sweep_widths(sets)
    few, many = sorted((len(sets.source), len(sets.target)))
    if FREEDOM[sets.motion].scales and sets.few_candidates is None and many >= 2 * few:
        yield sets, PATCH, 0.5
    yield sets, first, 1.0
    for stretch in _stretches(sets) if sets.motion in motions.PROJECTIVE else ():
        yield replace(sets, source=sets.source @ stretch.T), first, _STRETCHED_EFFORT
    yield from ((sets, width, 1.0) for width in wider)


def _stretches(sets: PointSets) -> Iterator[Floats]:
    """Votes assume that angles are nearly kept. After one of these maps, they may be.

    The first gives the source the target's proportions. The others are slanted views of a plane,
    or changes of the unit of one axis in space.
    """
    roots = []
    for points in (sets.source, sets.target):
        variances, axes = np.linalg.eigh(np.cov(points.T, bias=True))
        roots.append(np.sqrt(variances.clip(0) + 1)[:, None] * axes.T)
    for sign in (1, -1) if sets.few_candidates is None else ():
        whitening = np.linalg.inv(roots[0]).T
        whitening[0] *= sign
        if np.linalg.det(stretch := roots[1].T @ whitening) > 0:
            yield stretch
    slants = [(1.5, 4), (2.2, 8)] if sets.dimension == 2 else [(f, 3) for f in (1.6, 0.6, 2.5, 0.4)]
    for factor, count in slants:
        angles = np.pi * np.arange(count) / count
        flat = np.column_stack([np.cos(angles), np.sin(angles)])
        for axis in flat if sets.dimension == 2 else np.eye(3):
            yield np.eye(sets.dimension) + (factor - 1) * np.outer(axis, axis)


def _shared(pairs: Indices, others: Indices) -> float:
    """The share of the `others` that are among the `pairs`."""
    return float(np.isin(others @ [1 << 32, 1], pairs @ [1 << 32, 1]).mean())


def _best_of_each_point(guesses: list[Guess]) -> list[Guess]:
    return list({guess.anchor[0]: guess for guess in reversed(guesses)}.values())


def _leads_to(guess: Guess, match: Alignment) -> bool:
    """Whether a match already has this anchor, and about this rotation and scale."""
    if not (match.pairs == guess.anchor).all(axis=1).any():
        return False
    if match.matrix is None:
        return True
    linear = match.matrix[:-1, :-1]
    return bool(np.linalg.norm(guess.matrix - linear) < 0.2 * np.linalg.norm(linear))


def _rivals(match: Alignment, other: Alignment) -> bool:
    """Whether two quite different motions each explain much, as in a repeating pattern."""
    if match.matrix is None or 4 * len(match.pairs) < len(other.pairs) or len(match.pairs) < 12:
        return False
    return bool(np.median(np.linalg.norm(match.places - other.places, axis=1)) > 4)

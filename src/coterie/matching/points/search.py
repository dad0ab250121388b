"""The search for explanations of a scene: which guesses are followed up, and when to stop."""

import heapq
from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.points.anchors import Guess, Sweep, sweep_widths
from coterie.matching.points.chance import CERTAIN, Chance
from coterie.matching.points.extension import extend
from coterie.matching.points.finalists import Finalists
from coterie.matching.points.found import Found
from coterie.matching.points.growth import Growth
from coterie.matching.points.lattices import slide, unturned
from coterie.matching.points.scene import Match, Scene
from coterie.matching.points.shortlist import consistent_pairs

_FIRST_BATCH, _LONGEST_BATCH = 4, 256
_LEADERS, _DEFORMABLE_LEADERS = 6, 12
"""After each batch of source points, a guess is followed up if it is among the best so many."""

_CONTENDER = 0.6
"""Once a match is significant, a guess also needs this share of the most votes."""

_HITS = 8
"""The search may stop once a match as large as the best would have had this many anchors tried."""

_CROWD, _FILLED = 50, 0.8
"""If chance pairs so many points, and this share of a set, the tolerance is too wide to go on."""


class Search:
    def __init__(self, scene: Scene, seed: int) -> None:
        self._scene, self._seed, self._random = scene, seed, np.random.default_rng(seed)
        self._chance = Chance(scene)
        self._growth = Growth(scene, self._chance) if scene.motion == "deformable" else None
        self._leaders = _DEFORMABLE_LEADERS if self._growth else _LEADERS
        self._finalists = Finalists()
        self._repetitive = False

    def run(self) -> list[Found]:
        """The best explanation found, and then the runners-up."""
        scene, points = self._scene, self._anchor_order()
        for width in sweep_widths(scene):
            sweep = Sweep(scene, width, self._random)
            for point, partner in scene.candidates.pinned[:_HITS].tolist():
                self._follow(next(sweep.guesses(point, np.array([partner]), 1, thorough=True)))
            for tried in self._batches(sweep, points):
                needed = _HITS * len(points) * (4 if self._repetitive else 1)
                if (certain := self._certain) and tried * len(certain.pairs) >= needed:
                    break
                if self._swamped:
                    break
            if self._certain or self._swamped:
                break
            points = self._anchor_order()
        if self._best and not scene.mirrored and self._finalists.outcome()[1]:
            self._try_unturned(self._best.match)
        return [self._best or self._lone_pair(int(points[0])), *self._finalists.others]

    def _try_unturned(self, match: Match) -> None:
        """A tie goes to the smallest turn, which the guesses at a pattern may not include."""
        upright = unturned(self._scene, match)
        grown = self._growth.grow(upright.pairs) if self._growth else upright
        if grown is not None and len(grown.pairs):
            self._offer(grown)

    def _lone_pair(self, point: int) -> Found:
        """The last resort: a shift explains any one pair."""
        scene, pinned = self._scene, self._scene.candidates.pinned[:1]
        pair = pinned if len(pinned) else np.array([[point, scene.candidates.of(point)[0]]])
        start, end = scene.ends(pair)
        matrix = None if self._growth else np.eye(scene.dimension)
        match = Match(pair, scene.source - start + end, 0.0, matrix)
        return Found(match, scene, self._chance, lambda _: 0.0)

    @property
    def _best(self) -> Found | None:
        return self._finalists.best

    @property
    def _certain(self) -> Match | None:
        """The best match, if chance is out of the question."""
        return self._best.match if self._best and self._best.log_p_value <= CERTAIN else None

    @property
    def _swamped(self) -> bool:
        best, most = self._best, min(len(self._scene.source), len(self._scene.target))
        if best is None or best.significant:
            return False
        return len(best.match.pairs) >= max(_CROWD, _FILLED * most)

    def _anchor_order(self) -> Indices:
        """The source points that may have a partner: at random, but good scores sooner."""
        candidates, count = self._scene.candidates, len(self._scene.source)
        promise = np.zeros(count)
        if candidates.listed is not None:
            promise[:] = -np.inf
            np.maximum.at(promise, candidates.listed[:, 0], candidates.ranks)
        else:
            barred = np.bincount(candidates.keys >> 32, minlength=count)
            promise[barred == candidates.targets] = -np.inf
        order = np.argsort(self._random.random(count) / 2 - promise)
        return order[np.isfinite(promise[order])]

    def _batches(self, sweep: Sweep, points: Indices) -> Iterator[int]:
        """Vote on ever larger batches of points. Yields how many points have been tried."""
        leaders: list[Guess] = []
        fresh: list[Guess] = []
        due = _FIRST_BATCH
        for tried, point in enumerate(points.tolist(), 1):
            fresh += sweep.guesses(point, self._scene.candidates.of(point), self._leaders)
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
        scene, certain = self._scene, self._certain
        if not scene.candidates.spares_pins(np.array([guess.anchor]))[0]:
            return
        pairs = consistent_pairs(scene, guess, self._seed)
        match = self._growth.grow(pairs) if self._growth else extend(scene, pairs)
        if match is None or not len(match.pairs):
            return
        if certain and scene.few_candidates is None and _rivals(match, certain):
            self._repetitive = True
            self._offer(slide(scene, match))
        self._offer(match)

    def _offer(self, match: Match) -> None:
        judge = (self._growth or self._chance).log_p_value
        self._finalists.offer(Found(match, self._scene, self._chance, judge))


def _best_of_each_point(guesses: list[Guess]) -> list[Guess]:
    return list({guess.anchor[0]: guess for guess in reversed(guesses)}.values())


def _leads_to(guess: Guess, match: Match) -> bool:
    """Whether a match already has this anchor, and about this rotation and scale."""
    if not (match.pairs == guess.anchor).all(axis=1).any():
        return False
    if match.matrix is None:
        return True
    return bool(np.linalg.norm(guess.matrix - match.matrix) < 0.2 * np.linalg.norm(match.matrix))


def _rivals(match: Match, other: Match) -> bool:
    """Whether two quite different motions each explain much, as in a repeating pattern."""
    if match.matrix is None or 4 * len(match.pairs) < len(other.pairs) or len(match.pairs) < 12:
        return False
    return bool(np.median(np.linalg.norm(match.places - other.places, axis=1)) > 4)

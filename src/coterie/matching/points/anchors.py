"""Guessing the motion. An anchor is a supposed pair; nearby points vote on the motion about it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows, distinct
from coterie._jit import announcing_compilation
from coterie.matching.points.kernels.layout import Freedom, Neighbourhood, Partners, VoteBuffers
from coterie.matching.points.kernels.votes import vote
from coterie.matching.points.sets import PointSets, squares

FREEDOM = {
    "translation": Freedom(False, False, 0.0),
    "rigid": Freedom(True, False, 0.0),
    "similarity": Freedom(True, True, 0.0),
    **dict.fromkeys(("affine", "homography", "deformable"), Freedom(True, True, 0.15)),
}

PATCH = 14
"""The width of a sweep that takes the smaller set for an equally dense patch of the other."""

_TABLE_CELLS = 4_000_000
_ANCHORS_A_CALL = 64
_LEAST_POINTS = 24

_WORK = 160_000_000
"""A sweep's budget, about half a second. Work is counted, not timed, so a seed gives one answer."""


class Guess(NamedTuple):
    votes: float
    anchor: tuple[int, int]
    matrix: Floats
    voters: Indices
    """The source points that could vote."""


def sweep_widths(sets: PointSets) -> list[int]:
    """How many points around an anchor vote, in each sweep over the source.

    A few neighbours settle most matches cheaply. It takes many to notice a small shared part.
    """
    listed, deformable = sets.few_candidates is not None, FREEDOM[sets.motion].stretch > 0
    if listed:
        widths = [30, 120] if deformable else [1500, 6000]
    else:
        widths = [10, 30] if deformable else [24, 72, 216]
    size = len(sets.source) if listed else min(len(sets.source), len(sets.target))
    return sorted({size if size <= 2 * width else width for width in widths})


class Sweep:
    """Votes on the anchors of one source point after another."""

    def __init__(
        self, sets: PointSets, width: int, random: np.random.Generator, effort: float = 1.0
    ) -> None:
        load_kernels()
        self._sets, self._random, self._freedom = sets, random, FREEDOM[sets.motion]
        self._source, self._scratch = _spatial(sets.source), VoteBuffers.empty(len(sets.target))
        self._width, self._partners = _neighbourhoods(sets, width)
        self._pivots = 6 if self._freedom.scales else 8
        self._panel: Indices | None = None
        if (listed := sets.few_candidates) is not None:
            self._pivots = 24 if self._freedom.scales else 128
            if not self._freedom.stretch:
                # Wrong candidates agree with their neighbours, so distant ones tell more.
                self._panel = random.permutation(distinct(listed[:, 0]))[:width]
        self._budget = effort * _WORK * np.clip(len(sets.target) / 1000, 1, 8)
        self._work = 0

    @property
    def spent(self) -> bool:
        return bool(self._work >= self._budget)

    def guesses(
        self, point: int, anchors: Indices, count: int, *, thorough: bool = False
    ) -> Iterator[Guess]:
        """The best `count` guesses that pair a source point with one of the target's `anchors`."""
        around = self._around(point)
        # A base close to the anchor gives a poor direction.
        nearest = 0 if thorough else len(around.points) // 4
        far = self._random.permutation(np.arange(nearest, len(around.points)))
        votes, motions = np.full(len(anchors), -np.inf), np.empty((len(anchors), 3, 3))
        self._work += 20_000 + 30 * len(around.points)
        for top in range(0, len(anchors), _ANCHORS_A_CALL):
            part = slice(top, top + _ANCHORS_A_CALL)
            chosen = np.sort(far[: self._pivots * (16 if thorough else 1)])
            pivots = Neighbourhood(*(column[chosen] for column in around))
            settings = self._partners, anchors[part], self._freedom, self._scratch
            work = vote(around, pivots, *settings, votes[part], motions[part])
            self._work += work
            if self.spent:
                break
            # A point without a partner wastes all its bases, so many points come first.
            if work * len(anchors) * _LEAST_POINTS > self._budget * len(anchors[part]):
                self._pivots = max(self._pivots // 2, 1)
        pairs = np.column_stack([np.full_like(anchors, point), anchors])
        votes += self._sets.candidates.rank(pairs)
        size = self._sets.dimension
        for k in np.argsort(-votes, kind="stable")[: min(count, np.isfinite(votes).sum())]:
            matrix = motions[k, :size, :size].copy()
            yield Guess(float(votes[k]), (point, int(anchors[k])), matrix, around.points)

    def _around(self, point: int) -> Neighbourhood:
        points = self._panel
        if points is None:
            count = min(self._width + 1, len(self._source))
            points = np.atleast_1d(self._sets.source_tree.query(self._sets.source[point], count)[1])
        points = points[points != point]
        offsets = self._source[points] - self._source[point]
        radii = np.sqrt(squares(offsets))
        order = np.argsort(radii)
        return Neighbourhood(points[order], offsets[order], radii[order])


def _neighbourhoods(sets: PointSets, width: int) -> tuple[int, Partners]:
    """How many source points vote, and where their partners are looked for."""
    target, flat, count = _spatial(sets.target), sets.dimension == 2, len(sets.target)
    if (listed := sets.few_candidates) is not None:
        rows = Rows.from_sorted(len(sets.source), listed[:, 0], listed[:, 1])
        return width, Partners(
            target, flat, True, rows, np.zeros((1, 1), np.int64), np.ones((1, 1))
        )
    # The denser set needs more neighbours to cover the same ground.
    crowding = _crowding(sets, width)
    columns = min(count, int(width * max(crowding, 1)) + 2, max(_TABLE_CELLS // count, 8))
    radii, neighbours = sets.target_tree.query(sets.target, range(1, columns + 1))
    partners = Partners(target, flat, False, Rows.empty(0), neighbours, radii)
    return int(width / min(crowding, 1)) + 1, partners


def _crowding(sets: PointSets, width: int) -> float:
    """How much denser the target is. Where the scale is open, the sets may cover the same field."""
    if FREEDOM[sets.motion].scales:
        if width == PATCH:
            return 1.0
        return float(np.clip(len(sets.target) / len(sets.source), 1 / 4, 4))
    reach, counts = 0.0, []
    samples = [
        (tree, tree.data[:: tree.n // 64 + 1]) for tree in (sets.source_tree, sets.target_tree)
    ]
    for tree, sample in samples:
        reach = max(reach, float(np.median(tree.query(sample, [min(width, tree.n)])[0])))
    for tree, sample in samples:
        counts.append(tree.query_ball_point(sample, reach * 1.001, return_length=True).mean())
    return float(counts[1] / counts[0])


def _spatial(points: Floats) -> Floats:
    padded = np.zeros((len(points), 3))
    padded[:, : points.shape[1]] = points
    return padded


@cache
def load_kernels() -> None:
    """Compile or load the vote, matching's only kernel, by running it on no points."""
    nobody, table = np.zeros(0, np.int64), np.zeros((1, 3))
    around = Neighbourhood(nobody, table, np.zeros(0))
    partners = Partners(table, True, True, Rows.empty(0), np.zeros((1, 1), np.int64), table)
    outputs = np.zeros(0), np.zeros((0, 3, 3))
    with announcing_compilation():
        vote(around, around, partners, nobody, FREEDOM["rigid"], VoteBuffers.empty(0), *outputs)

"""An explanation of a scene, with what it is judged by."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.linear import assign
from coterie.matching.points.chance import Chance
from coterie.matching.points.scene import Match, Scene, squares
from coterie.matching.results import SIGNIFICANCE

NEAR_MISS = 1.5
"""Noise pushes a few true pairs past the tolerance, but hardly any past this many."""


@dataclass(frozen=True, eq=False)
class Found:
    match: Match
    scene: Scene
    chance: Chance
    judge: Callable[[Match], float]
    """Gives the logarithm of a p-value, which is too dear to work out for every match."""

    @cached_property
    def log_p_value(self) -> float:
        return self.judge(self.match)

    @property
    def significant(self) -> bool:
        return self.log_p_value <= math.log(SIGNIFICANCE)

    @property
    def telling(self) -> bool:
        """Whether it is significant, or pairs all the points of two sets too small for that.

        Any other match has its equals by chance, so they are no news.
        """
        sizes = len(self.scene.source), len(self.scene.target)
        return self.significant or len(self.match.pairs) == max(sizes)

    @cached_property
    def pins(self) -> int:
        """How many pinned pairs the motion fits."""
        return int(self.scene.candidates.is_pinned(self.match.pairs).sum())

    @property
    def merit(self) -> tuple[int, float]:
        return self.pins, self.match.value

    def beats(self, other: Found, margin: float) -> bool:
        """Significance counts first, then the pins, and then the value."""
        higher = self.merit > (other.pins, other.match.value + margin)
        return (higher and self.significant) if other.significant else (higher or self.significant)

    @cached_property
    def turn(self) -> tuple[bool, float]:
        """Orders motions by mirroring and then by angle, coarsely enough to ignore noise."""
        start, end = (ends - ends.mean(axis=0) for ends in self.scene.ends(self.match.pairs))
        lengths = float(np.linalg.norm(start) * np.linalg.norm(end))
        return self.scene.mirrored, -round(float(np.vdot(start, end)) / (lengths or 1.0), 2)

    @cached_property
    def loose_pairs(self) -> Indices:
        """The pairs that the motion would have with its near misses."""
        near, misses = self.scene.near(self.match.places, NEAR_MISS)
        return near[assign(near, 10 - squares(misses))]

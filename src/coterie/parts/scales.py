"""Which scales and turns of a photo are searched."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from coterie._base.arrays import Floats

FINEST_STEP = 0.7
"""The least step, in pixels per cell. Enlarging a photo further shows nothing new."""
_FINEST_BY_SHARE = 1.5
"""A photo is not enlarged past this step merely because it is small."""
_LARGER_SCENES = 4.0
"""A photo over this many times as large as in training is taken to be sharper, not wider."""
_LEAST_BY_DEFAULT = 0.075
MAX_CELLS = 16_000_000
"""The most cells in one level of a pyramid."""
_ANGLE_STEP = 15.0


class SearchRange(NamedTuple):
    """How small, and how far turned, the objects sought may be."""

    min_size: float | None = None
    max_angle: float = 0.0
    only: float | None = None
    """One of the `angles`, if it is to be searched alone."""

    @property
    def angles(self) -> list[float]:
        """In radians, upright first."""
        if self.only is not None:
            return [self.only]
        count = math.ceil(self.max_angle / _ANGLE_STEP)
        turned = [
            side * k * self.max_angle / count for k in range(1, count + 1) for side in (1, -1)
        ]
        return [math.radians(angle) for angle in (0.0, *turned) if angle != -180]


@dataclass(frozen=True, eq=False)
class Scales:
    """Objects are sought from a little under the smallest in training up to the whole photo.

    The smallest is judged both in pixels and against its photo, and the lesser counts: so a
    smaller copy of a photo, and a larger scene, are both searched far enough.
    """

    size: Floats
    """The typical box, in cells."""
    step: float
    """The fewest pixels a cell."""
    share: float
    """`step`, over the square root of the photo's area."""
    per_octave: int
    size_prior: float
    """Score per octave of size. Small windows far outnumber large ones, but not small objects."""

    def prior(self, step: float, width: int, height: int) -> float:
        """What a level adds to its scores. Below the smallest share in training it is flat."""
        return self.size_prior * math.log2(max(step / math.sqrt(width * height) / self.share, 1))

    def finest(self, width: int, height: int, min_size: float | None = None) -> float:
        side = math.sqrt(width * height)
        by_share = max(self.share * side, _FINEST_BY_SHARE)
        step = max(min(self.step, by_share), self.share * side / _LARGER_SCENES)
        if min_size is not None:
            step = min_size / math.sqrt(self.size.prod())
        return max(step, FINEST_STEP, side / math.sqrt(MAX_CELLS))

    def smallest(self, width: int, height: int, min_size: float | None = None) -> float:
        """The root of the area of the smallest box that a network should resolve.

        A network is slow, so far smaller objects than in training need `min_size`.
        """
        cells, side = math.sqrt(self.size.prod()), math.sqrt(width * height)
        sought = self.finest(width, height, min_size) * cells
        if min_size is not None:
            return sought
        return min(self.share * cells * side, max(1.6 * sought, _LEAST_BY_DEFAULT * side))

    def coarsest(self, width: float, height: float) -> float:
        across, down = width / self.size[0], height / self.size[1]
        return float(min(1.25 * math.sqrt(across * down), 2 * across, 2 * down))

    def steps(self, width: int, height: int, min_size: float | None, turned: Floats) -> list[float]:
        """Each level's pixels a cell, the same for all classes. `turned` is the photo's extent."""
        low = round(self.per_octave * math.log2(self.finest(width, height, min_size)))
        high = math.floor(self.per_octave * math.log2(self.coarsest(*turned)))
        return [2 ** (rung / self.per_octave) for rung in range(low, high + 1)]

"""The head's votes in one photo: each cell proposes a box, with a probability for each class."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Singles
from coterie.parts import boxes

_SHARPNESS = 3
"""A vote weighs its probability to this power."""
_AGREEING, _AGREED = 0.55, 0.85
"""A vote counts for a box from the first IoU, and in full from the second."""
_NO_SUPPORT = 3e-4
_AT_ONCE = 128


class Votes(NamedTuple):
    boxes: Floats
    probabilities: Singles
    """(votes, classes)."""
    angles: Floats
    """The turn of the view that each came from, in radians."""

    def take(self, which: Indices) -> "Votes":
        return Votes._make(column[which] for column in self)

    def pooled(self, around: Floats) -> tuple[Floats, Floats, Floats]:
        """For each box: the mean box and angle of the votes that agree, and each class's support.

        Support is the log of the votes' summed weight. An object draws votes from many cells and
        levels, where a false alarm draws few, so this ranks better than the best vote alone.
        """
        weights, pieces = self.probabilities**_SHARPNESS, []
        values = np.column_stack([self.boxes, np.cos(self.angles), np.sin(self.angles)])
        for some in np.array_split(around, len(around) // _AT_ONCE + 1):
            shares = self._agreement(some) * weights.max(axis=1)
            own = np.pad(some, ((0, 0), (0, 2))) * _NO_SUPPORT
            mean = (shares @ values + own) / (shares.sum(axis=1, keepdims=True) + _NO_SUPPORT)
            pieces.append(np.hstack([mean, self._agreement(mean[:, :4]) @ weights]))
        found = np.vstack(pieces)
        angles = np.arctan2(found[:, 5], found[:, 4])
        return found[:, :4], angles, np.log(found[:, 6:] + _NO_SUPPORT)

    def _agreement(self, found: Floats) -> Floats:
        return ((boxes.iou(found, self.boxes) - _AGREEING) / (_AGREED - _AGREEING)).clip(0, 1)

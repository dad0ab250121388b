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

    def take(self, which: Indices) -> "Votes":
        return Votes._make(column[which] for column in self)

    def pooled(self, around: Floats) -> tuple[Floats, Floats]:
        """For each box: the mean box of the votes that agree, and each class's support.

        Support is the log of the votes' summed weight. An object draws votes from many cells and
        levels, where a false alarm draws few, so this ranks better than the best vote alone.
        """
        weights, pieces = self.probabilities**_SHARPNESS, []
        for some in np.array_split(around, len(around) // _AT_ONCE + 1):
            shares = self._agreement(some) * weights.max(axis=1)
            total = shares.sum(axis=1, keepdims=True) + _NO_SUPPORT
            mean = (shares @ self.boxes + some * _NO_SUPPORT) / total
            pieces.append(np.hstack([mean, self._agreement(mean) @ weights]))
        found = np.vstack(pieces)
        return found[:, :4], np.log(found[:, 4:] + _NO_SUPPORT)

    def _agreement(self, found: Floats) -> Floats:
        return ((boxes.iou(found, self.boxes) - _AGREEING) / (_AGREED - _AGREEING)).clip(0, 1)

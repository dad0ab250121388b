"""Predicting an object's box from where its parts lie."""

from dataclasses import dataclass

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts import boxes
from coterie.parts.star import Placements

_RIDGE = 1.0
"""The ridge penalty, as a multiple of the mean variance of an offset."""


@dataclass(frozen=True, eq=False)
class BoxRule:
    """The box's middle, from the star's centre, and its log size: linear in the parts' offsets."""

    slopes: Floats
    intercept: Floats

    @classmethod
    def fit(cls, offsets: Floats, targets: Floats) -> "BoxRule":
        """Ridge regression of `BoxRule.targets` on offsets of shape (k, parts, 2)."""
        inputs = offsets.reshape(len(offsets), -1)
        mean, target = inputs.mean(axis=0), targets.mean(axis=0)
        weighted = (inputs - mean).T / len(inputs)
        spread = weighted @ (inputs - mean)
        penalty = _RIDGE * (np.trace(spread) / len(spread) + 0.1) * np.eye(len(spread))
        slopes = np.linalg.solve(spread + penalty, weighted @ (targets - target))
        return cls(slopes, target - mean @ slopes)

    @staticmethod
    def targets(found: Placements, box: Floats) -> Floats:
        """What the rule should give for placements whose true box, in cells, is known."""
        middle = (boxes.centres(box) - found.centre - 0.5) * found.flips
        return np.column_stack([middle, np.broadcast_to(np.log(boxes.sizes(box)), middle.shape)])

    def boxes(self, found: Placements) -> Floats:
        """The predicted boxes, in cells."""
        values = found.offsets.reshape(-1, len(self.slopes)) @ self.slopes + self.intercept
        middle = found.centre + 0.5 + values[:, :2] * found.flips
        return boxes.around(middle, np.exp(values[:, 2:]))

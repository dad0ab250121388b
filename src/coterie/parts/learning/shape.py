"""Rests and springs, from where the parts lay in the training objects."""

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts.kernels.springs import Shape

_LEAST_VARIANCE = 1.0
_REACH = 2.5
"""In standard deviations."""


def fit_shape(offsets: Floats, stiffness: float) -> Shape:
    """From offsets of shape (objects, parts, 2)."""
    rests = np.round(offsets.mean(axis=0))
    variance = np.square(offsets - rests).mean(axis=0) + _LEAST_VARIANCE
    springs, reach = stiffness / (2 * variance), np.round(_REACH * np.sqrt(variance))
    return Shape(rests.astype(np.int64), springs.astype(np.float32), reach.astype(np.int64))


def strain(shape: Shape, offsets: Floats) -> Floats:
    """What the springs cost each object."""
    return np.asarray((np.square(offsets - shape.rests) * shape.springs).sum(axis=(1, 2)))

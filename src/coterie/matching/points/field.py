"""A deformable motion, in the form that moves any point."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from coterie._base.arrays import Floats
from coterie.matching.points.motions import moved

_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class Field:
    """An affine map plus a weighted sum of smooth bumps."""

    inward: Floats
    """The homogeneous matrix into the space of the centres, whose unit is the source's radius."""
    affine: Floats
    """A row for the shift, and one for each coordinate in that space."""
    centres: Floats
    weights: Floats

    def __call__(self, points: Floats) -> Floats:
        inner = moved(self.inward, points.reshape(-1, points.shape[-1]))
        places: Floats = self.affine[0] + inner @ self.affine[1:]
        for top in range(0, len(inner), _BLOCK):
            rows = slice(top, top + _BLOCK)
            places[rows] += matern(inner[rows], self.centres) @ self.weights
        return places.reshape(points.shape)

    def between(self, before: Floats, after: Floats) -> Field:
        """With an affine map before it and one after it, both homogeneous."""
        linear = after[:-1, :-1].T
        affine = self.affine @ linear
        affine[0] += after[:-1, -1]
        return Field(self.inward @ before, affine, self.centres, self.weights @ linear)


def matern(points: Floats, centres: Floats) -> Floats:
    """The Matern 5/2 covariance, with a length scale of 1."""
    scaled: Floats = cdist(points, centres) * math.sqrt(5)
    return (1 + scaled + scaled**2 / 3) * np.exp(-scaled)

"""Fitting a box to an object's outline, for tokens, whose parts say little about its extent.

Each token is judged to lie on an object or not. The profiles of that mask, across and down a
box, tell how the box should change, and how good it then is.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from coterie._base.arrays import Floats, Singles
from coterie.parts import boxes
from coterie.parts.photo import Rotation
from coterie.parts.tokens import Tokens

_INSIDE, _OUTSIDE = 12, 4
"""Samples across a box, and beyond each of its edges."""
_PLACES = (np.arange(_INSIDE + 2 * _OUTSIDE) + 0.5 - _OUTSIDE) / _INSIDE
_WITHIN = slice(_OUTSIDE, -_OUTSIDE)
LARGEST_MOVE = 0.5
FEATURES = 2 * len(_PLACES) * 3 + 1


@dataclass(frozen=True, eq=False)
class Outline:
    """Linear weights, each with its constant last."""

    mask: Singles
    """On a token, for the log odds that it lies in a box."""
    move: Singles
    """On a box's features, for `changes`."""
    quality: Singles
    """On a moved box's features, for what it adds to the star's score."""

    def refined(self, tokens: Tokens, found: Floats, angles: Floats) -> tuple[Floats, Floats]:
        """Better boxes, and the gain of each."""
        mask = masked(tokens, self.mask)
        found = moved(found, features(profiles(mask, found, angles)) @ self.move)
        return found, np.asarray(features(profiles(mask, found, angles)) @ self.quality, float)


def masked(tokens: Tokens, weights: Singles) -> Tokens:
    """The mask, and a plane of ones that shows where the photo ends."""
    mask = expit(tokens.values @ weights[:-1] + weights[-1])
    return Tokens(np.dstack([mask, np.ones_like(mask)]), tokens.step)


def changes(found: Floats, wanted: Floats) -> Floats:
    """The shift of the middle as a share of the box, and the log of the stretch."""
    sizes = boxes.sizes(found)
    shift = (boxes.centres(wanted) - boxes.centres(found)) / sizes
    return np.hstack([shift, np.log(boxes.sizes(wanted) / sizes)])


def moved(found: Floats, by: Singles | Floats) -> Floats:
    by, sizes = by.clip(-LARGEST_MOVE, LARGEST_MOVE), boxes.sizes(found)
    return boxes.around(boxes.centres(found) + by[:, :2] * sizes, sizes * np.exp(by[:, 2:]))


def profiles(mask: Tokens, found: Floats, angles: Floats | None = None) -> Singles:
    """By box, direction (across, down) and place: the mask's peak and mean, and the photo's."""
    lines = found[:, None, :2] + _PLACES[:, None] * boxes.sizes(found)[:, None]
    points = np.stack(np.broadcast_arrays(lines[:, None, :, 0], lines[:, :, None, 1]), axis=-1)
    middle = mask.step * mask.values.shape[1::-1] / 2
    for angle in () if angles is None else np.unique(angles):
        points[angles == angle] = Rotation(angle, middle)(points[angles == angle])
    grid = mask.at(points, 0.0, 2)
    strips = np.stack([grid[:, _WITHIN].swapaxes(0, 1), np.moveaxis(grid[:, :, _WITHIN], 2, 0)], 2)
    return np.concatenate([strips.max(axis=0)[..., :1], strips.mean(axis=0)], axis=-1)


def features(profiles: Singles) -> Singles:
    flat = profiles.reshape(len(profiles), math.prod(profiles.shape[1:]))
    return np.pad(flat, [(0, 0), (0, 1)], constant_values=1)

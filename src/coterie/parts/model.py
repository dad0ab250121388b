"""All that is learned about one class of object, or about one of its components."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from coterie._base.arguments import finite_number
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie._base.images import Pixels
from coterie.parts.box_rule import BoxRule
from coterie.parts.dataset import Label
from coterie.parts.outline import Outline
from coterie.parts.scales import Scales
from coterie.parts.star import Star

THRESHOLD = 0.5


@dataclass(frozen=True)
class Suppression:
    overlap: float
    """A box is dropped if its IoU with a better one is above this,"""
    cover: float
    """or if a better one holds more than this share of it."""
    voting: float
    """In box voting, a neighbour this much lower in score has weight 1/e. 0 turns voting off."""


@dataclass(frozen=True)
class Calibration:
    """A logistic function that maps raw scores to 0..1, and `middle` to `THRESHOLD`."""

    middle: float = 0.0
    unit: float = 1.0

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(expit((scores - self.middle) / self.unit))


@dataclass(frozen=True, eq=False)
class Gallery:
    """Thumbnails of a few training objects, all facing one way, to show what the parts are."""

    thumbnails: Pixels
    """(objects, side, side, 3)."""
    parts: Floats
    """Each part's box in each thumbnail: (objects, parts, 4)."""
    tree: Indices
    """The edges of the parts' minimum spanning tree."""


@dataclass(frozen=True, eq=False)
class ClassModel:
    name: Label
    star: Star
    box_rule: BoxRule
    scales: Scales
    suppression: Suppression
    calibration: Calibration
    gallery: Gallery
    outline: Outline | None = None


def checked_threshold(threshold: float) -> float:
    if not 0 <= (least := finite_number(threshold, "threshold")) <= 1:
        raise InputError(
            Argument("threshold"), f": expected a number from 0 to 1, found {threshold}"
        )
    return least

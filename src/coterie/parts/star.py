"""The star model: parts that hang on springs from a common centre."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from coterie._base.arrays import Floats, Indices, Mask, Singles
from coterie.parts.descriptors.base import Descriptor, FeatureMap
from coterie.parts.kernels import springs
from coterie.parts.kernels.springs import Deformation

_FLIPS = np.array([[1, 1], [-1, 1]])
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_ALL = (slice(None), slice(None))
_LEAST_VARIANCE = 1.0
_REACH = 2.5
"""How far a part may move, in standard deviations of its offset."""


@dataclass(frozen=True, eq=False)
class Star:
    """The score of a centre z is

    bias + sum over parts p of max_d (filters[p] . patch(z + rests[p] + d) - springs[p] . d**2)
    """

    filters: Singles
    deformation: Deformation
    biases: Floats
    """One for each side. With a second, the mirror image is sought too."""


def fit_deformation(offsets: Floats, stiffness: float) -> Deformation:
    """Rest positions and springs, from the parts' offsets in training: (objects, parts, 2)."""
    rests = np.round(offsets.mean(axis=0))
    variance = np.square(offsets - rests).mean(axis=0) + _LEAST_VARIANCE
    springs, reach = stiffness / (2 * variance), np.round(_REACH * np.sqrt(variance))
    return Deformation(rests.astype(np.int64), springs.astype(np.float32), reach.astype(np.int64))


def deformation_cost(deformation: Deformation, offsets: Floats) -> Floats:
    """What each object's score loses to the springs."""
    return np.asarray(
        (np.square(offsets - deformation.rests) * deformation.springs).sum(axis=(1, 2))
    )


class Placements(NamedTuple):
    """Objects on one feature map."""

    score: Floats
    side: Indices
    """1 where the object is the model's mirror image."""
    centre: Indices
    parts: Indices

    def take(self, which: Indices | Mask | list[int]) -> "Placements":
        return Placements(
            self.score[which], self.side[which], self.centre[which], self.parts[which]
        )

    @property
    def flips(self) -> Indices:
        """Factors, (k, 2), that turn an offset on the map into one in the model, and back."""
        return np.asarray(_FLIPS[self.side])

    @property
    def offsets(self) -> Floats:
        """Where the parts lie from the centre, facing as the model does."""
        return np.asarray((self.parts - self.centre[:, None]) * self.flips[:, None], float)

    def part_boxes(self, span: int) -> Floats:
        """(k, parts, 4), in cells."""
        corner = np.asarray(self.parts - span // 2, float)
        return np.concatenate([corner, corner + span], axis=2)

    def patches(self, features: FeatureMap, descriptor: Descriptor) -> Singles:
        """(k, parts, length), facing as the model does."""
        patches = features.patches(self.parts.reshape(-1, 2))
        if (mirrored := np.repeat(self.side == 1, self.parts.shape[1])).any():
            patches[mirrored] = descriptor.mirrored(patches[mirrored])
        return patches.reshape(*self.parts.shape[:2], descriptor.length)


class Scanner:
    """A star, ready to score feature maps."""

    def __init__(self, star: Star, descriptor: Descriptor) -> None:
        self.star, self._filters = star, star.filters
        if len(star.biases) == 2:
            self._filters = np.concatenate([star.filters, descriptor.mirrored(star.filters)])
        self._deformations = [
            star.deformation._replace(rests=star.deformation.rests * flip)
            for flip in _FLIPS[: len(star.biases)]
        ]
        self._margin = 2 * star.deformation.reach.max(axis=0)

    def scan(self, features: FeatureMap) -> "Scan":
        rows, columns = features.rows, features.columns
        responses = features.responses(self._filters)
        scores = np.empty((len(self._deformations), rows, columns), np.float32)
        scores[:] = self.star.biases[:, None, None]
        room = (columns + self._margin[0]) * (rows + self._margin[1]) + springs.SLACK
        scratch = np.zeros((2, room), np.float32)
        sides = responses.reshape(len(self._deformations), -1, *responses.shape[1:])
        for side, deformation, out in zip(sides, self._deformations, scores, strict=True):
            springs.add_parts(side, deformation, scratch, out)
        return Scan(self.star.deformation, sides, scores)


class Scan(NamedTuple):
    deformation: Deformation
    responses: Singles
    scores: Singles
    """The scores of all centres, by side, row and column."""

    def peaks(self, least: float, most: int, within: tuple[slice, slice] = _ALL) -> Placements:
        """The best local maxima that score above `least`."""
        y, x = peaks(self.scores.max(axis=0), least, most, within)
        return self.at(self.scores[:, y, x].argmax(axis=0), y, x)

    def at(self, side: Indices, y: Indices, x: Indices) -> Placements:
        centre = np.column_stack([x, y])
        parts = centre[:, None] + self.deformation.rests * _FLIPS[side, None]
        springs.settle(self.responses, self.scores.shape[2], side, self.deformation, parts)
        return Placements(self.scores[side, y, x].astype(float), side, centre, parts)


def peaks(
    scores: Singles, least: float, most: int, within: tuple[slice, slice] = _ALL
) -> tuple[Indices, Indices]:
    """Rows and columns of the best local maxima above `least`."""
    tops = np.zeros(scores.shape, bool)
    tops[within] = ((scores > least) & (scores >= cv2.dilate(scores, _NEIGHBOURS)))[within]
    found = np.flatnonzero(tops)
    if len(found) > most:
        found = found[np.argpartition(-scores.ravel()[found], most)[:most]]
    return np.divmod(found, scores.shape[1])

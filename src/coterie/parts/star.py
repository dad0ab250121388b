"""The star model: parts that hang on springs from a common centre."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from coterie.parts.arrays import Flags, Singles
from coterie.parts.descriptors.base import Descriptor, FeatureMap
from coterie.parts.kernels import springs
from coterie.problem.arrays import Floats, Indices

_FACING = np.array([[1, 1], [-1, 1]])
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Star:
    """The score of a centre z is the best, over layouts l, of

        biases[0, l] + sum over parts p of max_d (filters[p] . patch(z + rests[l, p] + d)
                                               - springs[p] . d**2)

    with |d| at most ``reach[p]`` on each axis. Lengths are in cells.
    """

    filters: Singles
    rests: Indices
    springs: Singles
    reach: Indices
    biases: Floats
    """By side and layout. With a second side, the mirror image is sought too."""


class Placements(NamedTuple):
    """Objects on one feature map."""

    score: Floats
    side: Indices
    """1 where the object is the model's mirror image."""
    layout: Indices
    centre: Indices
    parts: Indices

    def take(self, which: Indices | Flags) -> "Placements":
        return Placements(*(column[which] for column in self))

    @property
    def facing(self) -> Indices:
        """Factors, (k, 2), that turn an offset on the map into one in the model, and back."""
        return np.asarray(_FACING[self.side])

    @property
    def offsets(self) -> Indices:
        """Where the parts lie from the centre, facing as the model does."""
        return np.asarray((self.parts - self.centre[:, None]) * self.facing[:, None])

    def part_boxes(self, span: int) -> Floats:
        """(k, parts, 4), in cells."""
        return np.tile(self.parts + 0.5, 2) + span / 2 * np.array([-1, -1, 1, 1])

    def patches(self, features: FeatureMap, descriptor: Descriptor) -> Singles:
        """(k, parts, length), facing as the model does."""
        patches = features.patches(self.parts.reshape(-1, 2))
        if (mirrored := np.repeat(self.side == 1, self.parts.shape[1])).any():
            patches[mirrored] = descriptor.mirrored(patches[mirrored])
        return patches.reshape(*self.parts.shape[:2], descriptor.length)


class Scanner:
    """A star, ready to score feature maps."""

    def __init__(self, star: Star, descriptor: Descriptor) -> None:
        self.star = star
        self.filters = star.filters
        if len(star.biases) == 2:
            self.filters = np.concatenate([star.filters, descriptor.mirrored(star.filters)])
        self.rests = star.rests * _FACING[: len(star.biases), None, None]
        self._margin = (np.ptp(star.rests, axis=0) + 2 * star.reach).max(axis=0)

    def scan(self, features: FeatureMap) -> "Scan":
        star, rows, columns = self.star, features.rows, features.columns
        responses = features.responses(self.filters)
        scores = np.empty((*self.rests.shape[:2], rows, columns), np.float32)
        scores[:] = star.biases[:, :, None, None]
        room = (columns + self._margin[0]) * (rows + self._margin[1]) + springs.SLACK
        scratch = np.zeros((2, room), np.float32)
        sides = responses.reshape(len(self.rests), -1, *responses.shape[1:])
        for side, rests, out in zip(sides, self.rests, scores, strict=True):
            springs.add_parts(side, rests, star.springs, star.reach, scratch, out)
        return Scan(self, responses, scores)


class Scan(NamedTuple):
    scanner: Scanner
    responses: Singles
    scores: Singles
    """By side, layout, row and column."""

    def peaks(self, least: float, most: int) -> Placements:
        """The best local maxima that score above `least`."""
        _, layouts, rows, columns = self.scores.shape
        scores = self.scores.reshape(-1, rows, columns)
        y, x = peaks(scores.max(axis=0), least, most)
        return self.at(*np.divmod(scores[:, y, x].argmax(axis=0), layouts), y, x)

    def at(self, side: Indices, layout: Indices, y: Indices, x: Indices) -> Placements:
        star, centre = self.scanner.star, np.column_stack([x, y])
        parts = centre[:, None] + self.scanner.rests[side, layout]
        first, columns = side * len(star.filters), self.scores.shape[3]
        springs.settle(self.responses, columns, first, star.springs, star.reach, parts)
        return Placements(
            self.scores[side, layout, y, x].astype(float), side, layout, centre, parts
        )


def peaks(scores: Singles, least: float, most: int) -> tuple[Indices, Indices]:
    """Rows and columns of the best local maxima above `least`."""
    found = np.flatnonzero((scores > least) & (scores >= cv2.dilate(scores, _NEIGHBOURS)))
    if len(found) > most:
        found = found[np.argpartition(-scores.ravel()[found], most)[:most]]
    return np.divmod(found, scores.shape[1])

"""Placing a class's parts on an object whose box is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts import boxes
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.model import ClassModel
from coterie.parts.photo import Frame, Photo, Rotation
from coterie.parts.star import Placements, Scanner

_PLAY = 2
"""How many cells the star's centre may lie from the box's."""
_LARGEST_STRETCH = 1.5


class Placed(NamedTuple):
    score: float
    parts: Floats
    angle: float


class PartPlacer:
    """Fits the star models of one class into boxes."""

    def __init__(self, models: Sequence[ClassModel], descriptor: Descriptor) -> None:
        self._descriptor = descriptor
        self._stars = [(model.scales.size, Scanner(model.star, descriptor)) for model in models]

    def best(self, photo: Photo, box: Floats, angles: Sequence[float]) -> Placed:
        """The best placement of any component at any of the angles."""
        placed = []
        for size, scanner in self._stars:
            for angle in angles:
                frame = self._frame(box, size, angle)
                scan = scanner.scan(self._descriptor.features(photo, frame))
                top, left = frame.rows // 2 - _PLAY, frame.columns // 2 - _PLAY
                near = scan.scores[:, top : top + 2 * _PLAY + 1, left : left + 2 * _PLAY + 1]
                side, y, x = np.unravel_index([near.argmax()], near.shape)
                placed.append(self._placed(scan.at(side, top + y, left + x), frame))
        return max(placed, key=lambda one: one.score)

    def at_rest(self, box: Floats, angle: float) -> Placed:
        """The first component's parts where its springs hold them, without a look at the photo."""
        size, scanner = self._stars[0]
        frame = self._frame(box, size, angle)
        centre = np.array([[frame.columns, frame.rows]]) // 2
        parts = centre[:, None] + scanner.star.deformation.rests
        return self._placed(Placements(np.zeros(1), np.zeros(1, np.int64), centre, parts), frame)

    def _frame(self, box: Floats, size: Floats, angle: float) -> Frame:
        """An odd number of cells about the box's middle, in which it has about the star's size."""
        turn = Rotation(angle, boxes.centres(box))
        steps = boxes.sizes(box) / (size @ abs(turn.matrix))
        step = np.sqrt(steps.prod())
        if not angle:
            step = steps.clip(step / _LARGEST_STRETCH, step * _LARGEST_STRETCH)
        cells = 2 * (np.ceil(size / 2) + _PLAY + self._descriptor.span // 2) + 1
        return Frame.over(boxes.around(turn.pivot, cells * step), step)._replace(turn=turn)

    def _placed(self, found: Placements, frame: Frame) -> Placed:
        parts = frame.to_photo(found.part_boxes(self._descriptor.span)[0])
        parts = boxes.around(frame.turn(boxes.centres(parts)), boxes.sizes(parts))
        return Placed(float(found.score[0]), parts, frame.turn.angle)

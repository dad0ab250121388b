"""Resampling a photo on a grid of cells, at any scale and angle."""

import copy
import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Mask
from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.tokens import Tokens

_LONGEST_SIDE = 32_000
"""OpenCV addresses the source of a warp with 16 bits."""


class Rotation(NamedTuple):
    """A clockwise rotation of points by `angle` radians about `pivot`."""

    angle: float = 0.0
    pivot: Floats = np.zeros(2)

    @property
    def matrix(self) -> Floats:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def __call__(self, points: Floats) -> Floats:
        if not self.angle:
            return points
        return np.asarray((points - self.pivot) @ self.matrix.T + self.pivot)

    def enclosing(self, upright: Floats) -> Floats:
        """The boxes that just hold these, once they are turned."""
        if not self.angle:
            return upright
        return boxes.around(self(boxes.centres(upright)), boxes.sizes(upright) @ abs(self.matrix))


class Frame(NamedTuple):
    """A grid of cells laid over a photo."""

    origin: Floats
    step: Floats
    """Pixels per cell, across and down."""
    columns: int
    rows: int
    turn: Rotation = Rotation()
    """`to_photo` and `to_cells` ignore it."""

    @classmethod
    def over(cls, window: Floats, step: float | Floats) -> "Frame":
        """Whole cells of about this size that exactly fill a window."""
        size = boxes.sizes(window)
        counts = np.maximum(np.round(size / step), 1)
        return cls(window[:2], size / counts, int(counts[0]), int(counts[1]))

    def tiles(self, side: int, margin: int) -> Iterator[tuple["Frame", tuple[slice, slice]]]:
        """Pieces that overlap by twice `margin`, and each one's own rows and columns."""
        for rows, columns in product(
            *(_pieces(n, side, margin) for n in (self.rows, self.columns))
        ):
            (top, height, own_rows), (left, width, own_columns) = rows, columns
            origin = self.origin + self.step * (left, top)
            yield Frame(origin, self.step, width, height, self.turn), (own_rows, own_columns)

    def middles(self) -> Floats:
        """Where each cell lies in the photo: (rows, columns, 2)."""
        cells = np.indices((self.columns, self.rows)).T
        return self.turn(self.to_photo(cells + 0.5))

    def to_photo(self, points: NDArray[Any]) -> Floats:
        """Points, or boxes, from cells to pixels."""
        pairs = points.reshape(-1, 2) * self.step + self.origin
        return np.asarray(pairs).reshape(points.shape)

    def to_cells(self, points: Floats) -> Floats:
        pairs = (points.reshape(-1, 2) - self.origin) / self.step
        return pairs.reshape(points.shape)


def _pieces(length: int, side: int, margin: int) -> Iterator[tuple[int, int, slice]]:
    count = -(-length // side)
    for begin, end in pairwise(length * k // count for k in range(count + 1)):
        first = max(begin - margin, 0)
        yield first, min(end + margin, length) - first, slice(begin - first, end - first)


class Photo:
    """An image pyramid of halvings, so that any view is sampled from nearly its own scale."""

    def __init__(self, pixels: Pixels) -> None:
        self.height, self.width = pixels.shape[:2]
        self.window = np.array([0, 0, self.width, self.height], float)
        self.tokens: Tokens | None = None
        """The network's output for this photo, if the descriptor is DINOv2."""
        halvings = [pixels]
        while min(pixels.shape[:2]) >= 16:
            even = pixels[: len(pixels) & ~1, : pixels.shape[1] & ~1]
            pixels = np.asarray(
                cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            )
            halvings.append(pixels)
        fitting = math.ceil(math.log2(max(self.width, self.height) / _LONGEST_SIDE))
        self._first = min(max(fitting, 0), len(halvings) - 1)
        self._halvings = halvings[self._first :]

    @property
    def nbytes(self) -> int:
        return sum(pixels.nbytes for pixels in self._halvings)

    def holds(self, points: Floats) -> Mask:
        return np.asarray(((points >= 0) & (points <= self.window[2:])).all(axis=-1))

    def coarsened(self, stride: float) -> "Photo":
        """A copy without the detail that no view of at least `stride` pixels a pixel would use."""
        coarse, level = copy.copy(self), self._level(stride)
        coarse._first, coarse._halvings = self._first + level, self._halvings[level:]
        return coarse

    def _level(self, stride: float) -> int:
        wanted = math.floor(math.log2(1.25 * stride)) - self._first
        return min(max(wanted, 0), len(self._halvings) - 1)

    def view(self, frame: Frame, cell: int) -> Pixels:
        """What the frame covers, at `cell` pixels a cell. The border pixels continue outwards."""
        level = self._level(math.sqrt(frame.step[0] * frame.step[1]) / cell)
        shrink = 2.0 ** (level + self._first)
        linear = frame.turn.matrix * frame.step / (cell * shrink)
        # OpenCV puts a pixel's centre, not its corner, at whole coordinates.
        shift = frame.turn(frame.origin + frame.step / (2 * cell)) / shrink - 0.5
        warped = cv2.warpAffine(
            self._halvings[level],
            np.column_stack([linear, shift]),
            (frame.columns * cell, frame.rows * cell),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(warped, np.uint8)

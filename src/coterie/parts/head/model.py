"""A trained head, and its search of a photo's pyramid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coterie._base.arrays import Floats, Singles
from coterie.parts import boxes
from coterie.parts.head.inputs import CELL, SIZE, describe, extents, sample_tokens
from coterie.parts.head.layers import BOX, REACH, Layers, neighbours
from coterie.parts.head.votes import Votes
from coterie.parts.photo import Frame, Photo, Rotation
from coterie.parts.scales import Scales, SearchRange
from coterie.parts.workers import Workers

SHIFT = 2.0
"""Cells by which a box's centre moves for each unit of output."""
QUARTERS = np.full(2, 2 * SIZE)
"""The head's `Scales.size`. Its scales count quarters of cells, as HOG does."""
_LARGEST_STRETCH = 3.0
_TILE = 150
"""A level with more cells a side is searched in tiles, which bounds memory."""
_FAINTEST = -3.0
"""The least log odds of a vote."""
_WEAK_VOTES, _MAX_VOTES = 1000, 40_000
"""Only so many votes are kept beyond `_STRONG` ones, and so many in all."""
_STRONG = 0.2
_VISIBLE = 1 / 3
"""The least share of a vote's box that lies within the photo."""
_TOKENS_AN_OBJECT = 1.2
_TOKEN_SIDES = (24, 32, 48)


def decoded(outputs: Singles) -> Floats:
    """The boxes that outputs stand for, in cells from the middle of their own."""
    stretch = outputs[:, 2:BOX].clip(-_LARGEST_STRETCH, _LARGEST_STRETCH)
    return boxes.around(SHIFT * outputs[:, :2].astype(float), SIZE * np.exp(stretch, dtype=float))


class HeadRange(NamedTuple):
    """Which sizes and turns the head seeks."""

    scales: Scales
    typical: float
    """The median object's size, as a multiple of the smallest that is sought."""
    any_angle: bool
    """Whether it learned from objects turned every way, and so needs no turned views."""

    def token_side(self, width: int, height: int, min_size: float | None = None) -> int:
        """The root of a photo's number of tokens. Typical objects set it, not the smallest."""
        size = self.typical * self.scales.finest(width, height, min_size) * QUARTERS[0]
        wanted = _TOKENS_AN_OBJECT * math.sqrt(width * height) / size
        return next((side for side in _TOKEN_SIDES if side >= wanted), _TOKEN_SIDES[-1])

    def tiles(
        self, photo: Photo, reach: SearchRange
    ) -> Iterator[tuple[Frame, tuple[slice, slice]]]:
        for angle in reach.angles:
            turn = Rotation(angle, boxes.centres(photo.window))
            window = turn.enclosing(photo.window)
            size = np.full(2, extents(window))
            for step in self.scales.steps(photo.width, photo.height, reach.min_size, size):
                yield from Frame.over(window, 2 * step)._replace(turn=turn).tiles(_TILE, REACH + 1)


@dataclass(frozen=True, eq=False)
class Head:
    members: tuple[Layers, ...]
    """Networks that were trained apart. Their outputs are averaged."""
    range: HeadRange

    def votes(self, photo: Photo, reach: SearchRange, threads: int = 1) -> Votes:
        """The votes of all levels, best first."""
        classes = len(self.members[0].output_bias) - BOX
        none = Votes(np.zeros((0, 4)), np.zeros((0, classes), np.float32))
        tiles = list(self.range.tiles(photo, reach))
        found = Workers(threads).map("", partial(self._in_tile, photo), tiles)
        votes = Votes._make(map(np.concatenate, zip(none, *found, strict=True)))
        best = votes.probabilities.max(axis=1)
        room = min(np.count_nonzero(best > _STRONG) + _WEAK_VOTES, _MAX_VOTES)
        return votes.take(np.argsort(-best, kind="stable")[:room])

    def _in_tile(self, photo: Photo, tile: tuple[Frame, tuple[slice, slice]]) -> Votes:
        frame, own = tile
        places = frame.middles()
        inside, owned = photo.holds(places), np.zeros(places.shape[:2], bool)
        owned[own] = True
        inputs, around = describe(photo.view(frame, CELL))[inside], neighbours(inside[None])
        if photo.tokens:
            inputs = np.hstack([inputs, sample_tokens(photo.tokens, places[inside], frame.step)])
        outputs = np.mean([member.forward(inputs, around)[0] for member in self.members], axis=0)
        kept = owned[inside] & (outputs[:, BOX:].max(axis=1) > _FAINTEST)
        cells = np.tile(np.argwhere(inside)[kept, ::-1] + 0.5, 2)
        found = frame.turn.enclosing(frame.to_photo(cells + decoded(outputs[kept])))
        votes = Votes(boxes.clipped(found, photo.width, photo.height), expit(outputs[kept, BOX:]))
        return votes.take(np.flatnonzero(boxes.areas(votes.boxes) >= _VISIBLE * boxes.areas(found)))

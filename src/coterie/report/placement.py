"""Where labels go in a picture, so that none covers another or hides an object."""

from collections.abc import Sequence

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts import boxes

Size = tuple[int, int]
_MOST_HIDDEN = 0.45
"""The share of any box that one label may cover."""
_HABIT = 0.02
"""The cost of each step down the list of places, in boxes covered. It keeps labels in line."""


def place_labels(
    objects: Floats, sizes: Sequence[Size], picture: Size, taken: Floats
) -> list[Floats | None]:
    """A rectangle at the edge of each object's box, or None where there is no room.

    Earlier objects choose first. No rectangle overlaps another, or one that is `taken`.
    """
    placed: list[Floats | None] = []
    for k, size in enumerate(sizes):
        places = _around(objects[k], size, picture)
        hidden = boxes.covered(objects, places)
        free = ~boxes.intersections(places, taken).any(axis=1)
        free &= (hidden.max(axis=0) <= _MOST_HIDDEN) & (places[:, 2:] <= picture).all(axis=1)
        # A label that lies on another box would be read as that box's.
        astray = np.delete(boxes.covered(places, objects), k, axis=1).max(axis=1, initial=0)
        costs = hidden.sum(axis=0) + astray / 2 + _HABIT * np.arange(len(places))
        placed.append(places[free][costs[free].argmin()] if free.any() else None)
        if (place := placed[-1]) is not None:
            taken = np.vstack([taken, place])
    return placed


def place_legend(objects: Floats, size: Size, picture: Size) -> Floats | None:
    """The corner of the picture where it hides least, if it leaves most of the picture free."""
    room = np.subtract(picture, size)
    if room.min() < 0 or 4 * np.prod(size) > np.prod(picture):
        return None
    starts = room * np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
    corners = np.hstack([starts, starts + size])
    return np.asarray(corners[boxes.covered(objects, corners).sum(axis=0).argmin()])


def _around(box: Floats, size: Size, picture: Size) -> Floats:
    """Places that touch the box, in order of preference, moved into the picture."""
    (left, top, right, bottom), (width, height) = box.round(), size
    rows = top - height, top, bottom - height, bottom
    starts = [(x, y) for x in (left, right - width) for y in rows]
    starts += [(x, y) for x in (right, left - width) for y in (top, bottom - height)]
    within = np.clip(starts, 0, np.maximum(np.subtract(picture, size), 0))
    return np.hstack([within, within + size])

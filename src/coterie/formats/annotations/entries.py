"""From the boxes that a reader found to a data set's entries."""

import logging
import os
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coterie._base.errors import InputError
from coterie._base.images import image_size
from coterie._base.messages import shown
from coterie.formats.annotations.documents import numbers
from coterie.parts import Dataset, boxes
from coterie.parts.dataset import UNNAMED, Entry, Label

_log = logging.getLogger("coterie")
_SAMPLE = 100
_YES = {"1", "true", "yes", "y", "x"}
_NO = {"0", "false", "no", "n", "", "-", "na", "n/a", "nan", "none", "null", "unspecified"}


class Box(NamedTuple):
    corners: Sequence[float]
    name: str | None = UNNAMED
    ignored: bool = False


class Sheet(NamedTuple):
    """What a file about one image holds."""

    image_names: list[str]
    """As recorded, and often stale."""
    boxes: list[Box]
    size: Sequence[Any]


def entry(
    image: Path, found: Sequence[Box], id: Label, size: Sequence[Any] = (), as_sizes: bool = False
) -> Entry:
    """`size` is the width and height as recorded. Tools that do not know them write 0."""
    sides = [round(side) for side in numbers(list(size)) if 1 <= side < 1e9]
    return Entry(
        image,
        np.array([box.corners for box in found], float).reshape(-1, 4),
        tuple(box.name and unicodedata.normalize("NFC", box.name) for box in found),
        np.array([box.ignored for box in found], bool),
        id,
        (sides[0], sides[1]) if len(sides) == 2 else None,
        as_sizes,
    )


def of_sheets(listed: Sequence[Entry]) -> Dataset:
    """A few broken files are faults of their images. If all are, there is no data set."""
    if listed and listed[0].fault and all(one.fault for one in listed):
        raise InputError(listed[0].fault)
    return Dataset._assemble(listed)


def extent(points: Sequence[float]) -> list[float]:
    """The box around points given as x, y, x, y, ..."""
    xs, ys = points[::2], points[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]


def is_set(flag: Any, place: str) -> bool:
    """Whether a box is marked to be ignored. Open Images writes -1 where it does not know."""
    if not isinstance(flag, str):
        return bool(flag)
    if (word := flag.strip().lower()) in _YES or word in _NO:
        return word in _YES
    if not (values := numbers([word])):
        raise InputError(f"{place}: expected 1 or 0 for an ignored box or not, found {shown(flag)}")
    return values[0] > 0


def once_each(dataset: Dataset, place: Path) -> Dataset:
    """Join the entries of one photo, or the objects of each would be background in the other."""
    by_photo: dict[str, list[Entry]] = {}
    for one in dataset._entries:
        by_photo.setdefault(os.path.abspath(one.place), []).append(one)  # noqa: PTH100
    if repeated := [same[0].place for same in by_photo.values() if len(same) > 1]:
        message = "%s: joining the boxes of images that are listed more than once (%d, such as %s)"
        _log.warning(message, place, len(repeated), repeated[0])
    return Dataset._assemble(map(_joined, by_photo.values()), dataset._class_ids)


def _joined(same: list[Entry]) -> Entry:
    if len(same) == 1:
        return same[0]
    rows = dict.fromkeys(
        (tuple(box), name, ignored)
        for one in same
        for box, name, ignored in zip(one.boxes, one.classes, one.ignored, strict=True)
    )
    return same[0]._replace(
        boxes=np.array([row[0] for row in rows]).reshape(-1, 4),
        classes=tuple(row[1] for row in rows),
        ignored=np.array([row[2] for row in rows], bool),
        fault=next((one.fault for one in same if one.fault), None),
    )


def warn_of_corners(listed: Sequence[Entry], place: Path) -> None:
    """Of x2 and y2 written for width and height: they exceed x1 and y1, and boxes overshoot."""
    boxed = [one for one in listed if len(one.boxes)]
    every = np.vstack([np.zeros((0, 4)), *(one.boxes for one in boxed)])
    if not boxed or (boxes.sizes(every) > every[:, :2]).all(axis=1).mean() < 0.95:
        return
    leaving = seen = 0
    for one in boxed[:: 1 + len(boxed) // _SAMPLE]:
        with suppress(InputError):
            bounds = np.add(one.size or image_size(one.place), 2)
            fits_as_corners = (boxes.sizes(one.boxes) <= bounds).all(axis=1)
            leaving += int((fits_as_corners & (one.boxes[:, 2:] > bounds).any(axis=1)).sum())
            seen += len(one.boxes)
    if leaving >= max(2, seen / 5):
        _log.warning(
            "%s: the boxes look like x1, y1, x2, y2, but x, y, width, height is expected: "
            "%d%% of them leave the image",
            place,
            100 * leaving / seen,
        )

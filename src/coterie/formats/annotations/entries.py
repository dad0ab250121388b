"""From the boxes that a reader found to a data set's entries."""

import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie._base.warnings import warn
from coterie.formats.annotations.documents import numbers
from coterie.parts.dataset import UNNAMED, Dataset, Entry, Label, assembled

_YES = {"1", "true", "yes", "y", "x"}
_NO = {"0", "false", "no", "n", "", "-", "na", "n/a", "nan", "none", "null", "unspecified"}


class Box(NamedTuple):
    corners: Sequence[float]
    name: str | None = UNNAMED
    ignored: bool = False


class ImageBoxes(NamedTuple):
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


def of_files(listed: Sequence[Entry]) -> Dataset:
    """A few broken files are faults of their images. If all are, there is no data set."""
    if listed and listed[0].fault and all(one.fault for one in listed):
        raise InputError(listed[0].fault)
    return assembled(listed)


def with_unlabelled(listed: list[Entry], bare: Sequence[Path], meaning: str) -> list[Entry]:
    """Add the `bare` photos, which have no annotation file, if their `meaning` is background."""
    if bare:
        what = "Taking for background" if meaning == "background" else "Leaving out"
        warn(f"{what} the images without an annotation file ({len(bare)}, such as {bare[0]}).")
    if not bare or meaning != "background":
        return listed
    every = listed + [entry(photo, [], 0) for photo in bare]
    every.sort(key=lambda one: Path(one.place))
    return [one._replace(id=k) for k, one in enumerate(every, start=1)]


def turned(corners: Sequence[float], radians: float) -> list[float]:
    """The upright box that holds this one, once it is turned about its middle."""
    x1, y1, x2, y2 = corners
    cos, sin = abs(math.cos(radians)), abs(math.sin(radians))
    wider = round(((x2 - x1) * (cos - 1) + (y2 - y1) * sin) / 2, 9)
    taller = round(((y2 - y1) * (cos - 1) + (x2 - x1) * sin) / 2, 9)
    return [x1 - wider, y1 - taller, x2 + wider, y2 + taller]


def rotation(degrees: Any, place: str) -> float:
    """CVAT's attribute of that name, in radians."""
    if not (values := numbers([degrees or 0])):
        raise InputError(f"{place}: expected a rotation in degrees, found {shown(str(degrees))}")
    return math.radians(values[0])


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

"""What shows only in a whole data set: repeats, spellings, and boxes that do not fit photos."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from operator import sub
from pathlib import Path

import numpy as np

from coterie._base.errors import InputError
from coterie._base.images import image_size
from coterie._base.warnings import warn
from coterie.formats.annotations.paths import whole
from coterie.formats.names import folded
from coterie.parts import boxes
from coterie.parts.dataset import Dataset, Entry, Label, is_named

_Row = tuple[tuple[float, ...], Label | None, bool]
"""A box, its class, and whether it is ignored."""
_SAMPLE = 100
_SLACK = 2
"""Pixels by which tools may differ, in rounding and in where they count from."""


def once_each(listed: Sequence[Entry], place: Path) -> list[Entry]:
    """Join the entries of each photo, and keep one of each box that is written twice."""
    by_photo: dict[Path, list[Entry]] = {}
    for one in listed:
        by_photo.setdefault(whole(one.place), []).append(one)
    joined = list(map(_joined, by_photo.values()))
    if repeated := [same[0].place for same in by_photo.values() if len(same) > 1]:
        count = f"{len(repeated)}, such as {repeated[0]}"
        warn(f"{place}: joining the boxes of images that are listed more than once ({count})")
    if count_lost := sum(len(one.boxes) for one in listed) - sum(len(one.boxes) for one in joined):
        warn(f"{place}: counting repeated boxes once ({count_lost})")
    return joined


def _rows(one: Entry) -> list[_Row]:
    return list(zip(map(tuple, one.boxes.tolist()), one.classes, one.ignored.tolist(), strict=True))


def _joined(same: list[Entry]) -> Entry:
    # Some converters list a photo anew for each box. Otherwise, near boxes are one object.
    if same[0].source or any(len(one.boxes) > 1 for one in same):
        for one, other in pairwise(same):
            ours, theirs = set(_rows(one)), set(_rows(other))
            own, new = ([row[0] for row in rows] for rows in (ours - theirs, theirs - ours))
            if own and new and (boxes.iou(np.array(own), np.array(new)) > 0.5).any():
                files = f" ({one.source} and {other.source})" if one.source else ""
                raise InputError(f"{one.place}: is annotated twice, differently{files}; keep one")
    rows = dict.fromkeys(row for one in same for row in _rows(one))
    return same[0]._replace(
        boxes=np.array([row[0] for row in rows]).reshape(-1, 4),
        classes=tuple(row[1] for row in rows),
        ignored=np.array([row[2] for row in rows], bool),
        fault=next((one.fault for one in same if one.fault), None),
    )


def one_spelling(listed: list[Entry], place: Path, declared: bool) -> list[Entry]:
    """Give classes that differ only in letter case or spacing their commonest spelling.

    They stay apart if the file has `declared` each in a list, or if they are single letters.
    """
    first, usual = dict[str, Label](), dict[Label | None, Label | None]()
    for name, _ in Counter(name for one in listed for name in one.classes if name).most_common():
        key = folded(text) if len(text := str(name)) > 1 else text
        if (other := first.setdefault(key, name)) != name:
            usual[name] = name if declared else other
            verdict = "are listed as different classes" if declared else "are read as one class"
            warn(f'{place}: "{other}" and "{name}" {verdict}')
    return [one._replace(classes=tuple(usual.get(c, c) for c in one.classes)) for one in listed]


def upright_sizes(listed: list[Entry]) -> list[Entry]:
    """Label Studio records a turned photo's size as it is stored, but its boxes as it is shown.

    Other tools give both as stored, which is a fault. Only boxes that fit one way tell them apart.
    """

    def fits(one: Entry, order: int) -> bool:
        """Whether the boxes fit the recorded size (`order` 1), or its reverse (-1)."""
        return not one.size or (one.boxes[:, 2:] <= np.add(one.size[::order], _SLACK)).all().item()

    def is_turned(one: Entry) -> bool:
        with suppress(InputError):
            return bool(one.size and one.size[::-1] == image_size(one.place))
        return False

    if not any(not fits(one, 1) and fits(one, -1) and is_turned(one) for one in listed):
        return listed
    turned = {k: one for k, one in enumerate(listed) if is_turned(one)}
    if not all(fits(one, -1) for one in turned.values()):
        return listed
    return [one._replace(size=None) if k in turned else one for k, one in enumerate(listed)]


def check_not_corners(listed: Sequence[Entry], place: Path) -> None:
    """Refuse x2 and y2 written for width and height: they exceed x1 and y1, and boxes overshoot."""
    boxed = [one for one in listed if len(one.boxes) and one.as_sizes]
    every = np.vstack([np.zeros((0, 4)), *(one.boxes for one in boxed)])
    if not boxed or (boxes.sizes(every) > every[:, :2]).all(axis=1).mean() < 0.95:
        return
    leaving = seen = 0
    for one in boxed[:: 1 + len(boxed) // _SAMPLE]:
        with suppress(InputError):
            bounds = np.add(one.size or image_size(one.place), _SLACK)
            fits_as_corners = (boxes.sizes(one.boxes) <= bounds).all(axis=1)
            leaving += int((fits_as_corners & (one.boxes[:, 2:] > bounds).any(axis=1)).sum())
            seen += len(one.boxes)
    if leaving >= max(2, seen / 5):
        raise InputError(
            f"{place}: expected x, y, width, height, but the boxes look like x1, y1, x2, y2: "
            f"{leaving / seen:.0%} of them leave the image; convert them, or clip them to it"
        )


def agree(first: Dataset, second: Dataset) -> bool:
    """Whether two kinds of annotation have the same objects on the same photos."""

    def alike(one: _Row, other: _Row) -> bool:
        names = {str(row[1]).casefold() for row in (one, other) if is_named(row[1])}
        return len(names) < 2 and max(map(abs, map(sub, one[0], other[0]))) <= _SLACK

    def covered(some: Dataset, others: Dataset) -> bool:
        theirs = {whole(one.place): _rows(one) for one in others.entries}
        objects = (
            (whole(one.place), row) for one in some.entries for row in _rows(one) if not row[2]
        )
        return all(
            any(alike(row, twin) for twin in theirs.get(photo, ())) for photo, row in objects
        )

    return covered(first, second) and covered(second, first)

"""What shows only in a whole data set: repeats, spellings, and boxes that do not fit photos."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np

from coterie._base.errors import InputError
from coterie._base.images import image_size
from coterie._base.warnings import warn
from coterie.formats.annotations.paths import whole
from coterie.parts import boxes
from coterie.parts.dataset import Dataset, Entry, Label, is_named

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


def _rows(one: Entry) -> list[tuple[tuple[float, ...], Label | None, bool]]:
    return list(zip(map(tuple, one.boxes.tolist()), one.classes, one.ignored.tolist(), strict=True))


def _joined(same: list[Entry]) -> Entry:
    for one, other in combinations(same if len(same) < _SAMPLE else same[:2], 2):
        theirs = set(_rows(other))
        own = one.boxes[[row not in theirs for row in _rows(one)] or slice(0)]
        new = other.boxes[[row not in set(_rows(one)) for row in _rows(other)] or slice(0)]
        if (boxes.iou(own, new) > 0.5).any() and max(
            len(one.boxes), len(other.boxes), 2 * bool(one.source)
        ) > 1:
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
        key = re.sub(r"\s+|(?<=\d)\.0+$", "", unicodedata.normalize("NFKC", str(name)))
        if (other := first.setdefault(key.casefold() if len(key) > 1 else key, name)) != name:
            usual[name] = name if declared else other
            verdict = "are listed as different classes" if declared else "are read as one class"
            warn(f'{place}: "{other}" and "{name}" {verdict}')
    return [one._replace(classes=tuple(usual.get(c, c) for c in one.classes)) for one in listed]


def upright_sizes(listed: list[Entry]) -> list[Entry]:
    """Label Studio records a turned photo's size as it is stored, but its boxes as it is shown.

    Other tools give both as stored, which is a fault. Only boxes that fit one way tell them apart.
    """

    def fits(one: Entry, size: Sequence[int]) -> bool:
        return bool((one.boxes[:, 2:] <= np.add(size, _SLACK)).all())

    def is_turned(one: Entry, size: tuple[int, int]) -> bool:
        with suppress(InputError):
            return image_size(one.place) == size[::-1]
        return False

    sized = [(k, one, one.size) for k, one in enumerate(listed) if one.size]
    if not any(
        not fits(one, size) and fits(one, size[::-1]) and is_turned(one, size)
        for _, one, size in sized
    ):
        return listed
    turned = {k: size[::-1] for k, one, size in sized if is_turned(one, size)}
    if not all(fits(listed[k], size) for k, size in turned.items()):
        return listed
    return [one._replace(size=turned.get(k, one.size)) for k, one in enumerate(listed)]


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

    def covered(some: Dataset, others: Dataset) -> bool:
        rows = {whole(one.place): _rows(one) for one in others.entries}
        return all(
            any(
                max(abs(a - b) for a, b in zip(box, twin, strict=True)) <= _SLACK
                and (
                    str(name).casefold() == str(its).casefold()
                    or not (is_named(name) and is_named(its))
                )
                for twin, its, _ in rows.get(whole(one.place), ())
            )
            for one in some.entries
            for box, name, ignored in _rows(one)
            if not ignored
        )

    return covered(first, second) and covered(second, first)

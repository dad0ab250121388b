"""YOLO labels: a text file per image, with a class number and fractions of the image a line."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from coterie._base.errors import InputError
from coterie._base.images import image_size
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.paths import above, names_in
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset

CLASSES = "classes.txt"
_LISTS = (CLASSES, "labels.txt", "_darknet.labels", "data.yaml", "data.yml", "dataset.yaml")


class Classes(NamedTuple):
    names: Mapping[int, str]
    """Where there are none, the numbers serve as names."""
    source: Path
    keypoints: bool = False
    """Whether the numbers after a box are a pose, and the line no polygon."""


def read(labels: Mapping[Path, Path | None], style: TableStyle, given: Classes | None) -> Dataset:
    """`labels` has each image's file. An image without one shows no object."""
    nearest = cache(lambda folder: _nearest_classes(folder, style))
    if bare := [photo for photo, label in labels.items() if label is None]:
        message = "Taking images without a label file for background (%d, such as %s)."
        logging.getLogger("coterie").warning(message, len(bare), bare[0])
    listed = []
    for number, (photo, label) in enumerate(sorted(labels.items()), start=1):
        found, fault = list[Box](), None
        if label:
            classes = given or nearest(label.parent)
            try:
                found = _boxes(label, style, classes)
            except InputError as error:
                fault = str(error)
        entry = entries.entry(photo, found, number, as_sizes=True)._replace(fault=fault)
        listed.append(entry)
        # An unreadable image is named later, with all other faults, and can then be skipped.
        with suppress(InputError):
            if found:
                entry.boxes[:] *= 2 * image_size(photo)
    return entries.of_sheets(listed)


def is_class_list(path: Path) -> bool:
    return path.name.lower() in _LISTS or path.suffix.lower() == ".names"


def read_classes(path: Path, style: TableStyle) -> Classes:
    """From a name on each line, or from the ``names`` of a YAML file."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        lines = map(str.strip, documents.read_text(path, style).splitlines())
        return Classes(dict(enumerate(filter(None, lines))), path)
    document = documents.read_yaml(path, style)
    if not isinstance(document, dict) or not document.keys() & {"names", "nc"}:
        raise InputError(f'{path}: expected a YOLO data set, which has "names"')
    names = document.get("names", [])
    if isinstance(names, list):
        names = {str(k): name for k, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        key.isdecimal() and len(key) < 10 and isinstance(name, str) for key, name in names.items()
    ):
        raise InputError(f'{path}: expected "names" as a list, or as lines such as "0: cat"')
    numbered = {int(key): name.strip() or key for key, name in names.items()}
    return Classes(numbered, path, "kpt_shape" in document)


def _nearest_classes(folder: Path, style: TableStyle) -> Classes:
    for home in (above(folder, level) for level in range(4)):
        for name in names_in(home):
            if is_class_list(home / name):
                return read_classes(home / name, style)
    return Classes({}, folder)


def _has_visibilities(words: list[str]) -> bool:
    """Each keypoint of a pose may end in 0, 1 or 2. No polygon has a 2, for a visible one."""
    flags = set(documents.numbers(words[7::3]))
    return len(words) % 3 == 2 and 2 in flags and flags <= {0, 1, 2}


def _boxes(path: Path, style: TableStyle, classes: Classes) -> list[Box]:
    found = []
    for number, line in enumerate(documents.read_text(path, style).splitlines(), start=1):
        if not (words := line.split()):
            continue
        place = f"{path}, line {number}"
        # A sixth number is a score.
        is_box = classes.keypoints or len(words) == 6 or _has_visibilities(words)
        values = documents.numbers(words[:5] if is_box else words)
        if len(values) < 5 or len(values) % 2 == 0 or values[0] < 0 or values[0] % 1:
            hint = "" if line.isascii() else f"; every file must be {style.encoding} text"
            raise InputError(
                f"{place}: expected a class number, then x, y, width, height or a polygon, "
                f"found {shown(line)}{hint}"
            )
        index, shape = int(values[0]), values[1:]
        if not -1 <= min(shape) <= max(shape) <= 2:
            raise InputError(f"{place}: expected fractions of the image, found {shown(line)}")
        if classes.names and index not in classes.names:
            raise InputError(f"{place}: {classes.source} has no name for class {index}")
        x, y, width, height = shape[:4]
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        name = classes.names.get(index, str(index))
        found.append(Box(box if len(shape) == 4 else entries.extent(shape), name))
    return found

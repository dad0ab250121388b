"""ETHZ Shape Classes: ``NAME_CLASS.groundtruth`` beside ``NAME.jpg``, with a box on each line."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie.formats.annotations import entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import PhotoIndex
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import files_under
from coterie.formats.lines import Lines
from coterie.parts.dataset import UNNAMED, Dataset, assembled

SUFFIX = ".groundtruth"
_COMPANION = re.compile(r"(.*)(?:_edges|\.mask\.\d+|_\w+_outlines)")
"""Edge maps and masks lie beside the photos, and are not photos."""


def read(folder: Path, options: DatasetOptions) -> Dataset:
    """Every photo under the folder. One without a ``.groundtruth`` file shows no object."""
    home, lookup = Path(options.images or folder), PhotoIndex()
    photos = {path.with_suffix(""): path for path in files_under(home)}
    for stem in list(photos):
        if (match := _COMPANION.fullmatch(stem.name)) and stem.with_name(match[1]) in photos:
            del photos[stem]
    found = defaultdict[Path, list[Box]](list)
    for path in files_under(folder, (SUFFIX,)):
        stem, name = _photo_and_class(home / path.relative_to(folder), photos)
        photos[stem] = lookup.named(stem) or Path(f"{stem}.jpg")
        found[stem] += [Box(box, name) for box in _boxes(path).tolist()]
    return assembled(
        entries.entry(photos[stem], found[stem], number)
        for number, stem in enumerate(sorted(photos), start=1)
        if stem in found or options.unlabelled != "skip"
    )


def _photo_and_class(path: Path, photos: dict[Path, Path]) -> tuple[Path, str]:
    """Both may hold underscores, so the longest name that is a photo's wins."""
    words = path.stem.split("_")
    readings = [
        (path.parent / "_".join(words[:k]), "_".join(words[k:]).lower() or UNNAMED)
        for k in [*range(len(words) - 1, 0, -1), len(words)]
    ]
    return next((reading for reading in readings if reading[0] in photos), readings[0])


def _boxes(path: Path) -> Floats:
    content = files.read_bytes(path)
    if b"," in content and re.search(rb"\d,\d", content) and re.search(rb"\d[ \t;]+\d", content):
        raise InputError(f"{path}: expected decimal points, found decimal commas")
    lines = Lines(content.translate(bytes.maketrans(b",;", b"  ")), str(path))
    records = lines.records(lines.other_than(b""), "X1 Y1 X2 Y2")
    return np.column_stack([records.numbers(field) for field in range(4)])

"""TUD's ``.idl``: a line per image, as in ``"a.png": (x1, y1, x2, y2):score, (...);``."""

import re
from itertools import count
from pathlib import Path

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.options import DatasetOptions
from coterie.parts.dataset import Dataset, assembled

_NUMBER = r"\s*([-+]?\d+(?:\.\d*)?)\s*"
_BOX = re.compile(rf"\({_NUMBER},{_NUMBER},{_NUMBER},{_NUMBER}\)(?:\s*:\s*[-+\w./]*\w)?")
_LINE = re.compile(r'"([^"]+)"(.*)')


def read(path: Path, options: DatasetOptions) -> Dataset:
    """Corners come in any order, and scores mean nothing. There is one class."""
    text = documents.read_text(path, options.style)
    found: dict[str, list[Box]] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        if not match or _BOX.sub("", match[2]).strip(":,;. \t"):
            raise InputError(
                f'{path}, line {number}: expected "image": (x1, y1, x2, y2), ..., '
                f"found {shown(line)}"
            )
        found.setdefault(match[1], []).extend(
            Box(entries.extent(list(map(float, corners)))) for corners in _BOX.findall(match[2])
        )
    photos = listed_images(path, list(found), options.images)
    return assembled(map(entries.entry, photos, found.values(), count(1)))

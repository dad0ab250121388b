"""TUD's ``.idl``: a line per image, as in ``"a.png": (x1, y1, x2, y2):score, (...);``."""

import re
from pathlib import Path

import numpy as np

from coterie import files
from coterie.errors import InputError
from coterie.formats.annotations.paths import image_path
from coterie.formats.messages import shown
from coterie.parts import Dataset
from coterie.parts.dataset import UNNAMED, Entry

_NUMBER = r"\s*([-+]?\d+(?:\.\d*)?)\s*"
_BOX = re.compile(rf"\({_NUMBER},{_NUMBER},{_NUMBER},{_NUMBER}\)(?:\s*:\s*[-+\w./]*\w)?")
_LINE = re.compile(r'"([^"]+)"(.*)')


def read(path: Path) -> Dataset:
    """Corners come in any order, and scores mean nothing. There is one class."""
    try:
        text = files.read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: expected UTF-8 text; save it again as that") from error
    found: dict[str, list[tuple[str, ...]]] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        if not match or _BOX.sub("", match[2]).strip(":,;. \t"):
            raise InputError(
                f'{path}, line {number}: expected "image": (x1, y1, x2, y2), ..., '
                f"found {shown(line)}"
            )
        found.setdefault(match[1], []).extend(_BOX.findall(match[2]))
    return Dataset._assemble(
        Entry(
            image_path(path.parent, name),
            np.sort(np.array(corners, float).reshape(-1, 2, 2), axis=1).reshape(-1, 4),
            (UNNAMED,) * len(corners),
            np.zeros(len(corners), bool),
            number,
        )
        for number, (name, corners) in enumerate(found.items(), start=1)
    )

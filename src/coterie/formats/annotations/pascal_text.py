"""PASCAL Annotation Version 1.00, as in Penn-Fudan and INRIA Person: a text file per image."""

import re
from pathlib import Path

from coterie._base import files
from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie._base.text import decoded
from coterie.formats.annotations.entries import Box, ImageBoxes
from coterie.formats.tables import TableStyle

_POINT = r"\(\s*(-?\d{1,9}(?:\.\d+)?)\s*,\s*(-?\d{1,9}(?:\.\d+)?)\s*\)"
_BOX = re.compile(rf'Bounding box for object \d+ "([^"]+)"[^:]*:\s*{_POINT}\s*-\s*{_POINT}')
_ORIGIN = re.compile(rf"Top left pixel co-?ordinates\s*:\s*{_POINT}")
_IMAGE = re.compile(r'Image filename\s*:\s*"([^"\n]+)"')
_SIZE = re.compile(r"Image size \(X x Y x C\)\s*:\s*(\d+) x (\d+)")
_COUNT = re.compile(r"Objects with ground truth\s*:\s*(\d{1,9})")
_DATABASE = re.compile(rb"(?m)^Database *:[^\r\n]*")
"""INRIA's files have a Latin-1 accent in this line, which is not needed."""
_LABEL = re.compile(r"PAS([a-z]+)(\w*)")
"""The class, and then a pose or a state, as in PASpersonWalking."""


def read(path: Path, style: TableStyle) -> ImageBoxes:
    text = decoded(_DATABASE.sub(b"", files.read_bytes(path)), str(path), style.encoding)
    if not (image := _IMAGE.search(text)):
        raise InputError(f'{path}: expected PASCAL annotations, which have an "Image filename"')
    origin = _ORIGIN.search(text)
    left, top = map(float, origin.groups()) if origin else (1, 1)
    found = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line.startswith("Bounding box"):
            continue
        if not (box := _BOX.match(line)):
            raise InputError(
                f"{path}, line {number}: expected a box as (Xmin, Ymin) - (Xmax, Ymax), "
                f"found {shown(line.rpartition(':')[2].strip())}"
            )
        x1, y1, x2, y2 = map(float, box.groups()[1:])
        name, state = label.groups() if (label := _LABEL.fullmatch(box[1])) else (box[1], "")
        corners = [x1 - left, y1 - top, x2 - left + 1, y2 - top + 1]
        found.append(Box(corners, name, "Difficult" in state))
    if (count := _COUNT.search(text)) and int(count[1]) > len(found):
        raise InputError(f"{path}: expected {count[1]} boxes, found {len(found)}; is it truncated?")
    size = _SIZE.search(text)
    return ImageBoxes([image[1]], found, size.groups() if size else ())

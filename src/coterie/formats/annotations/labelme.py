"""LabelMe: a JSON file of shapes per image."""

import math
from pathlib import Path
from typing import Any

from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box, ImageBoxes
from coterie.formats.tables import TableStyle
from coterie.parts.dataset import UNNAMED

_WITHOUT_AREA = ("point", "points", "line")
_IGNORE, _BACKGROUND = "__ignore__", "_background_"


def read(path: Path, style: TableStyle) -> ImageBoxes:
    """Shapes with the same label and group are pieces of one object."""
    document = documents.read_json(path, style)
    objects: dict[tuple[str, str], Box] = {}
    with located(str(path)):
        if not isinstance(document, dict) or "shapes" not in document:
            raise InputError('expected LabelMe annotations, which have "shapes"')
        for place, shape in documents.records(document, "shapes"):
            name = str(documents.field(place, shape, "label", str | int)).strip() or UNNAMED
            if shape.get("shape_type") in _WITHOUT_AREA or name == _BACKGROUND:
                continue
            group, points = shape.get("group_id"), _outline(place, shape)
            is_flat = len({*points[::2]}) == 1 or len({*points[1::2]}) == 1
            if is_flat and shape.get("shape_type") == "linestrip":
                continue
            key = name, (str(group) if isinstance(group, int | str) and group != "" else place)
            points += objects[key].corners if key in objects else []
            ignored = name == _IGNORE or _is_difficult(place, shape)
            objects[key] = Box(entries.extent(points), None if name == _IGNORE else name, ignored)
    image = document.get("imagepath")
    size = document.get("imagewidth"), document.get("imageheight")
    names = [image] if image and isinstance(image, str) else []
    return ImageBoxes(names, list(objects.values()), size)


def _outline(place: str, shape: dict[str, Any]) -> list[float]:
    points = list(map(documents.numbers, documents.field(place, shape, "points", list)))
    if len(points) < 2 or any(len(point) != 2 for point in points):
        found = documents.quoted(shape["points"])
        raise InputError(f'{place}: expected "points" as two or more [x, y], found {found}')
    if shape.get("shape_type") == "circle":
        (x, y), radius = points[0], math.dist(*points[:2])
        return [x - radius, y - radius, x + radius, y + radius]
    return [value for point in points for value in point]


def _is_difficult(place: str, shape: dict[str, Any]) -> bool:
    flags = documents.lowered(shape["flags"]) if isinstance(shape.get("flags"), dict) else {}
    return any(entries.is_set((shape | flags).get(key), place) for key in ("difficult", "ignore"))

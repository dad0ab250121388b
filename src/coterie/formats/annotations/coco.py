"""COCO JSON: annotation files in, results out."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from coterie import files
from coterie.errors import InputError
from coterie.formats.annotations.paths import image_path
from coterie.formats.messages import located, shown
from coterie.parts import Dataset, Detections, boxes
from coterie.parts.dataset import UNNAMED, Entry, Label
from coterie.problem.arrays import Floats


def read(path: Path) -> Dataset:
    document = files.parse_json(files.read_bytes(path), str(path))
    with located(str(path)):
        if not isinstance(document, dict) or "images" not in document:
            raise InputError('expected COCO annotations, which have "images" and "annotations"')
        categories = _by_id(document, "categories")
        names = {key: _field(*item, "name", str).strip() for key, item in categories.items()}
        images = _by_id(document, "images")
        rows: dict[str, list[tuple[list[float], str, bool]]] = {key: [] for key in images}
        for place, record in _records(document, "annotations"):
            name = names[_reference(place, record, "category_id", names)] if names else UNNAMED
            ignored = any(record.get(key) not in (None, 0, "0") for key in ("iscrowd", "ignore"))
            box = _box(place, record)
            rows[_reference(place, record, "image_id", images)].append((box, name, ignored))
        entries = [_entry(path.parent, *images[key], rows[key]) for key in images]
    return Dataset._assemble(entries, {names[k]: item[1]["id"] for k, item in categories.items()})


def write(path: Path, dataset: Dataset, file_names: list[str]) -> None:
    """The boxes that are not ignored, with ids from 1."""
    images, categories = enumerate(file_names, start=1), list(enumerate(dataset.class_names, 1))
    objects = [
        {
            "image_id": image,
            "category_id": category,
            "bbox": _bbox(box),
            "area": boxes.areas(box).item(),
        }
        for image, entry in enumerate(dataset._entries, start=1)
        for category, name in categories
        for box in entry.objects(name)
    ]
    document = {
        "images": [{"id": k, "file_name": name} for k, name in images],
        "annotations": [{"id": k, **one, "iscrowd": 0} for k, one in enumerate(objects, start=1)],
        "categories": [{"id": k, "name": str(name)} for k, name in categories],
    }
    files.write_bytes(path, json.dumps(document).encode())


def results(
    found: Detections, image_id: Label, file_name: str, class_ids: dict[Label, Label]
) -> list[Any]:
    """One image's detections as records that pycocotools loads. Classes need an id to be kept."""
    return [
        {
            "image_id": image_id,
            "file_name": file_name,
            "category_id": class_ids[name],
            "category": name,
            "bbox": _bbox(box),
            "score": float(score),
            "parts": [_bbox(part) for part in parts if np.isfinite(part).all()],
        }
        for box, score, name, parts in zip(
            found.boxes, found.scores, found.classes.tolist(), found.parts, strict=True
        )
        if name in class_ids
    ]


def as_lines(records: list[Any]) -> list[str]:
    """A JSON list with a record on each line."""
    return ["[", *",\n".join(map(json.dumps, records)).splitlines(), "]"]


def _bbox(box: Floats) -> list[float]:
    return [round(float(value), 3) for value in (*box[:2], *boxes.sizes(box))]


def _entry(
    folder: Path, place: str, image: dict[str, Any], rows: list[tuple[list[float], str, bool]]
) -> Entry:
    size = image.get("width"), image.get("height")
    known = all(isinstance(side, int | float) and 0 < side < 1e9 for side in size)
    return Entry(
        image_path(folder, _field(place, image, "file_name", str)),
        np.array([row[0] for row in rows]).reshape(-1, 4),
        tuple(row[1] for row in rows),
        np.array([row[2] for row in rows], bool),
        image["id"],
        (round(image["width"]), round(image["height"])) if known else None,
    )


def _box(place: str, record: dict[str, Any]) -> list[float]:
    try:
        x, y, width, height = map(float, _field(place, record, "bbox", list))
    except (ValueError, TypeError, OverflowError):
        x = y = width = height = math.nan
    if not math.isfinite(x + y + width + height):
        found = shown(json.dumps(record.get("bbox")))
        raise InputError(f'{place}: expected "bbox" as [x, y, width, height], found {found}')
    return [x, y, x + width, y + height]


def _records(document: dict[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    records = document.get(key) or []
    if not isinstance(records, list):
        raise InputError(f'expected "{key}" to be a list')
    for k, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(f"{key}[{k}]: expected an object, found {shown(json.dumps(record))}")
        yield f"{key}[{k}]", record


def _by_id(document: dict[str, Any], key: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """Ids are compared as text, since some tools write 7 in one place and "7" in another."""
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for place, record in _records(document, key):
        if (number := str(_field(place, record, "id", int | str))) in found:
            raise InputError(f"{place}: the id {number} is also that of {found[number][0]}")
        found[number] = place, record
    return found


def _reference(place: str, record: dict[str, Any], key: str, known: dict[str, Any]) -> str:
    if (number := str(_field(place, record, key, int | str))) not in known:
        raise InputError(f'{place}: "{key}" is {number}, but no {key[:-3]} has that id')
    return number


def _field(place: str, record: dict[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(value := record.get(key), kind):
        found = shown(json.dumps(value)) if key in record else "none"
        raise InputError(f'{place}: expected a valid "{key}", found {found}')
    return value

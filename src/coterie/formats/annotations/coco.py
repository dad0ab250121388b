"""COCO annotations: one JSON file of images, categories and boxes."""

import json
from pathlib import Path
from typing import Any

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.documents import field, quoted
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.options import DatasetOptions
from coterie.parts import Dataset, boxes
from coterie.parts.dataset import UNNAMED, assembled


def read(path: Path, options: DatasetOptions) -> Dataset:
    document = documents.read_json(path, options.style)
    with located(str(path)):
        if not isinstance(document, dict) or "images" not in document:
            raise InputError(f'expected COCO annotations, which have "images"{documents.USE_COCO}')
        categories = _by_id(document, "categories")
        names = {key: field(*item, "name", str).strip() for key, item in categories.items()}
        images = _by_id(document, "images")
        found: dict[str, list[Box]] = {key: [] for key in images}
        used = set()
        for place, record in documents.records(document, "annotations"):
            category = _reference(place, record, "category_id", names) if names else ""
            used.add(category)
            ignored = any(entries.is_set(record.get(key), place) for key in ("iscrowd", "ignore"))
            box = Box(_corners(place, record), names.get(category, UNNAMED), ignored)
            found[_reference(place, record, "image_id", images)].append(box)
        file_names = [field(*item, "file_name", str) for item in images.values()]
    photos = listed_images(path, file_names, options.images)
    listed = []
    for photo, (key, (_, image)) in zip(photos, images.items(), strict=True):
        size = image.get("width"), image.get("height")
        subset = next((str(image[k]) for k in ("split", "subset") if image.get(k) is not None), "")
        entry = entries.entry(photo, found[key], image["id"], size, as_sizes=True)
        listed.append(entry._replace(subset=subset))
    # Roboflow adds a category without boxes, which may have the name of a real one.
    ranked = sorted(categories, key=used.__contains__)
    return assembled(listed, {names[key]: categories[key][1]["id"] for key in ranked})


def write(path: Path, dataset: Dataset, file_names: list[str]) -> None:
    """The boxes that are not ignored, with ids from 1."""
    images, categories = enumerate(file_names, start=1), list(enumerate(dataset.class_names, 1))
    objects = [
        {
            "image_id": image,
            "category_id": category,
            "bbox": bbox(box),
            "area": boxes.areas(box).item(),
        }
        for image, entry in enumerate(dataset.entries, start=1)
        for category, name in categories
        for box in entry.objects(name)
    ]
    document = {
        "images": [{"id": k, "file_name": name} for k, name in images],
        "annotations": [{"id": k, **one, "iscrowd": 0} for k, one in enumerate(objects, start=1)],
        "categories": [{"id": k, "name": str(name)} for k, name in categories],
    }
    files.write_bytes(path, json.dumps(document).encode())


def bbox(box: Floats) -> list[float]:
    return [round(float(value), 3) for value in (*box[:2], *boxes.sizes(box))]


def _corners(place: str, record: dict[str, Any]) -> list[float]:
    values = documents.numbers(record.get("bbox"))
    if len(values) != 4:
        found = quoted(record.get("bbox"))
        raise InputError(f'{place}: expected "bbox" as [x, y, width, height], found {found}')
    x, y, width, height = values
    for key in "rotation", "angle":
        if any(documents.numbers([record.get(key)])):
            raise InputError(
                f'{place}: "{key}" has no agreed meaning; give the upright box around the object'
            )
    extras = documents.lowered(record.get("attributes"))
    degrees = extras.get("rotation") if isinstance(extras, dict) else 0
    return entries.turned([x, y, x + width, y + height], entries.rotation(degrees, place))


def _id(place: str, record: dict[str, Any], key: str) -> str:
    """Ids are compared as text, since tools write 7 in one place, and "7" or 7.0 in another."""
    if isinstance(value := record.get(key), float) and value.is_integer():
        record[key] = int(value)
    return str(field(place, record, key, int | str))


def _by_id(document: dict[str, Any], key: str) -> dict[str, tuple[str, dict[str, Any]]]:
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    for place, record in documents.records(document, key):
        if (number := _id(place, record, "id")) in found:
            raise InputError(f"{place}: the id {number} is also that of {found[number][0]}")
        found[number] = place, record
    return found


def _reference(place: str, record: dict[str, Any], key: str, known: dict[str, Any]) -> str:
    if (number := _id(place, record, key)) not in known:
        raise InputError(f'{place}: "{key}" is {number}, but no {key[:-3]} has that id')
    return number

"""YOLO's ``data.yaml``, which names the classes and says where each set's images are."""

from functools import partial
from pathlib import Path
from typing import Any

from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie.formats.annotations import documents, yolo
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.paths import (
    above,
    files_under,
    is_file,
    is_folder,
    whole,
    written_path,
)
from coterie.formats.annotations.splits import Sets, role
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset

_KEYS = ("train", "val", "valid", "validation", "test")
_DEEPEST = 12


def sets(path: Path, style: TableStyle) -> Sets:
    """Exports list sets that they lack. Those are left out, but for the training set."""
    classes, document = yolo.read_classes(path, style), documents.read_yaml(path, style)
    found: Sets = {}
    for key in _KEYS:
        with located(str(path)):
            root = "".join(_texts(document, "path")[:1])
            places = {name: _find(path.parent, root, name) for name in _texts(document, key)}
        if any(places.values()) or (places and key == "train"):
            found[role(key)] = partial(_read, places, style, classes)
    return found


def _texts(document: dict[str, Any], key: str) -> list[str]:
    value = document.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in values):
        raise InputError(f'expected "{key}" to be a path or a list of paths')
    return [text for text in values if text not in ("", "null", "~")]


def _find(home: Path, root: str, name: str) -> Path | None:
    """Roboflow writes ``../train`` for ``train``, and paths are often another machine's."""
    path = written_path(name)
    tails = [Path(*path.parts[k:]) for k in range(1, len(path.parts))[-_DEEPEST:]]
    moved = [home / tail for tail in tails if role(str(tail)) == role(name)]
    places = [home / written_path(root) / path, home / path, *moved]
    places = [*moved[:1], *places] if path.parts[:1] == ("..",) else places
    return next((place for place in places if is_folder(place) or is_file(place)), None)


def _read(places: dict[str, Path | None], style: TableStyle, classes: yolo.Classes) -> Dataset:
    photos: list[Path] = []
    for name, place in places.items():
        if place is None:
            raise InputError(f"{classes.source}: found no {shown(name)} relative to this file")
        if is_folder(place):
            photos += files_under(place)
        else:
            lines = map(str.strip, documents.read_text(place, style).splitlines())
            with located(str(place)):
                photos += listed_images(place, list(filter(None, lines)))
    labels = {photo: _label_of(photo) for photo in photos}
    if not any(labels.values()):
        where = ", ".join(map(str, places.values()))
        raise InputError(
            f"{classes.source}: found no labelled image in {where}; expected images/NAME.jpg "
            "with labels/NAME.txt, or the two side by side"
        )
    return yolo.read(labels, style, classes)


def _label_of(photo: Path) -> Path | None:
    """The last ``images`` in the path becomes ``labels``."""
    parts, name = whole(photo).parent.parts, f"{photo.stem}.txt"
    folders = [
        above(photo.parent, len(parts) - k).joinpath(labels, *parts[k + 1 :])
        for k in reversed(range(len(parts)))
        if parts[k].lower() in ("images", "jpegimages")
        for labels in ("labels", "Labels")
    ]
    return next(filter(is_file, (folder / name for folder in [*folders[:2], photo.parent])), None)

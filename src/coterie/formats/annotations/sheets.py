"""Data sets that have an annotation file for each image."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import located
from coterie.formats.annotations import entries, labelme, pascal_text, voc, yolo
from coterie.formats.annotations.kinds import Kind
from coterie.formats.annotations.lookup import Lookup
from coterie.formats.annotations.paths import above, written_path
from coterie.formats.annotations.splits import Sets, role
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset

_READERS = {Kind.VOC: voc.read, Kind.LABELME: labelme.read, Kind.PASCAL: pascal_text.read}
KINDS = (*_READERS, Kind.YOLO)
_log = logging.getLogger("coterie")


def sets(
    folder: Path, kind: Kind, paths: list[Path], others: list[Path], style: TableStyle
) -> Sets:
    """Group the files of one kind. `others` are those of no kind: damaged or empty ones, maybe."""
    lookup = Lookup()
    homes = {(path.parent, path.suffix) for path in paths}
    alike = [path for path in others if (path.parent, path.suffix) in homes]
    paths = sorted(paths + [p for p in alike if not yolo.is_class_list(p) and lookup.photo_of(p)])
    groups: dict[str, list[Path]] = defaultdict(list)
    places = [path.parent.relative_to(folder).as_posix() for path in paths]
    roles = list(map(role, places))
    divided = any(roles)
    for path, place, use in zip(paths, places, roles, strict=True):
        groups[use or place * divided].append(path)
    if kind == Kind.VOC and len(homes) == 1 and paths[0].parent != folder:
        groups = voc.image_sets(above(paths[0].parent), paths, style) or groups
    if kind == Kind.YOLO:
        photos = {path: lookup.photo_of(path) for path in paths}
        return {name: partial(_yolo, some, photos, lookup, style) for name, some in groups.items()}
    return {name: partial(_folder, kind, some, style) for name, some in groups.items()}


def read(kind: Kind, paths: Sequence[Path], style: TableStyle) -> Dataset:
    lookup, listed = Lookup(), []
    if kind == Kind.YOLO:
        return yolo.read(_labelled(paths, {p: lookup.photo_of(p) for p in paths}), style, None)
    for number, path in enumerate(paths, start=1):
        try:
            sheet, fault = _READERS[kind](path, style), None
        except InputError as error:
            sheet, fault = entries.Sheet([], [], ()), str(error)
        with located(str(path)):
            photo = lookup.photo_of(path, sheet.image_names)
        if photo is None:
            # It is named later, with all other faults, under the path where it should be.
            home = next(filter(lookup.has_images, lookup.near(path.parent)), path.parent)
            ending = written_path("".join(sheet.image_names[:1])).suffix.lower()
            photo = home / f"{path.stem}{ending if ending in SUFFIXES else '.jpg'}"
        listed.append(entries.entry(photo, sheet.boxes, number, sheet.size)._replace(fault=fault))
    return entries.of_sheets(listed)


def _folder(kind: Kind, paths: Sequence[Path], style: TableStyle) -> Dataset:
    """A photo among the files that has none may just not be labelled yet."""
    dataset, lookup = read(kind, paths, style), Lookup()
    beside = {photo for home in {p.parent for p in paths} for photo in lookup.images_in(home)}
    if bare := beside - {Path(entry.place) for entry in dataset._entries}:
        message = "Leaving out images without an annotation file (%d, such as %s)."
        _log.warning(message, len(bare), min(bare))
    return dataset


def _yolo(
    paths: Sequence[Path], photos: dict[Path, Path | None], lookup: Lookup, style: TableStyle
) -> Dataset:
    labels, taken = _labelled(paths, photos), set(photos.values())
    for folder in {photo.parent for photo in labels}:
        labels |= {photo: None for photo in lookup.images_in(folder) if photo not in taken}
    return yolo.read(labels, style, None)


def _labelled(paths: Sequence[Path], photos: dict[Path, Path | None]) -> dict[Path, Path | None]:
    lost = [path for path in paths if not photos[path]]
    if len(lost) == len(paths):
        raise InputError(
            f"{lost[0]}: found no image of this name, beside it or in a folder called images"
        )
    if lost:
        _log.warning(
            "Leaving out label files without an image (%d, such as %s).", len(lost), lost[0]
        )
    return {photo: path for path in paths if (photo := photos[path])}

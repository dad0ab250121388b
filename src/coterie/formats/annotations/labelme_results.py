"""Detections as LabelMe files, for people to correct and for Coterie to learn from."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from coterie._base import files
from coterie._base.errors import InputError
from coterie._base.warnings import warn
from coterie.formats.annotations import labelme
from coterie.formats.annotations.lookup import folded_name
from coterie.formats.annotations.paths import common_folder, is_file, whole, written_path
from coterie.formats.annotations.results import Searched, Writer
from coterie.formats.tables import TableStyle

_VERSION = "5.0.1"
"""The release of LabelMe whose layout this is."""


class LabelMeFiles(Writer):
    """A file per image, which names its image by a relative path. None is ever replaced.

    An image that has a file already is passed over, so a partly labelled folder can be completed.
    """

    def __init__(self, folder: Path, images: Sequence[str]) -> None:
        root = common_folder(images)
        # Photos below the folder get their files beside them, where labelling tools look.
        home = folder if not root.resolve().is_relative_to(folder.resolve()) else root
        places = {image: home / whole(image).relative_to(root) for image in images}
        stems = Counter(_folded_stem(place) for place in set(places.values()))
        self._paths: dict[str, Path] = {}
        kept, renamed = set(), set()
        for image, place in places.items():
            by_stem, by_name = place.with_suffix(".json"), place.with_name(f"{place.name}.json")
            if earlier := [path for path in (by_stem, by_name) if _labels(path, image)]:
                kept.add(earlier[0])
                continue
            path = self._paths[image] = by_name if stems[_folded_stem(place)] > 1 else by_stem
            if os.path.lexists(path):
                raise InputError(f"{path}: is not about {image}; choose a new folder")
            written_path(_relative(image, path.parent))
            renamed |= {path} - {by_stem}
        if not self._paths:
            raise InputError(
                f"{folder}: every image has a label file, and labels are never replaced; "
                "choose a new folder"
            )
        if kept:
            warn(f"Keeping the label files that exist already ({len(kept)}, such as {min(kept)}).")
        if renamed:
            warn(
                "Images that differ only in their endings get label files with those endings "
                f"({len(renamed)}, such as {min(renamed)}). In LabelMe, open those files directly."
            )
        files.make_folder(folder)

    def takes(self, image: str) -> bool:
        return image in self._paths

    def add(self, image: Searched) -> None:
        if (path := self._paths.pop(image.path, None)) is None:
            return
        if os.path.lexists(path):
            warn(f"Keeping {path}, which was saved during this run.")
            return
        files.make_folder(path.parent)
        found = image.found
        shapes = [
            {
                "label": str(name),
                "score": round(float(score), 4),
                "points": box.reshape(2, 2).astype(float).round(3).tolist(),
                "group_id": None,
                "shape_type": "rectangle",
                "flags": {},
            }
            for name, score, box in zip(found.classes, found.scores, found.boxes, strict=True)
        ]
        document: dict[str, object] = {
            "version": _VERSION,
            "flags": {},
            "shapes": shapes,
            "imagePath": _relative(image.path, path.parent),
            "imageData": None,
            "imageHeight": image.size[1],
            "imageWidth": image.size[0],
        }
        files.write_bytes(path, f"{json.dumps(document, indent=2)}\n".encode())


def _folded_stem(path: Path) -> tuple[Path, str]:
    return path.parent, folded_name(path.stem)


def _relative(image: str, folder: Path) -> str:
    """Links are resolved first, since the system takes ``..`` from where a link leads."""
    photo = Path(image).parent.resolve() / Path(image).name
    on_one_drive = photo.anchor == folder.resolve().anchor
    return Path(os.path.relpath(photo, folder.resolve()) if on_one_drive else photo).as_posix()


def _labels(path: Path, image: str) -> bool:
    """Whether a LabelMe file is there that does not name some other existing image."""
    if not is_file(path):
        return False
    try:
        named = [
            path.parent / written_path(n) for n in labelme.read(path, TableStyle()).image_names
        ]
    except InputError as error:
        raise InputError(f"{error}; it is never replaced, so choose a new folder") from error
    return all(not is_file(one) or one.resolve() == Path(image).resolve() for one in named)

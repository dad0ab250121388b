"""Detections as COCO results, CSV or YOLO labels, written one image at a time."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coterie._base import files
from coterie._base.errors import InputError
from coterie.formats.annotations import coco
from coterie.formats.annotations.kinds import CLASSES, RESULTS_HEADER
from coterie.formats.annotations.paths import common_folder, is_file, whole
from coterie.formats.cells import csv_line
from coterie.parts import Detections, boxes
from coterie.parts.dataset import Label


class Searched(NamedTuple):
    """An image, and what was found in it."""

    path: str
    id: Label
    size: tuple[int, int]
    found: Detections


class Writer:
    """Nothing is written until the first image is added."""

    def takes(self, image: str) -> bool:
        """Whether adding this image would write its detections."""
        return True

    def add(self, image: Searched) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        pass


class JsonList(Writer):
    """A JSON list with a record on each line."""

    def __init__(self, line: Callable[[str], None]) -> None:
        self._line = line
        self._held: str | None = None
        """The last record, until it is known whether a comma follows."""

    def _append(self, record: Mapping[str, object]) -> None:
        self._line("[" if self._held is None else f"{self._held},")
        self._held = json.dumps(record)

    def finish(self) -> None:
        self._line(self._held or "[")
        self._line("]")


class CocoResults(JsonList):
    """A record per detection, as pycocotools loads them."""

    def __init__(
        self, line: Callable[[str], None], class_ids: Mapping[Label, Label], angles: bool
    ) -> None:
        super().__init__(line)
        self.class_ids, self._angles = class_ids, angles

    def add(self, image: Searched) -> None:
        found = image.found
        for k, name in enumerate(found.classes.tolist()):
            record = {
                "image_id": image.id,
                "file_name": image.path,
                "category_id": self.class_ids[name],
                "category": name,
                "bbox": coco.bbox(found.boxes[k]),
                "score": float(found.scores[k]),
                **({"angle": round(float(found.angles[k]), 3)} if self._angles else {}),
                "parts": [coco.bbox(part) for part in found.parts[k] if np.isfinite(part).all()],
            }
            self._append(record)


class CsvResults(Writer):
    """A row per detection, under headings that are read back as annotations."""

    def __init__(self, line: Callable[[str], None], angles: bool) -> None:
        self._line, self._angles, self._begun = line, angles, False

    def add(self, image: Searched) -> None:
        if not self._begun:
            self._line(RESULTS_HEADER + ",angle" * self._angles)
            self._begun = True
        found = image.found
        for k, name in enumerate(found.classes.tolist()):
            box, angle = found.boxes[k].round(3).tolist(), round(float(found.angles[k]), 3)
            row = [image.path, *image.size, name, *box, float(found.scores[k])]
            self._line(csv_line(row + [angle] * self._angles))


class YoloLabels(Writer):
    """A file per image and a list of classes. They have no scores, so labelling tools open them."""

    def __init__(self, folder: Path, classes: Iterable[Label], images: Sequence[str]) -> None:
        self._folder, self._classes, self._root = folder, list(classes), common_folder(images)
        self._list = "".join(f"{' '.join(str(name).split())}\n" for name in classes).encode()
        self._listed = is_file(listing := folder / CLASSES)
        if self._listed and files.read_bytes(listing).splitlines() != self._list.splitlines():
            raise InputError(f"{listing}: lists other classes; choose a new folder")
        taken = {str(listing)}
        for image in images:
            if str(path := self._path(image)) in taken:
                raise InputError(f"{image}: {path} is another's label file; rename this image")
            if is_file(path):
                raise InputError(f"{path}: labels are never replaced; choose a new folder")
            taken.add(str(path))
        files.make_folder(folder)

    def add(self, image: Searched) -> None:
        if not self._listed:
            files.write_bytes(self._folder / CLASSES, self._list)
            self._listed = True
        where = image.found.boxes / (2 * image.size)
        rows = np.hstack([boxes.centres(where), boxes.sizes(where)])
        lines = [
            f"{self._classes.index(name)} {' '.join(f'{value:.6f}' for value in row)}\n"
            for name, row in zip(image.found.classes.tolist(), rows, strict=True)
        ]
        files.make_folder((path := self._path(image.path)).parent)
        files.write_bytes(path, "".join(lines).encode())

    def _path(self, image: str) -> Path:
        return self._folder / whole(image).relative_to(self._root).with_suffix(".txt")

"""Where ``coterie detect`` puts its results and pictures."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile

from coterie._base import files
from coterie._base.arguments import one_of
from coterie._base.errors import InputError
from coterie._base.images import read_image
from coterie.cli.detector.sources import Batch, Source
from coterie.cli.terminal import output
from coterie.formats.annotations.paths import common_folder, is_file, suffix, whole
from coterie.formats.annotations.results import (
    CocoResults,
    CsvResults,
    Searched,
    Writer,
    YoloLabels,
)
from coterie.parts import Detections
from coterie.parts.checks import size_fault
from coterie.parts.dataset import Label
from coterie.parts.searching import ImageSearch, Outcome
from coterie.parts.workers import Workers

_FORMATS = ("coco", "csv", "yolo")
_ESCAPE = "backslashreplace"


def results_format(asked: str | None, results: str | None) -> str | None:
    """The one asked for, or the one that the output's name implies, if there is either."""
    if asked is not None:
        kind = one_of(asked, _FORMATS, "--format")
        if kind == "yolo" and results is None:
            raise InputError("--format yolo: expected a folder for the label files; add -o FOLDER")
        return kind
    if results is None:
        return None
    if results.endswith(("/", "\\")):
        return "yolo"
    if Path(results).is_dir() or suffix(Path(results)) in (".txt", ".xml", ".xlsx", ".tsv"):
        raise InputError(
            f"{results}: expected NAME.json for COCO results, NAME.csv, or FOLDER/ for YOLO "
            "labels; or say which with --format"
        )
    return "csv" if suffix(Path(results)) == ".csv" else "coco"


@contextmanager
def writing(
    batch: Batch, kind: str | None, results: str | None, as_json: bool, angles: bool, drawing: bool
) -> Iterator[list[Writer]]:
    """The writers to give each image to. After an error, a file of results is as it was.

    While files or pictures are being written, printing waits, so that a closed pipe loses none.
    """

    def stream(kind: str | None, line: Callable[[str], None]) -> Writer:
        if kind == "csv":
            return CsvResults(line, angles)
        return CocoResults(line, batch.class_ids, angles) if kind else _Listing(line, angles)

    def hold(line: str) -> None:
        held.write(f"{json.dumps(line)}\n")

    with SpooledTemporaryFile(2**20, "w+", encoding="ascii") as held:
        show = hold if drawing or results is not None else output
        with ExitStack() as stack:
            if results is None:
                if as_json and kind == "csv":
                    raise InputError("--json and --format csv both print; choose one, or add -o")
                writers = [stream(kind or ("coco" if as_json or batch.annotated else None), show)]
            elif kind == "yolo":
                writers = [YoloLabels(Path(results), batch.class_ids, batch.paths)]
            else:
                write = stack.enter_context(files.replacing(results))
                writers = [stream(kind, lambda t: write(f"{t}\n".encode("utf8", _ESCAPE)))]
            if as_json and results is not None:
                writers.append(stream("coco", show))
            yield writers
            for writer in writers:
                writer.finish()
        held.seek(0)
        for line in held:
            output(json.loads(line))


@dataclass
class _Listing(Writer):
    """Lines for people to read."""

    line: Callable[[str], None]
    angles: bool

    def add(self, image: Searched) -> None:
        found = image.found
        for k, name in enumerate(found.classes):
            box = " ".join(f"{value:.0f}" for value in found.boxes[k])
            turn = f", turned {found.angles[k]:z.0f} degrees" * self.angles
            self.line(f"{image.path}: {name} {found.scores[k]:.2f} at {box}{turn}")
        if not len(found):
            self.line(f"{image.path}: nothing found")


class Pictures:
    """The files of ``--draw``. They keep the images' names and subfolders."""

    def __init__(self, images: Sequence[str], folder: Path) -> None:
        """Make the folders, unless a picture would replace an input or anyone else's file."""
        from coterie.report.drawing import is_drawn

        self._folder, self._root = folder, common_folder(images)
        photos, paths = set(map(os.path.realpath, images)), list(map(self._path, images))
        for path in filter(is_file, paths):
            if os.path.realpath(path) in photos:
                raise InputError(f"--draw: {path} is an input; choose another folder")
            if not is_drawn(path):
                raise InputError(f"--draw: Coterie did not draw {path}; choose another folder")
        for parent in {path.parent for path in paths}:
            files.make_folder(parent)

    def draw(self, image: str, found: Detections) -> None:
        from coterie.report.drawing import draw_detections, encoded

        kind = "PNG" if image.lower().endswith(".png") else "JPEG"
        picture = draw_detections(read_image(image), found)
        files.write_bytes(self._path(image), encoded(picture, kind))

    def _path(self, image: str) -> Path:
        kept = image.lower().endswith((".jpg", ".jpeg", ".png"))
        return self._folder / f"{whole(image).relative_to(self._root)}{'' if kept else '.jpg'}"


def searched(
    search: ImageSearch,
    batch: Batch,
    workers: Workers,
    pictures: Pictures | None,
    least_drawn: Mapping[Label, float],
) -> Iterator[Searched | str]:
    """What was found in each image, or else what is wrong with it."""

    def finish(task: tuple[Source, Outcome]) -> Searched | str:
        source, outcome = task
        if isinstance(outcome, InputError):
            return str(outcome)
        found, size = outcome
        if fault := size_fault(source.path, source.size, size):
            return fault
        if pictures:
            pictures.draw(source.path, found.above(least_drawn))
        return Searched(source.path, source.id, size, found)

    tasks = zip(batch.sources, search.through(batch.paths, workers), strict=True)
    return Workers(workers.threads if pictures else 1).stream("", finish, tasks)

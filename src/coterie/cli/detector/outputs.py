"""Where ``coterie detect`` puts its results and pictures."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile

from coterie._base import files
from coterie._base.arguments import one_of
from coterie._base.errors import InputError
from coterie._base.images import read_image
from coterie.cli.detector.listings import CountListing, Listing
from coterie.cli.detector.sources import Batch, Source
from coterie.cli.terminal import output
from coterie.formats.annotations.counts import CsvCounts, JsonCounts
from coterie.formats.annotations.labelme_results import LabelMeFiles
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

IN_FOLDERS = ("yolo", "labelme")
"""The formats that have a file for each image."""
_FORMATS = ("coco", "csv", *IN_FOLDERS)
_ESCAPE = "backslashreplace"


def results_format(asked: str | None, results: str | None) -> str | None:
    """The one asked for, or the one that the output's name implies, if there is either."""
    if asked is not None:
        kind = one_of(asked, _FORMATS, "--format")
        if kind in IN_FOLDERS and results is None:
            raise InputError(
                f"--format {kind}: expected a folder for the label files; add -o FOLDER"
            )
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
    batch: Batch,
    kind: str | None,
    results: str | None,
    *,
    as_json: bool,
    count: bool,
    angles: bool,
    drawing: bool,
) -> Iterator[list[Writer]]:
    """The writers to give each image to. After an error, a file of results is as it was.

    While files or pictures are being written, printing waits, so that a closed pipe loses none.
    With `count`, counts take the place of detections, except in label files. The first writer is
    that of `results`, if there are any.
    """

    def stream(kind: str | None, line: Callable[[str], None]) -> Writer:
        classes = batch.class_ids
        if kind == "csv":
            return CsvCounts(line, classes) if count else CsvResults(line, angles)
        if kind:
            return JsonCounts(line, classes) if count else CocoResults(line, classes, angles)
        return CountListing(line, classes, batch.paths) if count else Listing(line, angles)

    def hold(line: str) -> None:
        held.write(f"{json.dumps(line)}\n")

    with SpooledTemporaryFile(2**20, "w+", encoding="ascii") as held:
        show = hold if drawing or results is not None else output
        with ExitStack() as stack:
            if results is None:
                if as_json and kind == "csv":
                    raise InputError("--json and --format csv both print; choose one, or add -o")
                in_json = as_json or (batch.annotated and not count)
                writers = [stream(kind or ("coco" if in_json else None), show)]
            elif kind == "yolo":
                writers = [YoloLabels(Path(results), batch.class_ids, batch.paths)]
            elif kind == "labelme":
                writers = [LabelMeFiles(Path(results), batch.paths)]
            else:
                write = stack.enter_context(files.replacing(results))
                writers = [stream(kind, lambda t: write(f"{t}\n".encode("utf8", _ESCAPE)))]
            if as_json and results is not None:
                writers.append(stream("coco", show))
            elif count and kind in IN_FOLDERS:
                writers.append(stream(None, show))
            yield writers
            for writer in writers:
                writer.finish()
        held.seek(0)
        for line in held:
            output(json.loads(line))


class Pictures:
    """The files of ``--draw``. They keep the images' names and subfolders."""

    def __init__(
        self, images: Sequence[str], folder: Path, classes: Sequence[Label], *, parts: bool
    ) -> None:
        """Make the folders, unless a picture would replace an input or anyone else's file."""
        from coterie.report.colours import class_colours
        from coterie.report.drawing import is_drawn

        self._colours, self._parts = class_colours(classes), parts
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
        picture = draw_detections(read_image(image), found, self._colours, parts=self._parts)
        files.write_bytes(self._path(image), encoded(picture, kind))

    def _path(self, image: str) -> Path:
        kept = image.lower().endswith((".jpg", ".jpeg", ".png"))
        return self._folder / f"{whole(image).relative_to(self._root)}{'' if kept else '.jpg'}"


def searched(
    search: ImageSearch,
    batch: Batch,
    workers: Workers,
    pictures: Pictures | None,
    least_drawn: float,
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
            wanted = [k for k, name in enumerate(found.classes.tolist()) if name in batch.class_ids]
            pictures.draw(source.path, found[wanted or slice(0)].above(least_drawn))
        return Searched(source.path, source.id, size, found)

    tasks = zip(batch.sources, search.through(batch.paths, workers), strict=True)
    return Workers(workers.threads if pictures else 1).stream("", finish, tasks)

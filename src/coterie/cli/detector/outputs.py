"""Where ``coterie detect`` puts its results and pictures."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from coterie._base import files
from coterie._base.arguments import one_of
from coterie._base.errors import InputError
from coterie.cli.detector.sources import Batch, Source, common_folder
from coterie.cli.terminal import output
from coterie.formats.annotations.paths import is_file, suffix, whole
from coterie.formats.annotations.results import (
    CocoResults,
    CsvResults,
    Searched,
    Writer,
    YoloLabels,
)

_FORMATS = ("coco", "csv", "yolo")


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
    batch: Batch, kind: str | None, results: str | None, *, as_json: bool, angles: bool
) -> Iterator[list[Writer]]:
    """The writers to give each image to. After an error, a file of results is as it was."""

    def stream(kind: str | None, line: Callable[[str], None]) -> Writer:
        if kind == "csv":
            return CsvResults(line, angles)
        return CocoResults(line, batch.class_ids, angles) if kind == "coco" else _Listing(angles)

    with ExitStack() as stack:
        if results is None:
            if as_json and kind == "csv":
                raise InputError("--json and --format csv both print; choose one, or add -o")
            writers = [stream(kind or ("coco" if as_json or batch.annotated else None), output)]
        elif kind == "yolo":
            writers = [_labels(batch, Path(results))]
        else:
            write = stack.enter_context(files.replacing(results))
            writers = [stream(kind, lambda t: write(f"{t}\n".encode(errors="backslashreplace")))]
        if as_json and results is not None:
            writers.append(stream("coco", output))
        yield writers
        for writer in writers:
            writer.finish()


def _labels(batch: Batch, folder: Path) -> Writer:
    root, images = common_folder(batch.sources), (source.path for source in batch.sources)
    return YoloLabels(folder, list(batch.class_ids), images, lambda p: whole(p).relative_to(root))


class _Listing(NamedTuple):
    """Lines for people to read."""

    angles: bool

    def add(self, image: Searched) -> None:
        found = image.found
        for k, name in enumerate(found.classes):
            box = " ".join(f"{value:.0f}" for value in found.boxes[k])
            turn = f", turned {found.angles[k]:z.0f} degrees" * self.angles
            output(f"{image.path}: {name} {found.scores[k]:.2f} at {box}{turn}")
        if not len(found):
            output(f"{image.path}: nothing found")

    def finish(self) -> None:
        pass


class Pictures(NamedTuple):
    """They keep the images' names and subfolders."""

    folder: Path
    root: Path

    @classmethod
    def prepare(cls, sources: Sequence[Source], folder: Path) -> "Pictures":
        """Make the folders, unless a picture would replace a photo."""
        pictures = cls(folder, common_folder(sources))
        photos = {_identity(Path(source.path)) for source in sources} - {None}
        for source in sources:
            if _identity(path := pictures.path(source.path)) in photos:
                raise InputError(f"--draw: {path} is an input; choose another folder")
        for parent in {pictures.path(source.path).parent for source in sources}:
            files.make_folder(parent)
        return pictures

    def path(self, image: str) -> Path:
        kept = image.lower().endswith((".jpg", ".jpeg", ".png"))
        return self.folder / f"{whole(image).relative_to(self.root)}{'' if kept else '.jpg'}"


def _identity(path: Path) -> str | None:
    return str(path.resolve()) if is_file(path) else None

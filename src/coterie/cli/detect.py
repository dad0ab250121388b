"""``coterie detect``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from coterie import files
from coterie.cli.evaluate import MIN_SIZE, MODEL
from coterie.cli.flags import arguments_as_flags, flag
from coterie.cli.photos import showing_progress
from coterie.cli.terminal import note, output
from coterie.errors import InputError

if TYPE_CHECKING:
    from coterie.parts import Detections


def detect(
    model: Annotated[str, MODEL],
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Images and folders, or one COCO file.")
    ],
    results: Annotated[
        str | None, flag("RESULTS.json", "Write COCO results.", "-o", "--output")
    ] = None,
    draw: Annotated[str | None, flag("FOLDER", "Write the images with boxes and parts.")] = None,
    threshold: Annotated[
        float | None, flag("T", "The least score: 0.5 by default, or 0 for a COCO file.")
    ] = None,
    min_size: Annotated[float | None, MIN_SIZE] = None,
    name: Annotated[
        str | None, flag("NAME", "The COCO file's name for the model's class.", "--class")
    ] = None,
    threads: Annotated[int | None, flag("N", "Use at most N threads.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print COCO results.")] = False,
) -> None:
    """Find objects, and their parts, in images.

    An unreadable image is named and passed over.
    """
    from coterie.cli.sources import Source, gather, picture_paths
    from coterie.formats.annotations import coco
    from coterie.images import read_image
    from coterie.parts import PartDetector
    from coterie.parts.model import THRESHOLD
    from coterie.parts.workers import Workers, one_blas_thread

    with arguments_as_flags({"threads"}):
        detector = PartDetector.load(model, threads=threads)
    batch = gather(inputs, detector.class_names, name, draw)
    if results is not None:
        files.check_writable(results, [model, *inputs, *(one.path for one in batch.sources)])
    pictures = {} if draw is None else picture_paths(batch.sources, Path(draw))
    shown = THRESHOLD if threshold is None else threshold
    least = 0.0 if threshold is None and batch.annotated else shown

    def search(source: Source) -> "Detections | InputError":
        try:
            pixels = read_image(source.path)
        except InputError as error:
            return error
        found = detector.detect(pixels, threshold=least, min_size=min_size)
        if pictures:
            _draw(pictures[source.path], pixels, found[found.scores >= shown])
        return found

    readable = results is None and not as_json and not batch.annotated
    records, failed = [], list[Source]()
    with (
        arguments_as_flags({"threshold", "min_size"}),
        showing_progress() as progress,
        one_blas_thread(),
    ):
        outcomes = Workers.of(threads, progress).stream("Detecting", search, batch.sources)
        for source, found in zip(batch.sources, outcomes, strict=True):
            if isinstance(found, InputError):
                note(str(found))
                failed.append(source)
            elif readable:
                output(*_as_lines(source.path, found))
            else:
                records += coco.results(found, source.id, str(source.path), batch.class_ids)
    if len(failed) < len(batch.sources):
        if results is not None:
            files.write_bytes(
                results, "".join(f"{line}\n" for line in coco.as_lines(records)).encode()
            )
            note(f"Wrote {len(records)} detections to {results}.")
        if as_json or (results is None and not readable):
            output(*coco.as_lines(records))
    if failed:
        summary = f"{len(failed)} of {len(batch.sources)} images could not be read"
        if len(failed) == len(batch.sources) or any(source.named for source in failed):
            raise InputError(summary)
        note(summary)


def _as_lines(path: Path, found: "Detections") -> list[str]:
    return [
        f"{path}: {name} {score:.2f} at {' '.join(f'{value:.0f}' for value in box)}"
        for name, score, box in zip(found.classes, found.scores, found.boxes, strict=True)
    ] or [f"{path}: nothing found"]


def _draw(path: Path, pixels: Any, found: "Detections") -> None:
    from coterie.report.drawing import draw_detections, encoded

    kind = "PNG" if path.suffix.lower() == ".png" else "JPEG"
    files.write_bytes(path, encoded(draw_detections(pixels, found), kind))

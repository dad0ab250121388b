"""``coterie detect``."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from coterie._base.errors import InputError
from coterie.cli.cluster import cluster
from coterie.cli.detector import flags as shared
from coterie.cli.detector.progress import showing_progress
from coterie.cli.flags import THREADS, flag
from coterie.cli.terminal import note
from coterie.formats.annotations.options import DatasetOptions

if TYPE_CHECKING:
    from coterie.cli.detector.sources import Batch
    from coterie.formats.annotations.results import Searched, Writer


@shared.with_dataset_flags
def detect(
    model: Annotated[str, shared.MODEL],
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Images and folders, or one annotation file.")
    ],
    results: Annotated[
        str | None,
        flag("RESULTS", "Write NAME.json (COCO), NAME.csv, or FOLDER/ (YOLO).", "-o", "--output"),
    ] = None,
    form: Annotated[
        str | None, flag("F", "coco, csv, yolo or labelme, whatever the name.", "--format")
    ] = None,
    count: Annotated[
        bool, Option("--count", help="Give counts per image and class, in place of boxes.")
    ] = False,
    draw: Annotated[str | None, flag("FOLDER", "Write the images with boxes and parts.")] = None,
    no_parts: Annotated[bool, Option("--no-parts", help="Draw boxes without parts.")] = False,
    threshold: Annotated[
        float | None,
        flag("T", "The least score: 0.5, or 0 for COCO results of annotations."),
    ] = None,
    min_size: Annotated[float | None, shared.MIN_SIZE] = None,
    rotations: Annotated[bool, shared.ROTATIONS] = False,
    max_angle: Annotated[float | None, shared.MAX_ANGLE] = None,
    network: Annotated[str | None, shared.NETWORK] = None,
    device: Annotated[str, shared.DEVICE] = "cpu",
    only: Annotated[
        list[str] | None,
        flag("NAME", "Report this class, as a COCO INPUT calls it. Repeatable.", "--class"),
    ] = None,
    threads: Annotated[int | None, THREADS] = None,
    scheduler: Annotated[str | None, shared.SCHEDULER] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print COCO results, or counts as JSON.")
    ] = False,
    *,
    options: DatasetOptions,
) -> None:
    """Find objects, and their parts, in images.

    An unreadable image is named and passed over.
    """
    from coterie.parts import PartDetector  # noqa: I001  (First, since it names a missing extra.)
    from coterie.cli.detector.outputs import IN_FOLDERS, Pictures, results_format, searched, writing
    from coterie.parts.detector import image_search
    from coterie.parts.model import THRESHOLD
    from coterie.cli.detector.sources import gather
    from coterie.formats.annotations.kinds import check_spared
    from coterie.parts.workers import Workers

    if no_parts and draw is None:
        raise InputError("--no-parts: concerns only pictures; add --draw FOLDER")
    form = results_format(form, results)
    detector = PartDetector.load(model, threads=threads, device=device, network=network)
    batch = gather(inputs, detector.class_names, options, only=only, draw=draw)
    if results is not None and form not in IN_FOLDERS:
        check_spared(results, [model, *inputs, *batch.paths])
    shown = THRESHOLD if threshold is None else threshold
    pictures = None
    if draw is not None:
        pictures = Pictures(batch.paths, Path(draw), detector.class_names, parts=not no_parts)
    # Scoring needs the weak detections too, and it is COCO results that are scored.
    for_scoring = threshold is None and batch.annotated and form in (None, "coco") and not count
    least = 0.0 if for_scoring else shown
    search = image_search(detector, least, min_size, rotations or None, max_angle)
    how = {"as_json": as_json, "angles": search.reach.max_angle > 0, "drawing": bool(pictures)}
    with (
        cluster(scheduler) as executor,
        writing(batch, form, results, count=count, **how) as writers,
        showing_progress() as progress,
    ):
        workers = Workers.of(threads, progress, executor)
        outcomes = searched(search, batch, workers, pictures, shown)
        written, failed, asked_for = _pass_on(outcomes, batch, writers)
        summary = f"{failed} of {len(batch.sources) + batch.missing} images could not be read"
        if failed == len(batch.sources) + batch.missing:
            raise InputError(summary)
    if results is not None:
        what = "the counts of " * (count and form not in IN_FOLDERS)
        note(f"Wrote {what}{written} detections to {results}.")
    if asked_for:
        raise InputError(summary)
    if failed:
        note(summary)


def _pass_on(
    outcomes: Iterable["Searched | str"], batch: "Batch", writers: list["Writer"]
) -> tuple[int, int, bool]:
    """Count the detections and the failed images, and say if any of those was asked for by name."""
    count, failed, asked_for = 0, batch.missing, bool(batch.missing)
    for source, outcome in zip(batch.sources, outcomes, strict=True):
        if isinstance(outcome, str):
            note(outcome)
            failed, asked_for = failed + 1, asked_for or source.named
            continue
        names = outcome.found.classes.tolist()
        found = outcome.found[[name in batch.class_ids for name in names] or slice(0)]
        count += len(found) * writers[0].takes(outcome.path)
        for writer in writers:
            writer.add(outcome._replace(found=found))
    return count, failed, asked_for

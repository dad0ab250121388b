"""``coterie evaluate``."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from coterie._base import files
from coterie._base.errors import InputError
from coterie._base.warnings import warn
from coterie.cli.cluster import cluster
from coterie.cli.detector import flags as shared
from coterie.cli.detector.classes import chosen, counterparts
from coterie.cli.detector.faults import without_faults
from coterie.cli.detector.progress import showing_progress
from coterie.cli.flags import THREADS, flag
from coterie.cli.spelling import warning_texts
from coterie.cli.terminal import output
from coterie.formats.annotations.options import DatasetOptions

if TYPE_CHECKING:
    from coterie.parts import Dataset, Evaluation, PartDetector
    from coterie.parts.evaluation import Curve


@shared.with_dataset_flags
def evaluate(
    model: Annotated[str, shared.MODEL],
    data: Annotated[str, shared.DATA],
    only: Annotated[
        list[str] | None, flag("NAME", "Score this class of DATA, not all. Repeatable.", "--class")
    ] = None,
    report: Annotated[str | None, flag("PAGE.html", "Also write a page with pictures.")] = None,
    min_size: Annotated[float | None, shared.MIN_SIZE] = None,
    rotations: Annotated[bool, shared.ROTATIONS] = False,
    max_angle: Annotated[float | None, shared.MAX_ANGLE] = None,
    network: Annotated[str | None, shared.NETWORK] = None,
    device: Annotated[str, shared.DEVICE] = "cpu",
    skip_bad: Annotated[bool, shared.SKIP_BAD] = False,
    threads: Annotated[int | None, THREADS] = None,
    scheduler: Annotated[str | None, shared.SCHEDULER] = None,
    as_json: Annotated[bool, Option("--json", help="Print figures and curves as JSON.")] = False,
    *,
    options: DatasetOptions,
) -> None:
    """Score a detector against boxed photos that it did not learn from."""
    from coterie.parts import PartDetector  # noqa: I001  (First, since it names a missing extra.)
    from coterie.formats.annotations import kinds, reading, splits
    from coterie.parts.checks import check_for_scoring
    from coterie.parts.workers import Workers

    detector = PartDetector.load(model, threads=threads, device=device, network=network)
    dataset = reading.read(Path(data), options, splits.FOR_SCORING)
    if report is not None:
        kinds.check_spared(report, [model, data, *map(str, dataset.images)])
    theirs = chosen(only, dataset.class_names)
    pairs = counterparts(theirs, detector.class_names, data, bool(only))
    if others := [str(name) for name in theirs if name not in pairs]:
        warn(f"{data}: not scoring classes that the model lacks: {', '.join(others)}")
    dataset = dataset.with_classes(pairs)
    with showing_progress() as progress:
        check = partial(check_for_scoring, workers=Workers.of(threads, progress))
        dataset, _ = without_faults(dataset, check, skip=skip_bad)
    if not dataset.class_names:
        raise InputError(f"{data}: no boxes are left to score against")
    title = f"{Path(model).name} on {Path(data).resolve().name}"
    with cluster(scheduler) as executor:
        how = {"min_size": min_size, "rotations": rotations or None, "max_angle": max_angle}
        evaluation = score(detector, dataset, report, title, executor=executor, **how)
    output(*([_as_json(evaluation, len(dataset))] if as_json else as_lines(evaluation)))


def score(
    detector: "PartDetector", dataset: "Dataset", report: str | Path | None, title: str, **how: Any
) -> "Evaluation":
    from coterie.parts.evaluation import scored_against

    with showing_progress() as progress:
        found = list(detector.detect_all(dataset.images, threshold=0, progress=progress, **how))
    evaluation = scored_against(found, dataset)
    if report is not None:
        from coterie.report.page import report_page

        files.write_bytes(report, report_page(title, detector, dataset, found, evaluation))
    return evaluation


def as_lines(evaluation: "Evaluation") -> list[str]:
    width = max(len(str(name)) for name in ["Class", *evaluation.classes])
    lines = [f"{'Class':{width}}  Objects  AP 0.5  AP 0.5:0.95  Precision  Recall"]
    for name, curve in evaluation.classes.items():
        row = "{objects:7}  {ap50:6.3f}  {ap:11.3f}  {precision:9.3f}  {recall:6.3f}"
        lines.append(f"{name!s:{width}}  {row.format(**_figures(curve))}")
    if len(evaluation.classes) > 1:
        lines.append(f"{'Mean':{width + 9}}  {evaluation.ap50:6.3f}  {evaluation.ap:11.3f}")
    return lines


def _as_json(evaluation: "Evaluation", images: int) -> str:
    columns = "scores", "precision", "recall"
    classes = {
        name: _figures(curve) | {"curve": {key: getattr(curve, key).tolist() for key in columns}}
        for name, curve in evaluation.classes.items()
    }
    means = {"ap50": evaluation.ap50, "ap": evaluation.ap}
    return json.dumps(means | {"images": images, "classes": classes, "warnings": warning_texts()})


def _figures(curve: "Curve") -> dict[str, Any]:
    from coterie.parts.model import THRESHOLD

    precision, recall = curve.at(THRESHOLD)
    averages = {"objects": curve.objects, "ap50": curve.ap50, "ap": curve.ap}
    return averages | {"precision": precision, "recall": recall}

"""``coterie evaluate``."""

import json
from collections.abc import Sequence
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
    from coterie.parts.dataset import Label


@shared.with_dataset_flags
def evaluate(
    model: Annotated[str, shared.MODEL],
    data: Annotated[str, shared.DATA],
    only: Annotated[
        list[str] | None, flag("NAME", "Score this class of DATA, not all. Repeatable.", "--class")
    ] = None,
    report: Annotated[str | None, flag("PAGE.html", "Also write a page with pictures.")] = None,
    threshold: Annotated[
        float, flag("T", "The least score for precision, recall and counts.")
    ] = 0.5,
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
    from coterie.parts.detector import learned_from
    from coterie.parts.model import checked_threshold
    from coterie.parts.workers import Workers

    detector = PartDetector.load(model, threads=threads, device=device, network=network)
    threshold = checked_threshold(threshold)
    dataset = reading.read(Path(data), options, splits.FOR_SCORING)
    if report is not None:
        kinds.check_spared(report, [model, data, *map(str, dataset.images)])
    theirs = chosen(only, dataset.class_names)
    pairs = counterparts(theirs, detector.class_names, data, bool(only))
    if others := [str(name) for name in theirs if name not in pairs]:
        warn(f"{data}: not scoring classes that the model lacks: {', '.join(others)}")
    dataset = dataset.with_classes(pairs)
    # With --class the others have lost their boxes, so all their detections would look false.
    scored = list(pairs.values()) if only else None
    with showing_progress() as progress:
        check = partial(check_for_scoring, workers=Workers.of(threads, progress))
        dataset, _ = without_faults(dataset, check, skip=skip_bad)
    if not dataset.class_names:
        raise InputError(f"{data}: no boxes are left to score against")
    if seen := learned_from(detector, dataset):
        warn(
            f"The model learned from {seen} of these {len(dataset)} photos, so it will score "
            "lower on new ones. Score photos that it has not seen, or trust the estimate of learn."
        )
    title = f"{Path(model).name} on {Path(data).resolve().name}"
    with cluster(scheduler) as executor:
        how = {"min_size": min_size, "rotations": rotations or None, "max_angle": max_angle}
        evaluation = score(
            detector, dataset, report, title, threshold, scored, executor=executor, **how
        )
    output(*([_as_json(evaluation, len(dataset))] if as_json else as_lines(evaluation)))


def score(
    detector: "PartDetector",
    dataset: "Dataset",
    report: str | Path | None,
    title: str,
    threshold: float = 0.5,
    names: Sequence["Label"] | None = None,
    **how: Any,
) -> "Evaluation":
    """Detect and score the named classes, or all, and write the report if one is named."""
    import numpy as np

    from coterie.parts.evaluation import scored_against

    with showing_progress() as progress:
        every = detector.detect_all(dataset.images, threshold=0, progress=progress, **how)
        found = [one if names is None else one[np.isin(one.classes, names)] for one in every]
    evaluation = scored_against(found, dataset, threshold)
    if report is not None:
        from coterie.report.page import report_page

        files.write_bytes(report, report_page(title, detector, dataset, found, evaluation))
    return evaluation


def as_lines(evaluation: "Evaluation") -> list[str]:
    width = max(len(str(name)) for name in ["Class", *evaluation.classes])
    headings = "Objects  AP 0.5  AP 0.5:0.95  Precision  Recall  Counted  Count MAE"
    row = (
        "{objects:7}  {ap50:6.3f}  {ap:11.3f}  {precision:9.3f}  {recall:6.3f}  "
        "{counted:7}  {count_mae:9.2f}"
    )
    lines = [f"{'Class':{width}}  {headings}"]
    for name in evaluation.classes:
        lines.append(f"{name!s:{width}}  {row.format(**_figures(evaluation, name))}")
    if len(evaluation.classes) > 1:
        means = f"{'':7}  {evaluation.ap50:6.3f}  {evaluation.ap:11.3f}"
        error = f"{evaluation.count_mae:{len(headings) - len(means)}.2f}"
        lines.append(f"{'Mean':{width}}  {means}{error}")
    return lines


def _as_json(evaluation: "Evaluation", images: int) -> str:
    columns, confusion = ("scores", "precision", "recall"), evaluation.confusion
    classes = {
        name: _figures(evaluation, name)
        | {"curve": {key: getattr(curve, key).tolist() for key in columns}}
        for name, curve in evaluation.classes.items()
    }
    return json.dumps(
        {
            "ap50": evaluation.ap50,
            "ap": evaluation.ap,
            "count_mae": evaluation.count_mae,
            "threshold": evaluation.threshold,
            "images": images,
            "classes": classes,
            "confusion": {"classes": confusion.classes, "matrix": confusion.matrix.tolist()},
            "warnings": warning_texts(),
        }
    )


def _figures(evaluation: "Evaluation", name: "Label") -> dict[str, Any]:
    curve, counts = evaluation.classes[name], evaluation.counts[name]
    precision, recall = curve.at(evaluation.threshold)
    return {
        "objects": curve.objects,
        "ap50": curve.ap50,
        "ap": curve.ap,
        "precision": precision,
        "recall": recall,
        "counted": int(counts.found.sum()),
        "count_mae": counts.mae,
        "count_bias": counts.bias,
    }

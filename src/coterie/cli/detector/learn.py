"""``coterie learn``."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from coterie.cli.cluster import cluster
from coterie.cli.detector import flags as shared
from coterie.cli.detector.classes import chosen
from coterie.cli.detector.faults import sound
from coterie.cli.detector.progress import showing_progress
from coterie.cli.detector.verdict import advice, estimate_lines, estimate_with_hog
from coterie.cli.flags import (
    DECIMAL,
    ENCODING,
    SEED,
    THREADS,
    flag,
)
from coterie.cli.terminal import note, output
from coterie.formats.tables import TableStyle

if TYPE_CHECKING:
    from coterie.parts import Dataset, PartDetector
    from coterie.parts.dataset import Label


def learn(
    data: Annotated[str, shared.DATA],
    model: Annotated[str, flag("MODEL", "The file to write.", "-o", "--output")],
    classes: Annotated[
        list[str] | None, flag("NAME", "Learn this class, not all. Repeatable.", "--class")
    ] = None,
    preset: Annotated[str, flag("P", "default, or paper for the paper's system.")] = "default",
    descriptor: Annotated[str | None, flag("D", "hog, feature-context or dinov2.")] = None,
    network: Annotated[str | None, shared.NETWORK] = None,
    device: Annotated[str, shared.DEVICE] = "cpu",
    components: Annotated[
        int | None, flag("N", "Divide each class into N shapes or views.")
    ] = None,
    parts: Annotated[int | None, flag("N", "Learn at most N parts.")] = None,
    part_distance: Annotated[
        float | None, flag("PIXELS", "Keep parts this far apart in a scaled box.")
    ] = None,
    box_height: Annotated[
        float | None, flag("PIXELS", "Scale boxes to this height, not to an area of 30,000.")
    ] = None,
    no_mirror: Annotated[
        bool, Option("--no-mirror", help="A mirror image is not the object, as with text.")
    ] = False,
    rotations: Annotated[bool, shared.ROTATIONS] = False,
    max_angle: Annotated[float | None, shared.MAX_ANGLE] = None,
    no_estimate: Annotated[
        bool, Option("--no-estimate", help="Do not estimate AP, which saves time.")
    ] = False,
    no_thumbnails: Annotated[
        bool, Option("--no-thumbnails", help="Keep pictures of the objects out of the model.")
    ] = False,
    skip_bad: Annotated[bool, shared.SKIP_BAD] = False,
    split: Annotated[str | None, shared.SPLIT] = None,
    encoding: Annotated[str, ENCODING] = "UTF-8",
    decimal: Annotated[str | None, DECIMAL] = None,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int | None, THREADS] = None,
    scheduler: Annotated[str | None, shared.SCHEDULER] = None,
) -> None:
    """Learn a detector from boxed photos, and estimate how good it is."""
    from coterie.parts import PartDetector  # noqa: I001  (First, since it names a missing extra.)
    from coterie.formats.annotations import reading, splits

    began = time.perf_counter()
    settings: dict[str, Any] = {
        "components": components,
        "mirror": not no_mirror,
        "seed": seed,
        "threads": threads,
    }
    own: dict[str, Any] = {
        "preset": preset,
        "descriptor": descriptor,
        "network": network,
        "parts": parts,
        "part_distance": part_distance,
        "box_height": box_height,
        "rotations": rotations,
        "max_angle": max_angle,
        "device": device,
    }
    detector = PartDetector(**settings, **own)
    dataset = reading.read(Path(data), split, splits.FOR_LEARNING, TableStyle(encoding, decimal))
    reading.check_spared(model, [data, *map(str, dataset.images)])
    if classes:
        dataset = dataset.with_classes(chosen(classes, dataset.class_names))
    with (
        cluster(scheduler) as executor,
        showing_progress() as progress,
    ):
        how: dict[str, Any] = {"progress": progress, "executor": executor}
        fit = partial(detector.fit, estimate=not no_estimate, **how)
        dataset = sound(dataset, fit, skip=skip_bad)
        detector.save(model, thumbnails=not no_thumbnails)
        with_hog = partial(estimate_with_hog, PartDetector(**settings), dataset, **how)
        used = detector._finder.descriptor.name
        warnings = list(advice(detector.estimate, used, with_hog)) if detector.estimate else []
    output(*(_summary(detector, dataset, name) for name in detector.class_names))
    output(f"Wrote {model} after {time.perf_counter() - began:.1f} s")
    if not no_estimate:
        output(*estimate_lines(detector.class_names, detector.estimate))
    for warning in warnings:
        note(warning)


def _summary(detector: "PartDetector", dataset: "Dataset", name: "Label") -> str:
    counts = [len(one.star.filters) for one in detector._finder.models if one.name == name]
    components = f"{len(counts)} components of up to " if len(counts) > 1 else ""
    boxes = sum(map(len, dataset.boxes(name)))
    return f"{name}: {components}{max(counts)} parts, from {boxes} boxes in {len(dataset)} images"

"""``coterie learn``."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from coterie.cli.cluster import cluster
from coterie.cli.detector import flags as shared
from coterie.cli.detector.classes import chosen
from coterie.cli.detector.faults import without_faults
from coterie.cli.detector.progress import showing_progress
from coterie.cli.flags import SEED, THREADS, flag
from coterie.cli.terminal import note, output
from coterie.formats.annotations.options import DatasetOptions

if TYPE_CHECKING:
    from coterie.parts import Dataset, Evaluation
    from coterie.parts.dataset import Label
    from coterie.parts.ensemble import Ensemble
    from coterie.parts.fused import FusedEnsemble

_GOOD, _POOR = 0.75, 0.5
_ROUGH = 20
"""An estimate from fewer objects is called rough: each one moves AP by over 0.05."""


@shared.with_dataset_flags
def learn(
    data: Annotated[str, shared.DATA],
    model: Annotated[str, flag("MODEL", "The file to write.", "-o", "--output")],
    classes: Annotated[
        list[str] | None, flag("NAME", "Learn this class, not all. Repeatable.", "--class")
    ] = None,
    preset: Annotated[str, flag("P", "default, or paper for the paper's system.")] = "default",
    descriptor: Annotated[
        str | None, flag("D", "hog; deep, also called dinov2; or feature-context.")
    ] = None,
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
        bool,
        Option("--no-estimate", help="Print no estimate. With --preset paper, that saves time."),
    ] = False,
    thumbnails: Annotated[
        bool, Option(help="Put crops of training photos in the model, for the report.")
    ] = False,
    skip_bad: Annotated[bool, shared.SKIP_BAD] = False,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int | None, THREADS] = None,
    scheduler: Annotated[str | None, shared.SCHEDULER] = None,
    *,
    options: DatasetOptions,
) -> None:
    """Learn a detector from boxed photos, and estimate how good it is."""
    from coterie.parts import PartDetector  # noqa: I001  (First, since it names a missing extra.)
    from coterie.formats.annotations import kinds, reading, splits
    from coterie.parts.detector import ensemble_of, fit_classes, forecast
    from coterie.parts.workers import Workers

    began = time.perf_counter()
    detector = PartDetector(
        preset,
        descriptor=descriptor,
        network=network,
        parts=parts,
        part_distance=part_distance,
        box_height=box_height,
        rotations=rotations,
        max_angle=max_angle,
        threads=threads,
        device=device,
        components=components,
        mirror=not no_mirror,
        seed=seed,
    )
    dataset = reading.read(Path(data), options, splits.FOR_LEARNING)
    kinds.check_spared(model, [data, *map(str, dataset.images)])
    if classes:
        dataset = dataset.with_classes(chosen(classes, dataset.class_names))
    with cluster(scheduler) as executor, showing_progress() as progress:
        workers = Workers.of(threads, progress, executor)

        def fit(sound: "Dataset") -> "Callable[[], Evaluation | None]":
            def announce() -> None:
                seconds = forecast(detector, sound, workers, estimate=not no_estimate)
                note(forecast_line(sound, seconds))

            return fit_classes(detector, sound, workers, announce)

        dataset, estimated = without_faults(dataset, fit, skip=skip_bad)
        detector.save(model, thumbnails=thumbnails)
        ensemble = ensemble_of(detector)
        output(*(_summary(ensemble, dataset, name) for name in ensemble.names))
        output(f"Wrote {model} after {time.perf_counter() - began:.1f} s")
        if no_estimate:
            return
        if preset == "paper":
            note("Learning again from each half for the estimate, which --no-estimate skips.")
        estimate = estimated()
    output(*estimate_lines(ensemble.names, estimate))
    for line in (
        advice(estimate, pretrained=ensemble.descriptor.name == "dinov2") if estimate else ()
    ):
        note(line)


def forecast_line(dataset: "Dataset", seconds: tuple[float, float]) -> str:
    unit, length, step = ("s", 1, 5) if seconds[1] < 200 else ("minutes", 60, 1)
    ends = dict.fromkeys(str(step * math.ceil(end / length / step)) for end in seconds)
    taken = f"{' to '.join(ends)} {unit}"
    return f"Learning from {len(dataset)} images. This should take about {taken}."


def _summary(ensemble: "Ensemble | FusedEnsemble", dataset: "Dataset", name: "Label") -> str:
    counts = [len(one.star.filters) for one in ensemble.models if one.name == name]
    components = f"{len(counts)} components of up to " if len(counts) > 1 else ""
    boxes = sum(map(len, dataset.boxes(name)))
    return f"{name}: {components}{max(counts)} parts, from {boxes} boxes in {len(dataset)} images"


def estimate_lines(names: Sequence["Label"], estimate: "Evaluation | None") -> Iterator[str]:
    for name in names:
        if not estimate or name not in estimate.classes:
            yield f"{name}: too few boxes to estimate AP; that takes 3 in each half of the images"
            continue
        curve = estimate.classes[name]
        rough = ", which is rough" if curve.objects < _ROUGH else ""
        basis = f"from {curve.objects} held-out objects at IoU 0.5{rough}"
        precision, recall = curve.at(estimate.threshold)
        figures = f"AP {curve.ap50:.2f}, precision {precision:.2f}, recall {recall:.2f}"
        yield f"{name}: estimated {figures}, {basis}"


def advice(estimate: "Evaluation", *, pretrained: bool) -> Iterator[str]:
    """What may improve the weak classes."""
    weak = {name: curve.ap50 for name, curve in estimate.classes.items() if curve.ap50 < _GOOD}
    if poor := [name for name, ap in weak.items() if ap < _POOR]:
        yield (
            f"Warning: the model of {_listed(poor)} is poor. Check that every such object is "
            "boxed, tightly, and add more photos of them."
        )
    if weak and not pretrained:
        yield (
            f"Warning: gradients and colour describe {_listed(weak)} badly, as when pose or look "
            "varies. --descriptor deep is likely to serve better."
        )


def _listed(names: Iterable["Label"]) -> str:
    return ", ".join(f'"{name}"' for name in names)

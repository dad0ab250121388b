"""Average precision on the test images. Nothing here is timed."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.detector.dlib_peer import BEST, Dlib
from benchmarks.detector.jobs import ETHZ, JOBS, SEEDS, score, split, thinned
from benchmarks.detector.robustness import CHANGES, mirrored, turned
from benchmarks.solver.markdown import table
from coterie.parts import Evaluation, PartDetector, evaluate
from coterie.parts.model import THRESHOLD

PAPER = {
    "giraffes": {"preset": "paper"},
    "pedestrians": {"preset": "paper", "box_height": 200, "part_distance": 45},
}
_COLUMNS = ["AP 0.5", "Its range", "AP 0.5:0.95", "Precision", "Recall", "Estimate"]


def default(data: Path) -> str:
    rows = []
    for job in JOBS:
        settings, test = BEST[job], split(data, job, "test")
        peer = Dlib(split(data, job, "train"), settings.cost, settings.flips)
        theirs = evaluate(peer.detect_all(test, settings.reach), test).ap50
        rows.append([job, *_ours(data, job), f"{theirs:.3f}"])
    return table("HOG, the default", ["Job", *_COLUMNS, "dlib's AP 0.5"], [*rows, _mean(rows)])


def dinov2(data: Path) -> str:
    rows = [[job, *_ours(data, job, descriptor="dinov2")] for job in JOBS]
    return table("DINOv2", ["Job", *_COLUMNS], [*rows, _mean(rows)])


def paper(data: Path) -> str:
    rows = [[job, *_ours(data, job, **options)] for job, options in PAPER.items()]
    return table("The paper's preset", ["Job", *_COLUMNS], rows)


def robustness(data: Path) -> str:
    rows = []
    for job, paper_options in PAPER.items():
        test = thinned(split(data, job, "test"), 6)
        for preset, options in ("default", {}), ("paper", paper_options):
            detector = PartDetector(**options).fit(split(data, job, "train"))
            figures = [
                ""  # The paper never mirrors.
                if options and change is mirrored
                else f"{score(detector, change(test)).ap50:.3f}"
                for change in CHANGES.values()
            ]
            rows.append([job, preset, *figures])
    return table("Robustness", ["Job", "Preset", *CHANGES], rows)


def rotations(data: Path) -> str:
    test, rows = thinned(split(data, "giraffes", "test"), 6), []
    tilted = turned(test, 30)
    for descriptor in "hog", "dinov2":
        detector = PartDetector(descriptor=descriptor).fit(split(data, "giraffes", "train"))
        upright, blind = (score(detector, images).ap50 for images in (test, tilted))
        found = list(detector.detect_all(tilted.images, threshold=0, rotations=True))
        ap = evaluate(found, tilted).ap50
        best = [one.angles[0] for one, true in zip(found, test.boxes(), strict=True) if len(true)]
        figures = (f"{value:.3f}" for value in (upright, blind, ap, ap / upright))
        rows.append([descriptor, *figures, f"{np.median(abs(np.subtract(best, 30))):.1f}"])
    header = ["Descriptor", "Upright", "Turned", "With `--rotations`", "Share", "Median error"]
    return table("Giraffes turned by 30 degrees", header, rows)


def _ours(data: Path, job: str, **options: Any) -> list[str]:
    train, test = split(data, job, "train"), split(data, job, "test")
    models = [PartDetector(seed=s, **options).fit(train, estimate=s == SEEDS[0]) for s in SEEDS]
    scores: list[Evaluation] = [score(model, test) for model in models]
    ap50 = [one.ap50 for one in scores]
    at = [curve.at(THRESHOLD) for one in scores for curve in one.classes.values()]
    row = [
        f"{np.mean(ap50):.3f}",
        f"{min(ap50):.2f} to {max(ap50):.2f}",
        f"{np.mean([one.ap for one in scores]):.3f}",
        *(f"{value:.2f}" for value in np.mean(at, axis=0)),
        f"{models[0].estimate.ap50:.2f}",
    ]
    print(job, *row, file=sys.stderr, flush=True)
    return row


def _mean(rows: list[list[str]]) -> list[str]:
    columns = list(zip(*(row for row in rows if row[0] in ETHZ), strict=True))[1:]
    means = [
        "" if " to " in column[0] else f"{np.mean(np.float64(column)):.3f}" for column in columns
    ]
    return ["Mean of the five ETHZ jobs", *means]

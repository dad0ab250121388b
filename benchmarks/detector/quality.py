"""Average precision of dlib, of the paper's preset, and on changed images. Nothing is timed."""

from pathlib import Path

import numpy as np

from benchmarks.detector.dlib_peer import BEST, Dlib
from benchmarks.detector.jobs import SEEDS, SHAPES, score, split, thinned
from benchmarks.detector.robustness import CHANGES, mirrored, turned
from benchmarks.solver.markdown import table
from coterie.parts import PartDetector, evaluate

PAPER = {
    "giraffes": {"preset": "paper"},
    "pedestrians": {"preset": "paper", "box_height": 200, "part_distance": 45},
}


def dlib(data: Path) -> str:
    rows = []
    for job in SHAPES:
        settings, test = BEST[job], split(data, job, "test")
        peer = Dlib(split(data, job, "train"), settings.cost, settings.flips)
        rows.append([job, f"{evaluate(peer.detect_all(test, settings.reach), test).ap50:.3f}"])
    return table("dlib", ["Job", "AP 0.5"], rows)


def paper(data: Path) -> str:
    rows = []
    for job, options in PAPER.items():
        train, test = split(data, job, "train"), split(data, job, "test")
        scores = [score(PartDetector(seed=seed, **options).fit(train), test) for seed in SEEDS]
        means = np.mean([(one.ap50, one.ap) for one in scores], axis=0)
        rows.append([job, *(f"{value:.3f}" for value in means)])
    return table("The paper's preset", ["Job", "AP 0.5", "AP 0.5:0.95"], rows)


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
    for descriptor in "hog", "deep":
        detector = PartDetector(descriptor=descriptor).fit(split(data, "giraffes", "train"))
        upright, blind = (score(detector, images).ap50 for images in (test, tilted))
        found = list(detector.detect_all(tilted.images, threshold=0, rotations=True))
        ap = evaluate(found, tilted).ap50
        best = [one.angles[0] for one, true in zip(found, test.boxes(), strict=True) if len(true)]
        figures = (f"{value:.3f}" for value in (upright, blind, ap, ap / upright))
        rows.append([descriptor, *figures, f"{np.median(abs(np.subtract(best, 30))):.1f}"])
    header = ["Descriptor", "Upright", "Turned", "With `--rotations`", "Share", "Median error"]
    return table("Giraffes turned by 30 degrees", header, rows)

"""AP against the number of training images."""

import sys
from pathlib import Path

from benchmarks.detector.dlib_peer import BEST, Dlib
from benchmarks.detector.jobs import score, split, thinned
from benchmarks.solver.markdown import table
from coterie.parts import Dataset, PartDetector, evaluate

COUNTS = (5, 10, 20, 40)
SYSTEMS = ("dinov2", "hog", "feature-context", "dlib")


def few(data: Path, jobs: tuple[str, ...] = ("raccoons", "giraffes")) -> str:
    rows = []
    for job in jobs:
        train, test = split(data, job, "train"), thinned(split(data, job, "test"), 3)
        for system in SYSTEMS:
            figures = [_ap(system, job, _first(train, count), test) for count in COUNTS]
            rows.append([job, system, *(f"{ap:.3f}" for ap in figures)])
            print(*rows[-1], file=sys.stderr, flush=True)
    return table("AP by the number of training images", ["Job", "System", *map(str, COUNTS)], rows)


def _first(train: Dataset, count: int) -> Dataset:
    """That many images with objects, and as many without if there are any."""
    boxed = [k for k, found in enumerate(train.boxes()) if len(found)]
    empty = [k for k, found in enumerate(train.boxes()) if not len(found)]
    return train[boxed[:count] + empty[:count]]


def _ap(system: str, job: str, train: Dataset, test: Dataset) -> float:
    if system != "dlib":
        return score(PartDetector(descriptor=system).fit(train), test).ap50
    cost, flips, reach = BEST[job]
    return evaluate(Dlib(train, cost, flips).detect_all(test, reach), test).ap50

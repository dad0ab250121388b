"""AP against the number of training images."""

import sys
from pathlib import Path

from benchmarks.detector.dlib_peer import BEST, Dlib
from benchmarks.detector.jobs import score, split
from benchmarks.solver.markdown import table
from coterie.parts import Dataset, PartDetector, evaluate

JOB = "raccoons"
COUNTS = (5, 10, 20, 40)
SYSTEMS = ("deep", "hog", "feature-context", "dlib")


def few(data: Path) -> str:
    train, test, rows = split(data, JOB, "train"), split(data, JOB, "test"), []
    for system in SYSTEMS:
        rows.append([system, *(f"{_ap(system, train[:count], test):.3f}" for count in COUNTS)])
        print(*rows[-1], file=sys.stderr, flush=True)
    return table("Raccoons, by the number of training images", ["System", *map(str, COUNTS)], rows)


def _ap(system: str, train: Dataset, test: Dataset) -> float:
    if system != "dlib":
        return score(PartDetector(descriptor=system).fit(train), test).ap50
    cost, flips, reach = BEST[JOB]
    return evaluate(Dlib(train, cost, flips).detect_all(test, reach), test).ap50

"""The public jobs, and learning one as a user would."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.solver.figures.command import run
from coterie.formats import read_dataset
from coterie.parts import Dataset, Evaluation, PartDetector, evaluate

ETHZ = ("giraffes", "swans", "mugs", "bottles", "applelogos")
JOBS = (*ETHZ, "pedestrians", "raccoons")
SEEDS = (0, 1, 2)


class Learned(NamedTuple):
    detector: PartDetector
    seconds: float
    """Of the whole command, start-up included."""
    megabytes: float


def split(data: Path, job: str, part: str) -> Dataset:
    return read_dataset(data / "images" / f"{job}-{part}.json")


def learn(annotations: Path, *flags: object) -> Learned:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        call = run("learn", annotations, "-o", model, "--threads", 2, *flags)
        return Learned(PartDetector.load(model), call.seconds, call.megabytes)


def score(detector: PartDetector, test: Dataset) -> Evaluation:
    return evaluate(detector.detect_all(test.images, threshold=0), test)

"""The public jobs, and learning one as a user would."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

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
        command = [sys.executable, "-m", "coterie", "learn", annotations, "-o", model, *flags]
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, seconds = status, time.perf_counter() - began
        return Learned(PartDetector.load(model), seconds, usage.ru_maxrss / 1024)


def score(detector: PartDetector, test: Dataset) -> Evaluation:
    return evaluate(detector.detect_all(test.images, threshold=0), test)

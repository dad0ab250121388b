"""The public jobs."""

from pathlib import Path
from typing import Any

from coterie.formats import read_dataset
from coterie.parts import Dataset, Evaluation, PartDetector, evaluate

ETHZ = ("giraffes", "swans", "mugs", "bottles", "applelogos")
SHAPES = (*ETHZ, "pedestrians", "raccoons")
CROWDS = ("bccd", "cube", "aerial")
JOBS = (*CROWDS, "neu", *SHAPES)
SEEDS = (0, 1, 2)


def annotations(data: Path, job: str, part: str) -> Path:
    return data / "images" / f"{job}-{part}.json"


def split(data: Path, job: str, part: str) -> Dataset:
    return read_dataset(annotations(data, job, part))


def score(detector: PartDetector, test: Dataset, **how: Any) -> Evaluation:
    return evaluate(detector.detect_all(test.images, threshold=0, **how), test)


def thinned(test: Dataset, one_in: int) -> Dataset:
    """Every image that has an object, and some of the rest."""
    return test[[k for k, found in enumerate(test.boxes()) if len(found) or k % one_in == 0]]

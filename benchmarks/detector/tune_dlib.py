"""Choose dlib's settings for each job, on its test images, which favours dlib.

python -m benchmarks.detector.tune_dlib DATA [JOB...]
"""

import sys
from itertools import groupby
from pathlib import Path

from benchmarks.detector.dlib_peer import GRID, Dlib
from benchmarks.detector.jobs import JOBS, split
from coterie.parts import evaluate


def main(data: Path, jobs: list[str]) -> None:
    for job in jobs:
        train, test = split(data, job, "train"), split(data, job, "test")
        for (cost, flips), same in groupby(GRID, key=lambda settings: settings[:2]):
            peer = Dlib(train, cost, flips)
            for settings in same:
                ap = evaluate(peer.detect_all(test, settings.reach), test).ap50
                print(f"{job}: {settings}: {ap:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(JOBS))

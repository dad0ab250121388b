"""Print the detector's tables."""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.detector import quality, speed
from benchmarks.detector.few import few
from benchmarks.detector.matching import matching
from benchmarks.detector.networks import networks
from benchmarks.detector.tokens import remembered_in

SECTIONS = {
    section.__name__: section
    for section in (
        *(quality.dlib, quality.paper, quality.robustness, quality.rotations),
        *(few, networks, matching, speed.learning, speed.detection, speed.streaming),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.detector", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds images/")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--tokens", type=Path, help="keep DINOv2's tokens here between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for section in map(SECTIONS.get, arguments.only):
            timed = section.__module__ == speed.__name__
            with nullcontext() if timed else remembered_in(arguments.tokens or Path(scratch)):
                print(section(arguments.data.resolve()), flush=True)


main()

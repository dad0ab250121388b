"""Print the detector's tables."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.detector import speed
from benchmarks.detector.matching import matching
from benchmarks.detector.quality import Quality
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

SECTIONS = ("default", "detection", "growth", "paper", "robustness", "matching")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.detector", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds images/")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--plot", type=Path, help="write precision-recall curves here")
    arguments = parser.parse_args()
    if "robustness" in arguments.only and not {"default", "paper"} & {*arguments.only}:
        parser.error("robustness uses the models of default or paper")
    for preset in "default", "paper":  # Compiling is not part of any timing.
        PartDetector(preset, parts=2).fit(creatures(4, 0))
    quality = Quality(arguments.data)
    sections = {
        "default": quality.default,
        "detection": partial(speed.detection, arguments.data),
        "growth": partial(speed.growth, arguments.data),
        "paper": quality.paper,
        "robustness": quality.robustness,
        "matching": partial(matching, arguments.data),
    }
    for name in filter(arguments.only.__contains__, SECTIONS):
        print(sections[name](), flush=True)
    if arguments.plot:
        quality.plot(arguments.plot)


main()

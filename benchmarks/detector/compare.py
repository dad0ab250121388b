"""Both of our recipes beside the rival, on every job's test images. Nothing here is timed.

Each run is added to a file as it ends, so the work can be stopped, resumed, and shared among
processes.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.detector.jobs import CROWDS, ETHZ, JOBS, SEEDS, score, split
from benchmarks.detector.tokens import remembered_in
from benchmarks.solver.markdown import table
from coterie.parts import PartDetector, evaluate

SYSTEMS = ("hog", "deep", "rival")


def measured(data: Path, job: str, system: str, seed: int, threads: int) -> dict[str, float]:
    train, test = split(data, job, "train"), split(data, job, "test")
    if system == "rival":
        from benchmarks.detector.rival import Rival, torch

        torch.set_num_threads(threads)
        scored = evaluate(map(Rival(train, seed).detect, test.images), test)
        return {"ap50": scored.ap50, "ap": scored.ap}
    detector = PartDetector(descriptor=system, seed=seed, threads=threads)
    scored = score(detector.fit(train, estimate=True), test)
    precision, recall = np.array([curve.at(0.5) for curve in scored.classes.values()]).T
    counts = scored.counts.values()
    return {
        "ap50": scored.ap50,
        "ap": scored.ap,
        "estimate": detector.estimate.ap50,
        "f1": np.mean(2 * precision * recall / (precision + recall + 1e-12)),
        "counted": sum(c.found.sum() for c in counts) / sum(c.true.sum() for c in counts),
    }


def tables(runs: list[dict]) -> str:
    grouped = defaultdict(list)
    for one in runs:
        grouped[one["job"], one["system"]].append(one)

    def mean(jobs: tuple[str, ...], system: str, key: str, digits: int = 3) -> str:
        groups = [[one[key] for one in grouped[job, system]] for job in jobs]
        return f"{np.mean(list(map(np.mean, groups))):.{digits}f}" if all(groups) else ""

    rows = {job: (job,) for job in JOBS} | {"Mean of ETHZ": ETHZ, "Mean of the first three": CROWDS}
    accuracy, at_threshold = [], []
    for name, jobs in rows.items():
        seeds = ", ".join(str(min(len(grouped[job, s]) for job in jobs)) for s in SYSTEMS)
        both = [mean(jobs, system, key) for key in ("ap50", "ap") for system in SYSTEMS]
        accuracy.append([name, *both, seeds])
        keys = product(("estimate", "f1", "counted"), SYSTEMS[:2])
        at_threshold.append([name, *(mean(jobs, system, key, 2) for key, system in keys)])
    first = ["Job", "Default", "`deep`", "Rival", "Default, strict", "`deep`", "Rival", "Seeds"]
    second = ["Job", "Estimate", "`deep`", "F1", "`deep`", "Counted", "`deep`"]
    return table("Average precision", first, accuracy) + table(
        "The estimate, and the default threshold", second, at_threshold
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.detector.compare", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds images/")
    parser.add_argument("runs", type=Path, help="the file of runs, a line of JSON each")
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=JOBS)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tokens", type=Path, help="keep DINOv2's tokens here between runs")
    arguments = parser.parse_args()
    arguments.runs.touch()

    def done() -> list[dict]:
        return list(map(json.loads, arguments.runs.read_text().splitlines()))

    with tempfile.TemporaryDirectory() as scratch, remembered_in(arguments.tokens or Path(scratch)):
        for seed, job, system in product(arguments.seeds, arguments.jobs, arguments.systems):
            key = {"job": job, "system": system, "seed": seed}
            if not any(key.items() <= one.items() for one in done()):
                figures = measured(arguments.data.resolve(), job, system, seed, arguments.threads)
                with arguments.runs.open("a") as file:
                    print(json.dumps(key | figures), file=file)
    print(tables(done()))


if __name__ == "__main__":
    main()

"""Average precision on the test images, and what learning cost."""

import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.detector.dlib_peer import BEST, Dlib
from benchmarks.detector.jobs import ETHZ, JOBS, SEEDS, Learned, learn, score, split
from benchmarks.detector.robustness import CHANGES, mirrored
from benchmarks.solver.markdown import duration, table
from coterie.parts import Evaluation, evaluate
from coterie.parts.model import THRESHOLD

PAPER_FLAGS = {
    "giraffes": ["--preset", "paper"],
    "pedestrians": ["--preset", "paper", "--box-height", 200, "--part-distance", 45],
}
_COLUMNS = ["AP 0.5", "Its range", "AP 0.5:0.95", "Precision", "Recall", "Learning", "Memory"]


class Quality:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._first: dict[tuple[str, str], Learned] = {}
        self._scores: dict[tuple[str, str], list[Evaluation]] = {}

    def default(self) -> str:
        rows = [[job, *self._ours(job, "default", []), *self._dlib(job)] for job in JOBS]
        ours, theirs = (
            f"{np.mean([[one.ap50 for one in self._scores[job, system]] for job in ETHZ]):.3f}"
            for system in ("default", "dlib")
        )
        rows.append(["Mean of the five ETHZ jobs", ours, *[""] * (len(_COLUMNS) - 1), theirs, ""])
        return table("The default", ["Job", *_COLUMNS, "dlib's AP 0.5", "dlib's learning"], rows)

    def paper(self) -> str:
        rows = [[job, *self._ours(job, "paper", flags)] for job, flags in PAPER_FLAGS.items()]
        return table("The paper's preset", ["Job", *_COLUMNS], rows)

    def robustness(self) -> str:
        """For the first seed's models so far, of the jobs that the paper has."""
        rows = []
        for (job, system), learned in self._first.items():
            if job in PAPER_FLAGS:
                test = split(self._data, job, "test")
                scores = [self._scores[job, system][0]]
                scores += [
                    score(learned.detector, change(test))
                    for change in CHANGES.values()
                    if system == "default" or change is not mirrored  # The paper never mirrors.
                ]
                figures = [f"{one.ap50:.3f}" for one in scores]
                rows.append([job, system, *figures, *[""] * (1 + len(CHANGES) - len(figures))])
        return table("Robustness", ["Job", "Preset", "Unchanged", *CHANGES], rows)

    def plot(self, path: Path) -> None:
        figure = Figure(figsize=(10, 3.3), layout="constrained")
        for axes, job in zip(figure.subplots(1, 3), [*PAPER_FLAGS, "raccoons"], strict=True):
            for colour, system in enumerate(("default", "paper", "dlib")):
                for first in self._scores.get((job, system), [])[:1]:
                    (curve,) = first.classes.values()
                    label = f"{system}: {curve.ap50:.2f}"
                    axes.plot(curve.recall, curve.precision, f"C{colour}", label=label)
            axes.set(title=job, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
            axes.legend(loc="lower left")
        figure.savefig(path, dpi=100)

    def _ours(self, job: str, system: str, flags: list[object]) -> list[str]:
        path, test = self._data / "images" / f"{job}-train.json", split(self._data, job, "test")
        runs = [learn(path, "--seed", seed, *flags) for seed in SEEDS]
        scores = self._scores[job, system] = [score(run.detector, test) for run in runs]
        self._first[job, system] = runs[0]
        ap50 = [one.ap50 for one in scores]
        at = [curve.at(THRESHOLD) for one in scores for curve in one.classes.values()]
        return [
            f"{np.mean(ap50):.3f}",
            f"{min(ap50):.2f} to {max(ap50):.2f}",
            f"{np.mean([one.ap for one in scores]):.3f}",
            *(f"{value:.2f}" for value in np.mean(at, axis=0)),
            duration(max(run.seconds for run in runs)),
            f"{max(run.megabytes for run in runs):,.0f} MB",
        ]

    def _dlib(self, job: str) -> list[str]:
        settings, test, began = BEST[job], split(self._data, job, "test"), time.perf_counter()
        peer = Dlib(split(self._data, job, "train"), settings.cost, settings.flips)
        seconds = time.perf_counter() - began
        self._scores[job, "dlib"] = [evaluate(peer.detect_all(test, settings.reach), test)]
        return [f"{self._scores[job, 'dlib'][0].ap50:.3f}", duration(seconds)]

"""Matching without descriptors: planted points and the CMU house."""

import itertools
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

import coterie
from benchmarks.points import cases, peers
from benchmarks.solver.markdown import duration, table
from coterie.matching.points import motions

_GAPS = range(10, 100, 10)
_MEMORY = """
import re, coterie, pathlib
from benchmarks.points.cases import planted
coterie.match_points(*planted(0, 350, 150, {}, 0.001)[:2], tolerance=0.004)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


class Runs(NamedTuple):
    right: np.ndarray
    wrong: np.ndarray
    true: np.ndarray
    seconds: np.ndarray

    @classmethod
    def of(cls, matcher, trials, tolerance, **settings):
        answers = [(case, *matcher(case, tolerance, **settings)) for case in trials]
        return cls(*np.array([(*case.tally(pairs), took) for case, pairs, took in answers]).T)

    @property
    def recall(self):
        return self.right.sum() / self.true.sum()

    @property
    def precision(self):
        return self.right.sum() / max((self.right + self.wrong).sum(), 1)

    def cells(self):
        times = map(duration, (np.median(self.seconds), self.seconds.max()))
        return [len(self.true), f"{self.recall:.1%}", f"{self.precision:.1%}", *times]


_COLUMNS = ["Trials", "Recall", "Precision", "Median time", "Longest"]


def _tuned_peers(trials, tuning, tolerance):
    for name, (matcher, grid) in peers.PEERS.items():
        tried = [Runs.of(matcher, tuning, tolerance, **settings) for settings in grid]
        best = grid[np.argmax([runs.recall + runs.precision for runs in tried])]
        yield name, Runs.of(matcher, trials, tolerance, **best)


def few_shared():
    rows = []
    for dimension in (2, 3):
        trials = [cases.planted(seed, 10, 30, dimension, 0.004) for seed in range(1000, 1200)]
        ours = Runs.of(peers.coterie_pairs, trials, 0.012, motion="rigid")
        for name, runs in [("Coterie", ours), *_tuned_peers(trials[:10], trials[:2], 0.012)]:
            good = np.mean((runs.right >= 8) & (runs.wrong <= 2))
            rows.append([f"{dimension}-D", name, f"{good:.1%}", *runs.cells()])
    header = ["Space", "Matcher", "8 right, at most 2 wrong", *_COLUMNS]
    return table("10 shared points and 30 outliers a side", header, rows)


def noisy_sources():
    rows = []
    for dimension, tolerance in itertools.product((2, 3), (0.012, 0.017)):
        trials = [_with_noise(seed, dimension) for seed in range(1000, 1200)]
        runs = Runs.of(peers.coterie_pairs, trials, tolerance, motion="rigid")
        good = np.mean((runs.right >= 8) & (runs.wrong <= 2))
        possible = np.mean([(_true_residuals(case) <= tolerance).sum() >= 8 for case in trials])
        rows.append([f"{dimension}-D", tolerance, f"{good:.1%}", f"{possible:.1%}", *runs.cells()])
    header = ["Space", "Tolerance", "8 right, at most 2 wrong", "8 true pairs within it", *_COLUMNS]
    return table("The same with noise on both sets", header, rows)


def _with_noise(seed, dimension):
    case = cases.planted(seed, 10, 30, dimension, 0.004)
    noise = np.random.default_rng([seed, 1]).normal(0, 0.004, case.source.shape)
    return case._replace(source=case.source + noise)


def _true_residuals(case):
    """Under the least-squares motion of the true pairs."""
    source, target = case.source[case.truth >= 0], case.target[case.truth[case.truth >= 0]]
    matrix, shift = motions.fit(source, target, "rigid")
    return np.linalg.norm(source @ matrix.T + shift - target, axis=1)


def large():
    rows = []
    for dimension in (2, 3):
        trials = [cases.planted(seed, 350, 150, dimension, 0.001) for seed in range(1000, 1010)]
        command = [sys.executable, "-c", _MEMORY.format(dimension)]
        peak = int(subprocess.run(command, capture_output=True, check=True).stdout) * 1024 / 1e6
        ours = Runs.of(peers.coterie_pairs, trials, 0.004, motion="rigid")
        scipy = Runs.of(peers.scipy_faq, trials[:1], 0.004, power=1, starts=2)
        rows.append([f"{dimension}-D", "Coterie", *ours.cells(), f"{peak:.0f} MB"])
        rows.append([f"{dimension}-D", "SciPy FAQ", *scipy.cells(), ""])
    header = ["Space", "Matcher", *_COLUMNS, "Peak memory of the process"]
    return table("500 against 500 points, 30% outliers a side", header, rows)


def other_sizes():
    rows = []
    for motion, shared, outliers, noise, count, shape in [
        ("rigid", 100, 400, 0.001, 4, {}),
        ("rigid", 50, 450, 0.001, 4, {}),
        ("rigid", 3500, 1500, 0.0003, 2, {}),
        ("similarity", 12, 28, 0.003, 8, {"scale": 1.7}),
        ("similarity", 350, 150, 0.001, 2, {"scale": 1.7}),
        ("deformable", 25, 25, 0.0025, 8, {"bend": 0.04}),
        ("deformable", 400, 100, 0.001, 4, {"bend": 0.04}),
    ]:
        trials = [
            cases.planted(1000 + k, shared, outliers, 2, noise, **shape) for k in range(count)
        ]
        runs = Runs.of(peers.coterie_pairs, trials, 4 * noise, motion=motion)
        rows.append([motion, shared, outliers, f"{4 * noise:g}", *runs.cells()])
    header = ["Motion", "Shared", "Outliers a side", "Tolerance", *_COLUMNS]
    return table("Other sizes and motions, in the unit square", header, rows)


def house(data, plot):
    frames, rows = cases.house_frames(data), []
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for removed, axes in zip((0, 5), figure.subplots(1, 2, sharey=True), strict=True):
        starts = [(first, gap) for gap in _GAPS for first in range(0, 111 - gap, 3)]
        every = [cases.house(frames, first, gap, removed) for first, gap in starts]
        gaps = np.repeat(_GAPS, 2)
        some = [
            cases.house(frames, (110 - gap) * (k % 2), gap, removed) for k, gap in enumerate(gaps)
        ]
        ours = Runs.of(peers.coterie_pairs, every, 10, motion="deformable")
        rows.append([removed, "Coterie, from every third frame", *ours.cells()])
        ours = Runs.of(peers.coterie_pairs, some, 10, motion="deformable")
        for name, runs in [("Coterie", ours), *_tuned_peers(some, some[7::8], 10)]:
            rows.append([removed, name, *runs.cells()])
            recall = [runs.right[gaps == gap].sum() / runs.true[gaps == gap].sum() for gap in _GAPS]
            axes.plot(_GAPS, 100 * np.array(recall), "o-", label=name, zorder=2 + (runs is ours))
        axes.set(title=f"{removed} points removed a side", xlabel="Frame gap")
    figure.axes[0].set_ylabel("Recall (%)")
    figure.axes[0].legend(frameon=False)
    figure.savefig(plot, dpi=100)
    return table("The house", ["Removed a side", "Matcher", *_COLUMNS], rows)


def many_houses(data):
    frames, rows = cases.house_frames(data)[::12], []
    for removed in (0, 5):
        ids = [np.random.default_rng(k).permutation(30)[removed:] for k in range(len(frames))]
        sets = [frame[own] for frame, own in zip(frames, ids, strict=True)]
        started = time.process_time()
        found = coterie.match_many(sets, tolerance=10, motion="deformable")
        seconds, right, matched, true = time.process_time() - started, 0, 0, 0
        for first, second in itertools.combinations(range(len(sets)), 2):
            pairs = found.pairs(first, second)
            right += (ids[first][pairs[:, 0]] == ids[second][pairs[:, 1]]).sum()
            matched, true = matched + len(pairs), true + np.isin(ids[first], ids[second]).sum()
        rows.append([removed, f"{right / true:.1%}", f"{right / matched:.1%}", duration(seconds)])
    header = ["Removed a frame", "Recall", "Precision", "Time"]
    return table("Ten house frames, 12 apart, through match_many", header, rows)

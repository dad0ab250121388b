"""Ten of 200 embeddings, relevant and unlike each other, as a search service would ask."""

import statistics
import time
from pathlib import Path

import numpy as np

import coterie
from benchmarks.hard.figures.process import apart, peak_megabytes
from benchmarks.solver.markdown import duration, table

_PROBLEMS, _SEEDS = 5, 21
_LONG = 0.3


def measure(_: Path) -> str:
    header = ["Problem", "Median time", "Longest", "Median value", f"Value in {_LONG} s", "As good"]
    title = f"Ten of 200 embeddings: default budget, one thread, {_SEEDS} seeds"
    return table(title, [*header, "Peak, MB"], apart(_rows))


def _rows() -> list[list[object]]:
    return [[number, *_row(number)] for number in range(_PROBLEMS)]


def _row(number: int) -> list[str]:
    rng = np.random.default_rng(number)
    rows = rng.normal(size=(200, 64)) + 3 * rng.normal(size=(20, 64)).repeat(10, axis=0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    problem = coterie.Problem.from_features(rows, scores=rng.random(200), scale=-0.25, size=10)
    best, times, values = coterie.solve(problem, time_limit=_LONG).value, [], []
    for seed in range(_SEEDS):
        started = time.perf_counter()
        values.append(coterie.solve(problem, seed=seed, threads=1).value)
        times.append(time.perf_counter() - started)
    return [
        *map(duration, (statistics.median(times), max(times))),
        *(f"{value:.6f}" for value in (statistics.median(values), best)),
        f"{sum(value >= best - 1e-9 for value in values)} of {_SEEDS}",
        peak_megabytes(),
    ]

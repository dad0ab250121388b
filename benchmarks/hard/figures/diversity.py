"""Spread and cover on many rows, by the default budget. Every method may use every core.

A time includes all that is needed, such as its matrix of distances. A small call comes first.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist, pdist

import coterie
from benchmarks.hard.baselines import farthest_points
from benchmarks.hard.figures.process import apart, peak_megabytes
from benchmarks.solver.markdown import duration, table

_PATIENCE = 150
_SAMPLE = 10_000
_BAND = 50_000


def utterances(data: Path) -> str:
    methods = {
        "Coterie, cover": partial(_ours, "cover", "cosine"),
        "Coterie, spread": partial(_ours, "spread", "cosine"),
        "random": _random,
        "farthest point first": _farthest_first,
        "FasterPAM": _cosine_medoids,
        "apricot": _apricot,
    }
    header = ["Nearest pick has the right class", "Highest cosine"]
    job = partial(_label, data / "tables" / "utterances.npz", 1000)
    return _table("1,000 of 22,500 sentences", header, job, methods)


def million_rows(_: Path) -> str:
    methods = {
        "Coterie, spread": partial(_ours, "spread", "euclidean"),
        "farthest point first": _farthest_first,
        "Coterie, cover": partial(_ours, "cover", "euclidean"),
        f"FasterPAM on {_SAMPLE:,}": _sampled_medoids,
    }
    header = ["Least distance between picks", "Mean distance to the nearest pick"]
    job = partial(_normal_rows, 1_000_000, 100)
    return _table("100 of a million rows of 64 normal numbers", header, job, methods)


def _table(title: str, header: list[str], job: Callable, methods: dict[str, Callable]) -> str:
    late = ["-", "-", f"over {_PATIENCE} s", "-"]
    rows = [[name, *(apart(job, own, patience=_PATIENCE) or late)] for name, own in methods.items()]
    return table(title, ["Method", *header, "Time", "Peak, MB"], rows)


def _label(path: Path, size: int, method: Callable) -> list[str]:
    with np.load(path) as stored:
        rows, intent = stored["rows"].astype(np.float32), stored["intent"]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    picks, costs = _timed(method, rows, size)
    right = intent[picks][(rows @ rows[picks].T).argmax(axis=1)] == intent
    return [f"{right.mean():.1%}", f"{1 - pdist(rows[picks], 'cosine').min():.3f}", *costs]


def _normal_rows(count: int, size: int, method: Callable) -> list[str]:
    rows = np.random.default_rng(0).standard_normal((count, 64), np.float32)
    picks, costs = _timed(method, rows, size)
    bands = (rows[top : top + _BAND] for top in range(0, count, _BAND))
    total = sum(cdist(band, rows[picks]).min(axis=1).sum() for band in bands)
    return [f"{pdist(rows[picks]).min():.4f}", f"{total / count:.4f}", *costs]


def _timed(method: Callable, rows: np.ndarray, size: int) -> tuple[np.ndarray, list[str]]:
    method(rows[:500], 10)
    started = time.perf_counter()
    picks = method(rows, size)
    costs = [duration(time.perf_counter() - started), peak_megabytes()]
    assert len(set(picks)) == len(picks) == size
    return picks, costs


def _ours(kind: str, metric: str, rows: np.ndarray, size: int) -> np.ndarray:
    return coterie.solve(getattr(coterie.Problem, kind)(rows, metric=metric, size=size)).selected


def _random(rows: np.ndarray, size: int) -> np.ndarray:
    return np.random.default_rng(0).choice(len(rows), size, replace=False)


def _farthest_first(rows: np.ndarray, size: int) -> np.ndarray:
    """From the longest row. Among unit rows, these distances rank as cosines do."""
    squares = np.einsum("ij,ij->i", rows, rows)
    return farthest_points(
        lambda pick: squares + squares[pick] - 2 * (rows @ rows[pick]), squares.argmax(), size
    )


def _cosine_medoids(rows: np.ndarray, size: int) -> np.ndarray:
    import kmedoids
    from sklearn.metrics.pairwise import cosine_distances

    return kmedoids.fasterpam(cosine_distances(rows), size, random_state=0).medoids


def _sampled_medoids(rows: np.ndarray, size: int) -> np.ndarray:
    import kmedoids
    from sklearn.metrics.pairwise import euclidean_distances

    sample = _random(rows, min(_SAMPLE, len(rows)))
    distances = euclidean_distances(rows[sample])
    return sample[kmedoids.fasterpam(distances, size, random_state=0).medoids]


def _apricot(rows: np.ndarray, size: int) -> np.ndarray:
    """Lazy greedy facility location, which needs similarities that are not negative.

    It compiles anew for each fit, so its time includes that.
    """
    from apricot import FacilityLocationSelection

    similarities = (rows @ rows.T.copy()).astype(float)
    similarities += 1
    return FacilityLocationSelection(size, metric="precomputed").fit(similarities).ranking

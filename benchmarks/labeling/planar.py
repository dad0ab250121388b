"""The book's experiment: two sets of 20 planar points, some shared, related by distances alone."""

import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.labeling.peers import rrwm
from benchmarks.labeling.simulated_annealing import anneal
from benchmarks.solver.markdown import duration, table
from coterie.matching import label_sites

_POINTS, _BOX, _NULL_PAIR, _TRIALS = 20, 100.0, 2.0, 20
_BY_NOISE = [(noise, 0.1) for noise in (0.5, 1, 2, 3, 5)]
_BY_OUTLIERS = [(2, share) for share in (0.0, 0.1, 0.3, 0.4, 0.5)]
_ANNEALING, _PEER = "simulated annealing", "pygmtools"
_COLOURS = {
    "auto": "#000000",
    "icm": "#E69F00",
    "annealed-icm": "#D55E00",
    "relaxation": "#56B4E9",
    "annealed-relaxation": "#0072B2",
    _ANNEALING: "#009E73",
    _PEER: "#CC79A7",
}
METHODS = list(_COLOURS)
Runs = dict[tuple[float, float], np.ndarray]
"""Per noise and share of outliers: [trial, method, energy or share right or seconds]."""


def trial(noise: float, outliers: float, seed: int) -> list[tuple[float, float, float]]:
    random = np.random.default_rng(seed)
    model, truth = random.random((_POINTS, 2)) * _BOX, random.permutation(_POINTS)
    scene = model[truth] + random.normal(0, noise, model.shape)
    lost = random.permutation(_POINTS)[: round(outliers * _POINTS)]
    scene[lost], truth[lost] = random.random((len(lost), 2)) * _BOX, -1
    own, other = (np.linalg.norm(points[:, None] - points, axis=2) for points in (scene, model))
    costs = np.minimum(np.subtract.outer(own, other) ** 2 / (4 * noise**2), 4 * _NULL_PAIR)
    rows = []
    for method in METHODS:
        began = time.perf_counter()
        labels = _labels(method, costs, seed)
        seconds = time.perf_counter() - began
        rows.append((_energy(costs, labels), float((labels == truth).mean()), seconds))
    return rows


def _labels(method: str, costs: np.ndarray, seed: int) -> np.ndarray:
    if method == _ANNEALING:
        return anneal(costs, _NULL_PAIR, seed)
    if method == _PEER:
        apart = 1 - np.eye(_POINTS)
        return rrwm(np.exp(-costs) * np.multiply.outer(apart, apart))
    sites = np.zeros((_POINTS, _POINTS))
    nulls = {"null_site": 0.0, "null_pair": _NULL_PAIR}
    return label_sites(sites, costs, **nulls, method=method, seed=seed).labels


def _energy(costs: np.ndarray, labels: np.ndarray) -> float:
    i, j = np.triu_indices(len(labels), 1)
    both = (labels[i] >= 0) & (labels[j] >= 0)
    return float(np.where(both, costs[i, j, labels[i], labels[j]], _NULL_PAIR).sum())


def report(plot: Path | None) -> str:
    trial(1, 0.1, 0)  # Compiles.
    runs = {
        cell: np.array([trial(*cell, seed) for seed in range(_TRIALS)])
        for cell in dict.fromkeys(_BY_NOISE + _BY_OUTLIERS)
    }
    if plot:
        _draw(runs, plot)
    rows = [
        [noise, f"{share:.0%}", *(f"{e:.1f} ({right:.0%})" for e, right, _ in run.mean(axis=0))]
        for (noise, share), run in runs.items()
    ]
    every = np.concatenate(list(runs.values()))
    lowest = every[..., 0] <= every[..., 0].min(axis=1, keepdims=True) + 1e-9
    rows.append([f"Lowest energy, of {len(every)}", "", *lowest.sum(axis=0)])
    rows.append(["Median time", "", *map(duration, np.median(every[..., 2], axis=0))])
    return table("Mean energy (and share of right labels)", ["Noise", "Outliers", *METHODS], rows)


def _draw(runs: Runs, path: Path) -> None:
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    sweeps = (
        (_BY_NOISE, [noise for noise, _ in _BY_NOISE], "Noise, with 10% outliers"),
        (_BY_OUTLIERS, [100 * share for _, share in _BY_OUTLIERS], "Outliers (%), with noise 2"),
    )
    for column, (cells, places, label) in zip(grid.T, sweeps, strict=True):
        means = np.array([runs[cell].mean(axis=0) for cell in cells])
        for k, (method, colour) in enumerate(_COLOURS.items()):
            style = {"color": colour, "label": method, "marker": "o", "markersize": 3}
            style |= {"linewidth": 4, "zorder": 1} if method == "auto" else {"linewidth": 1.5}
            column[0].plot(places, means[:, k, 0], **style)
            column[1].plot(places, 100 * means[:, k, 1], **style)
        column[1].set_xlabel(label)
    grid[0, 0].set_ylabel("Mean energy (lower is better)")
    grid[1, 0].set_ylabel("Right labels (%)")
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    handles = grid[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)

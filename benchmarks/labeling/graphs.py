"""Planted graph matchings: a random graph against a shuffled copy, with some of each changed."""

import time
from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import quadratic_assignment

from benchmarks.labeling.peers import rrwm
from benchmarks.solver.markdown import duration, table
from coterie.matching import match_graphs

_TRIALS, _UNRELATED, _SCIPY_STARTS, _MOST_DENSE_PAIRS = 5, 2, 10, 2500


class Family(NamedTuple):
    graph: Callable[[int], nx.Graph]
    dropped: tuple[int, int] = (0, 0)
    """Different nodes that are taken out of the source and of the target."""
    moved: float = 0.0
    """The share of the target's edges that go elsewhere."""
    weight_noise: float | None = None


def _random(nodes: int, density: float) -> Callable[[int], nx.Graph]:
    return lambda seed: nx.gnp_random_graph(nodes, density, seed)


FAMILIES = {
    "Random, 30 nodes, 10% of edges moved": Family(_random(30, 0.2), moved=0.1),
    "Random, 200 nodes, 5% moved": Family(_random(200, 0.03), moved=0.05),
    "Random, 15 nodes inside 30": Family(_random(30, 0.3), (15, 0)),
    "Random, 40 shared, 5 outliers a side": Family(_random(50, 0.2), (5, 5)),
    "Scale-free, 95 inside 100, 5% moved": Family(
        lambda seed: nx.barabasi_albert_graph(100, 3, seed), (5, 0), 0.05
    ),
    "Geometric, 95 inside 100, 3% moved": Family(
        lambda seed: nx.random_geometric_graph(100, 0.18, seed=seed), (5, 0), 0.03
    ),
    "3-regular, 200 nodes, unchanged": Family(lambda seed: nx.random_regular_graph(3, 200, seed)),
    "Complete and weighted, 30 shared, 10 outliers a side": Family(
        _random(50, 1.0), (10, 10), weight_noise=0.05
    ),
}


def planted(family: Family, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two adjacency matrices, and the true labels."""
    random = np.random.default_rng(seed)
    source = np.triu(nx.to_numpy_array(family.graph(seed)))
    size, chances = len(source), random.random(source.shape)
    density = min(source.sum() / (size * (size - 1) / 2), 0.999)
    added = np.triu(chances < family.moved * density / (1 - density), 1)
    target = np.where(source > 0, chances >= family.moved, added).astype(float)
    if family.weight_noise is not None:
        weights = 0.5 + random.random(source.shape)
        source, target = source * weights, target * random.normal(weights, family.weight_noise)
    order = random.permutation(size)
    left = random.permutation(order[family.dropped[0] :])
    right = random.permutation(order[: size - family.dropped[1]])
    places = np.full(size, -1)
    places[right] = np.arange(len(right))
    return (source + source.T)[left][:, left], (target + target.T)[right][:, right], places[left]


def _scipy(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """FAQ from the centre and from random starts, on centred matrices padded to one size."""
    size, random = max(len(source), len(target)), np.random.default_rng(0)
    centred = [(m - m.mean()) * (1 - np.eye(len(m))) for m in (source, target)]
    padded = [np.pad(matrix, (0, size - len(matrix))) for matrix in centred]
    runs = [
        quadratic_assignment(*padded, options={"maximize": True, "P0": start, "rng": random})
        for start in ["barycenter"] + ["randomized"] * (_SCIPY_STARTS - 1)
    ]
    labels = max(runs, key=lambda run: run.fun).col_ind[: len(source)]
    return np.where(labels < len(target), labels, -1)


def _pygmtools(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    likeness = np.exp(-(np.subtract.outer(source, target) ** 2) / 0.02)
    return rrwm(likeness * np.multiply.outer(source != 0, target != 0))


def _cell(match: Callable[..., np.ndarray], cases: list[tuple[np.ndarray, ...]]) -> str:
    right = found = wanted = 0
    began = time.process_time()
    for source, target, truth in cases:
        labels = match(source, target)
        right += ((labels == truth) & (truth >= 0)).sum()
        found, wanted = found + (labels >= 0).sum(), wanted + (truth >= 0).sum()
    seconds = (time.process_time() - began) / len(cases)
    return f"{right / wanted:.0%}, {right / max(found, 1):.0%}, {duration(seconds)}"


def report() -> str:
    match_graphs(nx.star_graph(3), nx.cycle_graph(5))  # Loads the kernels.
    rows = []
    for name, family in FAMILIES.items():
        cases = [planted(family, seed) for seed in range(100, 100 + _TRIALS)]
        fits = len(cases[0][0]) * len(cases[0][1]) <= _MOST_DENSE_PAIRS
        alarms = sum(
            match_graphs(cases[k][0], cases[k + 1][1]).significant for k in range(_UNRELATED)
        )
        ours = _cell(lambda *graphs: match_graphs(*graphs).labels, cases)
        peers = _cell(_scipy, cases), _cell(_pygmtools, cases) if fits else "not run"
        rows.append([name, ours, *peers, f"{alarms} of {_UNRELATED}"])
    header = ["Graphs", "Coterie", "SciPy", "pygmtools", "Unrelated pairs called significant"]
    return table("Recall, precision and mean time", header, rows)

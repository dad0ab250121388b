"""Real networks whose true pairs are known, and unrelated ones that share only their style."""

import csv
import time
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

from benchmarks.solver.markdown import duration, table
from coterie.matching import match_graphs

_SEEDS, _UNRELATED = 3, 3


def _worm(folder: Path, sex: str) -> list[np.ndarray]:
    with (folder / f"worm-{sex}-nodes.csv").open() as file:
        nodes = sorted(csv.DictReader(file), key=lambda row: row["pair"])
    path = folder / f"worm-{sex}-edgelist.csv"
    graph = nx.read_weighted_edgelist(path, delimiter=",", create_using=nx.DiGraph)
    graph.add_nodes_from(row["node_id"] for row in nodes)
    sides = [[row["node_id"] for row in nodes if row["hemisphere"] == side] for side in "LR"]
    return [nx.to_numpy_array(graph, side) for side in sides]


def _read(folder: Path, *names: str) -> list[np.ndarray]:
    graphs = [nx.read_edgelist(folder / f"{name}.txt") for name in names]
    nodes = sorted(set().union(*graphs))
    for graph in graphs:
        graph.add_nodes_from(nodes)
    return [nx.to_numpy_array(graph, nodes) for graph in graphs]


def _complete() -> list[np.ndarray]:
    random = np.random.default_rng(0)
    weights = np.triu(1 + random.random((600, 600)), 1)
    noisy = weights + np.triu(random.normal(0, 0.15, weights.shape), 1)
    return [weights + weights.T, noisy + noisy.T]


def _row(name: str, source: np.ndarray, target: np.ndarray) -> list[str]:
    runs = []
    for seed in range(_SEEDS):
        order = np.random.default_rng(10 + seed).permutation(len(target))
        shuffled, truth = target[order][:, order], np.argsort(order)
        began = time.process_time()
        match = match_graphs(source, shuffled, threads=1)
        middle = time.process_time()
        theirs = quadratic_assignment(source, shuffled, options={"maximize": True}).col_ind
        shares = np.mean(match.labels == truth), np.mean(theirs == truth)
        runs.append([*shares, middle - began, time.process_time() - middle, match.significant])
    columns = np.transpose(runs)
    ours, theirs = (
        " to ".join(dict.fromkeys([f"{own.min():.1%}", f"{own.max():.1%}"])) for own in columns[:2]
    )
    times = [duration(own.mean()) for own in columns[2:4]]
    return [
        name,
        f"{len(source):,}",
        ours,
        f"{columns[4].sum():.0f} of {_SEEDS}",
        times[0],
        theirs,
        times[1],
    ]


def real(data: Path) -> str:
    folder = data / "networks"
    match_graphs(nx.star_graph(3), nx.cycle_graph(5))  # Loads the kernels.
    rows = [
        _row("Hermaphrodite worm, left against right", *_worm(folder, "herm")),
        _row("Male worm, left against right", *_worm(folder, "male")),
        _row("Yeast, and 5% more edges", *_read(folder, "yeast", "yeast-plus-5")),
        _row("Yeast, and 25% more edges", *_read(folder, "yeast", "yeast-plus-25")),
        _row("School, and 80% of its edges", *_read(folder, "school", "school-80")),
        _row("Complete, with noise of half the weights' spread", *_complete()),
    ]
    header = ["Networks", "Nodes", "Coterie", "Significant", "Time", "SciPy FAQ", "Time"]
    return table("Real networks: nodes right", header, rows)


def _distances(seed: int) -> np.ndarray:
    points = np.random.default_rng(seed).random((60, 2))
    return cdist(points, points)


def unrelated(data: Path) -> str:
    families = {
        "Geometric, 80 nodes": lambda seed: nx.random_geometric_graph(80, 0.22, seed=seed),
        "Small world, 80 nodes": lambda seed: nx.watts_strogatz_graph(80, 8, 0.05, seed),
        "Scale-free with triangles, 80 nodes": lambda seed: nx.powerlaw_cluster_graph(
            80, 4, 0.8, seed
        ),
        "Eight communities of 10": lambda seed: nx.planted_partition_graph(8, 10, 0.7, 0.02, seed),
        "Distances among 60 points": _distances,
    }
    jobs = {
        name: [(draw(100 + 2 * k), draw(101 + 2 * k)) for k in range(_UNRELATED)]
        for name, draw in families.items()
    }
    school, yeast, email = (_read(data / "networks", k)[0] for k in ("school", "yeast", "email"))
    jobs["School, yeast and e-mail"] = [(school, yeast), (school, email), (yeast, email)]
    rows = []
    for name, pairs in jobs.items():
        found = [match_graphs(*graphs, threads=1).p_value for graphs in pairs]
        rows.append([name, len(found), sum(p <= 0.01 for p in found), f"{min(found):.2g}"])
    return table("Unrelated networks", ["Networks", "Pairs", "Significant", "Least p"], rows)

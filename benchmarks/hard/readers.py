"""A reader for each format of ``hard/suite.csv``. They trust their files."""

import gzip
import re
from pathlib import Path

import numba
import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from benchmarks.hard.case import Case, symmetric
from benchmarks.solver.task import Floats


def read_case(path: Path, format: str) -> Case:
    text = gzip.decompress(path.read_bytes()).decode()
    if format in _DISTANCES:
        size = re.search(r"_m(\d+)", path.name)[1]
        return Case.of("spread", matrix=_DISTANCES[format](text), size=size)
    return _READERS[format](text)


def _numbers(text: str) -> Floats:
    return np.array(text.split(), float)


def _edge_list(text: str, header: int) -> tuple[list[int], Floats, Floats]:
    """The numbers of the header, and then the pairs and weights of lines ``i j w``."""
    numbers = _numbers(text)
    edges = numbers[header:].reshape(-1, 3)
    return numbers[:header].astype(int).tolist(), edges[:, :2].astype(int), edges[:, 2]


def _scores_and_pairs(count: int, pairs: Floats, weights: Floats) -> dict:
    """A pair of an item with itself is its score."""
    own = pairs[:, 0] == pairs[:, 1]
    return {
        "scores": np.bincount(pairs[own, 0].astype(int), weights[own], count),
        "matrix": symmetric(count, pairs[~own], weights[~own]),
    }


def _gset(text: str) -> Case:
    (count, _), pairs, weights = _edge_list(text, 2)
    graph = symmetric(count, pairs - 1, weights)
    return Case.of("cut", scores=graph.sum(axis=1), matrix=-2 * graph)


def _qubo(text: str) -> Case:
    (count, _), pairs, weights = _edge_list(text, 2)
    counted = np.where(pairs[:, 0] == pairs[:, 1], 1, 2)
    return Case.of(**_scores_and_pairs(count, pairs - 1, counted * weights))


def _palubeckis(text: str) -> Case:
    scores, upper = _palubeckis_draws(*map(int, text.split()))
    return Case.of(scores=scores, matrix=2 * (upper + upper.T))


@numba.njit
def _palubeckis_draws(count: int, density: int, seed: int):
    state = np.array([seed])

    def draw():
        state[0] = state[0] * 16807 % (2**31 - 1)
        return state[0] / 2**31

    scores, upper = np.zeros(count), np.zeros((count, count), np.int16)
    for i in range(count):
        scores[i] = np.floor(201 * draw() - 100)
        for j in range(i + 1, count):
            # In single precision, or two of the matrices are not the published ones.
            if np.float32(100 * draw()) <= density:
                upper[i, j] = np.floor(201 * draw() - 100)
    return scores, upper


def _team(text: str) -> Case:
    (count, _, size), pairs, weights = _edge_list(text, 3)
    return Case.of(matrix=symmetric(count, pairs, weights), size=size)


def _independent_set(text: str) -> Case:
    header, *edges = (line.split() for line in text.splitlines() if line.strip() and line[0] != "c")
    pairs = np.array([edge[-2:] for edge in edges], int) - 1
    return Case.of(scores=np.ones(int(header[2])), conflicts=pairs[pairs[:, 0] != pairs[:, 1]])


def _soutif(text: str) -> Case:
    _, count, *words = text.split()
    count = int(count)
    ends = np.cumsum([count, count * (count - 1) // 2, 1, 1, count])
    scores, upper, _, capacity, costs = np.split(np.array(words[: ends[-1]], float), ends[:-1])
    return Case.of(scores=scores, matrix=squareform(upper), costs=costs, capacities=capacity)


def _hochbaum(text: str) -> Case:
    count, _, _, body = text.split(maxsplit=3)
    count = int(count)
    edges, costs, capacity = np.split(_numbers(body), [-count - 1, -1])
    edges = edges.reshape(-1, 3)
    profits = _scores_and_pairs(count, edges[:, :2], edges[:, 2])
    return Case.of(**profits, costs=costs, capacities=capacity)


def _hifi(text: str) -> Case:
    numbers = _numbers(text)
    count, capacity = int(numbers[0]), numbers[2]
    scores, costs, pairs = np.split(numbers[3:], [count, 2 * count])
    return Case.of(scores=scores, conflicts=pairs - 1, costs=costs, capacities=capacity)


def _ampl(text: str) -> Case:
    capacity, rows, pairs = (
        np.array(re.findall(r"\d+", part), int)
        for part in re.split("param c|p w :=|set E", text)[1:]
    )
    _, scores, costs = rows.reshape(-1, 3).T
    return Case.of(scores=scores, conflicts=pairs, costs=costs, capacities=capacity)


def _mknap(text: str) -> Case:
    numbers = _numbers(text)
    scores, costs, capacities = np.split(numbers[3:], [int(numbers[0]), -int(numbers[1])])
    return Case.of(scores=scores, costs=costs, capacities=capacities)


def _pmed(text: str) -> Case:
    (count, _, size), pairs, lengths = _edge_list(text, 3)
    graph = np.zeros((count, count))
    # Of a repeated edge, the last holds.
    for (i, j), length in zip(pairs - 1, lengths, strict=True):
        graph[i, j] = graph[j, i] = length
    return Case.of("cover", matrix=shortest_path(graph), size=size)


def _between_points(text: str) -> Floats:
    numbers = _numbers(text)
    return squareform(pdist(numbers[2:].reshape(int(numbers[0]), -1)[:, 1:]))


def _listed_distances(text: str) -> Floats:
    (count,), pairs, distances = _edge_list(text, 1)
    return symmetric(count, pairs, distances).toarray()


_DISTANCES = {"mmdp-geo": _between_points, "mmdp-ran": _listed_distances}
_READERS = {
    "gset": _gset,
    "qubo": _qubo,
    "palubeckis-seed": _palubeckis,
    "team": _team,
    "pace": _independent_set,
    "dimacs": _independent_set,
    "soutif": _soutif,
    "hochbaum": _hochbaum,
    "hifi": _hifi,
    "ampl-kpc": _ampl,
    "mknap": _mknap,
    "pmed": _pmed,
}

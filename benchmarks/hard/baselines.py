"""The few lines that users write when they have no solver."""

import heapq
import time
from collections.abc import Callable

import numpy as np

from benchmarks.hard.case import Case, symmetric
from benchmarks.solver.task import Answer, Floats, Goal, Indices


def peeling(case: Case, _: Goal) -> Answer:
    """Drop the vertex with the least weight to the rest, until `size` are left."""
    started, graph = time.perf_counter(), case.matrix
    degrees, left = graph.sum(axis=1), set(range(len(case)))
    heap = sorted(zip(degrees, range(len(case)), strict=True))
    while len(left) > case.size:
        if (vertex := heapq.heappop(heap)[1]) in left:
            left.remove(vertex)
            row = slice(*graph.indptr[vertex : vertex + 2])
            degrees[graph.indices[row]] -= graph.data[row]
            for other in left.intersection(graph.indices[row].tolist()):
                heapq.heappush(heap, (degrees[other], other))
    return Answer(np.array(sorted(left)), time.perf_counter() - started)


def greedy(case: Case, _: Goal) -> Answer:
    """Add the item that fits and gains most for its share of the capacities."""
    apart = symmetric(len(case), case.conflicts, np.ones(len(case.conflicts)))
    started = time.perf_counter()
    gains, room, chosen = case.scores.copy(), case.capacities.copy(), []
    shares, free = (1 / case.capacities) @ case.costs, np.ones(len(case), bool)
    while (free := free & (room >= case.costs.T).all(axis=1)).any():
        chosen.append(item := np.where(free, gains / shares, -np.inf).argmax())
        gains += case.matrix[[item]].sum(axis=0)
        room -= case.costs[:, item]
        free[item] = free[apart[[item]].indices] = False
    return Answer(np.array(chosen, int), time.perf_counter() - started)


def farthest_first(case: Case, _: Goal) -> Answer:
    """From one end of the longest distance."""
    started = time.perf_counter()
    chosen = farthest_points(case.matrix.__getitem__, case.matrix.max(axis=1).argmax(), case.size)
    return Answer(chosen, time.perf_counter() - started)


def farthest_points(distances_from: Callable[[int], Floats], first: int, size: int) -> Indices:
    chosen, nearest = [first], np.inf
    while len(chosen) < size:
        nearest = np.minimum(nearest, distances_from(chosen[-1]))
        nearest[chosen[-1]] = -np.inf
        chosen.append(nearest.argmax())
    return np.array(chosen)

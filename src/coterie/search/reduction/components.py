"""Independent components, of a problem whose only rules are conflicts, solved one by one."""

import math
from collections.abc import Generator

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices, Rows
from coterie._jit import loader
from coterie._runtime.runner import Step
from coterie.problem import Problem, assembled
from coterie.problem.features import FeaturePairs
from coterie.problem.weights import PairObjective
from coterie.search.context import Search
from coterie.search.reduction.graph import CONFLICT
from coterie.search.reduction.kernels import SMALL_COMPONENT, enumerate_components
from coterie.search.solver import subsearch

_BATCH_ENTRIES = 2**16


def solved_components(
    problem: Problem, search: Search
) -> Generator[Step, None, tuple[Indices, Indices]]:
    """The items of the components that are left open, and the best items of all the others.

    Small components are enumerated. Under the method "exact", each of the others but the largest
    gets a search of its own, since a proof of them together would take the product of their times.
    """
    with clock.paused():
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

    objective, rules, count = problem.objective, problem.rules, len(problem)
    assert isinstance(objective, PairObjective) and not isinstance(objective.pairs, FeaturePairs)
    (first, second, halves), apart = objective.pairs.upper(), rules.conflict_pairs
    first, second = np.append(first, apart[:, 0]), np.append(second, apart[:, 1])
    weights = np.append(2 * halves, np.full(len(apart), CONFLICT))
    edges = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    total, labels = connected_components(edges, directed=False)
    members = Rows.from_entries(total, labels, np.arange(count))
    sizes, place = members.lengths(), np.empty(count, np.int64)
    place[members.columns] = np.arange(count) - members.starts[members.owners()]
    small = np.flatnonzero(sizes[labels[first]] <= SMALL_COMPONENT)
    edges_of = Rows.from_entries(total, labels[first[small]], small)
    chosen, solved, run = np.zeros(count, bool), np.zeros(total, bool), search.run
    until = run.seconds_left() * 0.7
    for size in np.unique(sizes[sizes <= SMALL_COMPONENT]).tolist():
        load_kernel()
        alike, step = np.flatnonzero(sizes == size), max(1, _BATCH_ENTRIES // size**3)
        for batch in np.split(alike, np.arange(step, len(alike), step)):
            grid = members.take(batch).columns.reshape(-1, size)
            owners, positions = edges_of.entries(batch)
            own, table = edges_of.columns[positions], np.zeros((len(batch), size, size))
            table[batch.searchsorted(owners), place[first[own]], place[second[own]]] = weights[own]
            best, scratch = np.empty(len(batch), np.int64), np.empty((size + 2, size + 1))
            enumerate_components(objective.scores[grid], table, scratch, best)
            solved[batch] = best >= 0
            chosen[grid] = np.maximum(best, 0)[:, None] >> np.arange(size) & 1
            yield Step()
            if run.seconds_left() < until or 2 * np.count_nonzero(best < 0) > len(batch):
                break
    if search.settings.method == "exact" and search.settings.iterations is None:
        left = np.flatnonzero(~solved)
        for component in left[sizes[left].argsort(kind="stable")][:-1].tolist():
            items, seconds = members.row(component).astype(np.int64), run.seconds_left()
            part = objective.restricted(items, items[:0]), rules.restricted(items, items[:0])
            limit = max(seconds / 2, 1e-3) if seconds < math.inf else None
            result = subsearch(
                assembled(*part, range(len(items))),
                method="exact",
                time_limit=limit,
                threads=search.settings.threads,
                expired=search.settings.expired,
            )
            if result.status != "optimal":
                break
            solved[component], chosen[items[result.selected]] = True, True
            yield Step()
    return np.flatnonzero(~solved[labels]), np.flatnonzero(chosen)


@loader
def load_kernel() -> None:
    enumerate_components(np.ones((1, 1)), np.zeros((1, 1, 1)), np.empty((3, 2)), np.empty(1, int))

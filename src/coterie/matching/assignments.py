"""Choosing (left, right) pairs one to one: as a `Problem`, or by linear assignment."""

from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules, Sets
from coterie.problem.weights import PairObjective

_DENSE_CELLS = 250_000
_STEPS = 2**30


def assignment_problem(
    weights: PairObjective, pairs: Indices, *, one_to_one: bool = True
) -> Problem:
    """Choose among (k, 2) `pairs` with each left used once; if `one_to_one`, each right too."""
    count = len(pairs)
    ends = np.append(2 * pairs[:, 0], 2 * pairs[:, 1] + 1) if one_to_one else pairs[:, 0]
    used, owners = np.unique(ends, return_inverse=True)
    members = Rows.from_entries(len(used), owners, np.arange(len(ends)) % max(count, 1))
    sets = Sets(members, np.zeros(len(used), bool), ("a point's matches",) * len(used))
    return assembled(weights, replace(Rules.none(count), sets=sets), range(count))


def assign(pairs: Indices, gains: Floats) -> Indices:
    """Sorted indices of the distinct `pairs` that gain most in all and use no point twice."""
    useful = np.flatnonzero(gains > 0)
    first, second = pairs[useful].T
    alone = (np.bincount(first)[first] == 1) & (np.bincount(second)[second] == 1)
    if alone.all():
        return useful
    contested = useful[~alone]
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in pairs[contested].T)
    won = _partners(rows, columns, gains[contested])[rows] == columns
    return np.sort(np.append(useful[alone], contested[won]))


def _partners(rows: Indices, columns: Indices, gains: Floats) -> Indices:
    """A column for each row. One that is not listed for the row stands for no partner."""
    from scipy.optimize import linear_sum_assignment  # SciPy is slow to load.
    from scipy.sparse import csgraph, csr_array

    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    if height * width <= _DENSE_CELLS:
        table = np.zeros((height, width))
        table[rows, columns] = gains
        chosen = linear_sum_assignment(table, maximize=True)
    else:
        # SciPy's sparse solver must match every row, so each gets a spare column. It can stall
        # on costs that differ only by rounding, so they are made whole.
        spare = np.arange(height)
        costs = _STEPS + 1 - np.append(np.ceil(gains / gains.max() * _STEPS), np.zeros(height))
        cells = np.append(rows, spare), np.append(columns, width + spare)
        chosen = csgraph.min_weight_full_bipartite_matching(csr_array((costs, cells)))
    partners = np.full(height, -1)
    partners[chosen[0]] = chosen[1]
    return partners

"""The best one-to-one choice among pairs that no longer depend on each other."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from coterie._base.arrays import Floats, Indices

_DENSE_CELLS = 250_000
_STEPS = 2**30


def assign(pairs: Indices, gains: Floats) -> Indices:
    """The rows, in order, of the distinct `pairs` that use no point twice and gain most."""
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
        chosen = min_weight_full_bipartite_matching(csr_array((costs, cells)))
    partners = np.full(height, -1)
    partners[chosen[0]] = chosen[1]
    return partners

"""The one meaning of a pair that is listed twice, or in both directions: it counts once."""

import numpy as np

from coterie.errors import InputError
from coterie.problem.arrays import Indices, distinct
from coterie.problem.graph import Graph
from coterie.problem.names import quoted


def without_repeats(graph: Graph, rows: Indices, place: str) -> Graph:
    """Each edge once. `rows` gives the line of each edge, from 0, for weights that disagree."""
    names, first, second, weights = graph
    keys = np.minimum(first, second) << 32 | np.maximum(first, second)
    if len(distinct(keys)) == len(keys):
        return graph
    _, kept, slots = np.unique(keys, return_index=True, return_inverse=True)
    if weights is None:
        return Graph(names, first[kept], second[kept], None)
    for late in np.flatnonzero(weights != weights[kept[slots]])[:1]:
        early = kept[slots[late]]
        one, other = (quoted(names[item]) for item in (first[late], second[late]))
        subject = one if first[late] == second[late] else f"the pair {one}, {other}"
        raise InputError(
            f"{place}, line {rows[late] + 1}: {subject} has weight {weights[late]:.16g} here "
            f"but {weights[early]:.16g} on line {rows[early] + 1}; repeats must agree"
        )
    return Graph(names, first[kept], second[kept], weights[kept])

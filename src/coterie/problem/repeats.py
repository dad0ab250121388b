"""The one meaning of a pair that a file lists twice, or in both directions: it counts once."""

from collections.abc import Callable

import numpy as np

from coterie._base.arrays import Floats, Indices, distinct
from coterie._base.errors import InputError
from coterie.problem.graph import Graph
from coterie.problem.names import quoted

_REMEDY = "repeats must agree, so keep one, or merge them into their sum or mean"


def first_mentions(
    keys: Indices, weights: Floats | None, disagreement: Callable[[int, int], str]
) -> Indices | slice:
    """What picks the first entry of each key.

    Where weights disagree, `disagreement` words that from the earlier and the later entry.
    """
    if len(distinct(keys)) == len(keys):
        return slice(None)
    _, kept, slots = np.unique(keys, return_index=True, return_inverse=True)
    if weights is not None:
        for late in np.flatnonzero(weights != weights[kept[slots]])[:1]:
            raise InputError(f"{disagreement(kept[slots[late]], late)}; {_REMEDY}")
    return kept


def pair_keys(first: Indices, second: Indices) -> Indices:
    """One number for each pair, which is the same in both directions."""
    keys: Indices = np.minimum(first, second) << 32 | np.maximum(first, second)
    return keys


def without_repeats(graph: Graph, rows: Indices, place: str) -> Graph:
    """Each edge once. `rows` gives the line of each edge, from 0, for weights that disagree."""
    names, first, second, weights = graph

    def disagreement(early: int, late: int) -> str:
        assert weights is not None
        one, other = (quoted(names[item]) for item in (first[late], second[late]))
        subject = one if first[late] == second[late] else f"the pair {one}, {other}"
        return (
            f"{place}, line {rows[late] + 1}: {subject} has weight {weights[late]:.16g} here "
            f"but {weights[early]:.16g} on line {rows[early] + 1}"
        )

    kept = first_mentions(pair_keys(first, second), weights, disagreement)
    return Graph(names, first[kept], second[kept], None if weights is None else weights[kept])

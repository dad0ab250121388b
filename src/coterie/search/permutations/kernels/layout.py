"""A permutation with the gain of every exchange, in arrays of n x n numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices, aligned_zeros
from coterie._jit.buffers import new_record

_NOW = np.dtype(
    [
        ("random", "i8"),
        ("moves", "f8"),
        ("placed", "i8"),  # So many items are known to be at their goal.
        ("cost", "f8"),
        ("least", "f8"),  # The least cost since the goal was reached.
    ]
)


class Terms(NamedTuple):
    """The off-diagonals as a symmetric term, and an antisymmetric one if both matrices have it.

    A symmetric matrix and an antisymmetric one add nothing together, so these are the whole cost.
    """

    flows: Floats
    distances: Floats


class Layout(NamedTuple):
    places: Indices
    goal: Indices
    best: Indices
    costs: Floats
    """[item, place]: what the item would pay there, with all items where they are."""
    gains: Floats
    """[i, j], for j < i: what exchanging two items saves. Minus infinity elsewhere."""
    returns: Floats
    """[item, place]: the move from which the item may come back to the place."""
    bans: Floats
    """[i, j]: the move from which one of the two may go to the other's place."""
    changes: Floats
    """Scratch rows for what an exchange changes."""
    now: Any


def identity_layout(flows: Floats, distances: Floats) -> tuple[Terms, Layout]:
    size = len(flows)
    pairs = [(flows + flows.T, distances + distances.T)]
    if (flows != flows.T).any() and (distances != distances.T).any():
        pairs.append((flows - flows.T, distances - distances.T))
    halves = np.array(pairs).swapaxes(0, 1) / 2 * (1 - np.eye(size))
    costs = np.outer(flows.diagonal(), distances.diagonal())
    for flow, distance in zip(*halves, strict=True):
        costs += 2 * flow @ distance.T
    own = costs.diagonal()
    gains = own + own[:, None] - costs - costs.T - 4 * halves[0, 0] * halves[1, 0]
    gains[np.triu_indices(size)] = -np.inf
    layout = Layout(
        places=np.arange(size),
        goal=np.arange(size),
        best=np.arange(size),
        costs=_padded(costs),
        gains=_padded(gains, -np.inf),
        returns=_padded(np.zeros((size, size))),
        bans=_padded(np.zeros((size, size))),
        changes=_padded(np.zeros((3, size))),
        now=new_record(_NOW, 0, 0, 0, (flows * distances).sum(), np.inf),
    )
    return Terms(_padded(halves[0]), _padded(halves[1])), layout


def copied(layout: Layout, seed: int) -> Layout:
    arrays = [array.copy() if array.ndim == 1 else _padded(array) for array in layout[:-1]]
    return Layout._make([*arrays, new_record(_NOW, seed, 0, 0, layout.now["cost"], np.inf)])


def _padded(array: NDArray[Any], filler: float = 0.0) -> Floats:
    """A copy whose rows are whole vectors of eight numbers."""
    width = array.shape[-1]
    copy = aligned_zeros((*array.shape[:-1], -(-width // 8) * 8), np.float64)
    copy[..., :width], copy[..., width:] = array, filler
    return copy

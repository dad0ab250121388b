"""What a solver is given and what it hands back, in plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Settings = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Task:
    """Maximise the scores of the chosen items plus the weights of the chosen pairs."""

    scores: Floats
    pairs: Indices
    """(k, 2), each pair once."""
    weights: Floats
    conflicts: Indices
    """(k, 2) pairs that cannot both be chosen."""
    compatible: Indices | None
    """For a clique problem, the only pairs that can."""
    sets: list[Indices]
    """Each allows one item at most."""
    size: int | None
    points: Indices | None
    """For a matching problem, the left and the right point of each item."""

    def __len__(self) -> int:
        return len(self.scores)

    def weight_matrix(self) -> Floats:
        """The weight of each pair, in both triangles."""
        return symmetric(len(self), self.pairs, self.weights)

    def conflict_matrix(self) -> NDArray[np.bool_]:
        """Every pair that any rule keeps apart."""
        apart = symmetric(len(self), self.conflicts, np.True_)
        if self.compatible is not None:
            apart |= ~symmetric(len(self), self.compatible, np.True_)
        for members in self.sets:
            apart[np.ix_(members, members)] = True
        np.fill_diagonal(apart, False)
        return apart


class Goal(NamedTuple):
    """Search until `target` is reached or `limit` seconds are over."""

    target: float
    limit: float
    seed: int


class Answer(NamedTuple):
    selected: Indices | None
    seconds: float
    """Search time: until the target if it was reached, or else in all."""
    overhead: float = 0.0
    """The part of `seconds` that went into preparing and checking, where that is known."""


def symmetric(count: int, pairs: Indices, values: Any) -> NDArray[Any]:
    matrix = np.zeros((count, count), values.dtype)
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = values
    return matrix

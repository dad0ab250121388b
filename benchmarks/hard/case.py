"""A problem in plain arrays. It judges every answer, and shares no code with any solver."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from benchmarks.solver.task import Floats, Indices


@dataclass(frozen=True, eq=False)
class Case:
    kind: Literal["sum", "cut", "spread", "cover"]
    """A sum is worth its scores and its pairs, each once. So is a cut; the others are distances."""
    scores: Floats
    matrix: Any
    """Pair weights or distances: symmetric, dense or sparse, with an empty diagonal."""
    conflicts: Indices
    costs: Floats
    """One row for each of the `capacities`."""
    capacities: Floats
    size: int | None

    @classmethod
    def of(
        cls,
        kind="sum",
        *,
        scores=None,
        matrix=None,
        conflicts=(),
        costs=(),
        capacities=(),
        size=None,
    ) -> Self:
        count = len(scores) if matrix is None else matrix.shape[0]
        return cls(
            kind,
            np.zeros(count) if scores is None else np.asarray(scores, float),
            sparse.csr_array((count, count)) if matrix is None else matrix,
            np.asarray(conflicts, np.int64).reshape(-1, 2),
            np.asarray(costs, float).reshape(-1, count),
            np.asarray(capacities, float).reshape(-1),
            None if size is None else int(size),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def shuffled(self, seed: int) -> Self:
        """The same problem, with no trace of the order of its items or of its conflicts."""
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(self))
        matrix = self.matrix[order][:, order]
        return replace(
            self,
            scores=self.scores[order],
            matrix=matrix.sorted_indices() if sparse.issparse(matrix) else matrix.copy(order="C"),
            conflicts=np.argsort(order)[self.conflicts[rng.permutation(len(self.conflicts))]],
            costs=self.costs[:, order],
        )

    def allows(self, selected: Indices) -> bool:
        chosen = np.isin(np.arange(len(self)), selected)
        return bool(
            chosen.sum() == len(selected)
            and self.size in (None, len(selected))
            and not chosen[self.conflicts].all(axis=1).any()
            and (self.costs @ chosen <= self.capacities).all()
        )

    def value(self, selected: Indices) -> float:
        """To be maximised, so a cover's is negative."""
        if self.kind == "cover":
            return -float(self.matrix[selected].min(axis=0).sum())
        among = self.matrix[selected][:, selected]
        if self.kind == "spread":
            return float(among[np.triu_indices(len(selected), 1)].min())
        return float(self.scores[selected].sum() + among.sum(dtype=float) / 2)


def symmetric(count: int, pairs: Any, weights: Floats) -> sparse.csr_array:
    """Each pair's weight in both triangles."""
    half = sparse.coo_array((weights, tuple(pairs.astype(np.int64).T)), shape=(count, count))
    return (half + half.T).tocsr()

"""Continuous relaxations of graph matching, which give the search its hypotheses."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.matching.graphs.gains import Gains

_MOST_CLUSTERS, _MOST_COLUMNS = 32, 4
_STEPS, _BALANCING_STEPS = 40, 4
_CERTAIN, _LIKELY, _NEGLIGIBLE = 30.0, 8.0, -40.0

_DENSE_SHARE = 0.04
"""Past this share of the possible arcs, dense products are the quicker ones."""


class Stage(NamedTuple):
    convex: bool
    steps: int
    rate: float
    memory: float


CONVEX, CLIMBING = [Stage(True, _STEPS, 0.15, 1.0)], [Stage(False, _STEPS, 0.3, 0.85)]
ANNEALED = [Stage(True, 30, 0.15, 1.0), Stage(False, 15, 0.45, 0.7), Stage(False, 15, 0.9, 0.7)]
"""The convex form finds the region, and the gain then sharpens the matching as it cools."""

REHEATED = [Stage(False, 8, 0.45, 0.7), Stage(False, 12, 1.2, 0.7)]
"""From a good matching, this melts the doubtful parts and sets them again."""


class SoftMatching:
    """Each node spreads one unit over the other graph's nodes, and moves it by mirror descent.

    The convex form lowers |AX - XB|^2, and does best where the graphs mostly overlap. The other
    climbs the gain itself, and does best for a small graph inside a large one.

    The `coarse` form is quicker, and suits noisy networks: two edges are as alike as the product
    of their weights, edges at hubs count for less, and a missing edge costs nothing.
    Both stop moving once it is `late`.
    """

    def __init__(
        self, gains: Gains, node_gains: Floats, late: Callable[[], bool], *, coarse: bool
    ) -> None:
        self._late = late
        self._mismatch = 0.0 if coarse else gains.costs.missing
        self._node_gains, self._directed = node_gains.astype(np.float32), gains.per_arc == 1
        own, other = (g.adjacency(np.ones(len(g.edges))) for g in (gains.source, gains.target))
        self._plain = _packed((own + own.T) / 2), _packed((other + other.T) / 2)
        terms = (
            _products(gains) if coarse else _edge_kinds(gains) if gains.edges else [(own, other)]
        )
        self._terms = [tuple(map(_packed, (own, own.T, other, other.T))) for own, other in terms]

    @property
    def work(self) -> float:
        """Roughly the nanoseconds that `logits` takes."""
        rows, columns = self._node_gains.shape
        products = sum(
            _size(own) * columns + _size(other) * rows for own, _, other, _ in self._terms
        )
        return _STEPS * float(
            0.5 * products + (2 + len(self._terms)) * (5e4 + 8.0 * rows * columns)
        )

    def logits(
        self,
        random: np.random.Generator,
        anchors: Indices,
        stages: list[Stage],
        start: Indices | None = None,
    ) -> Floats:
        """[source node, target node]: the logarithm of its share. `anchors` are sure pairs."""
        logits = self._node_gains + 0.01 * random.random(self._node_gains.shape, np.float32)
        if start is not None:
            logits[start[:, 0], start[:, 1]] += _LIKELY
        for convex, _, rate, memory in (stage for stage in stages for _ in range(stage.steps)):
            logits[anchors[:, 0], anchors[:, 1]] += _CERTAIN
            beliefs = _balanced(logits)
            slope = self._convex_slope(beliefs) if convex else self._slope(beliefs)
            # Balancing undoes what is added to a whole row, so that must not set the step's size.
            if slope.shape[0] == slope.shape[1]:
                slope -= slope.mean(axis=0)
            slope -= slope.mean(axis=1, keepdims=True)
            logits *= memory
            logits += rate / max(slope.std(), 1e-12) * slope
            if self._late():
                break
        _balanced(logits)
        return logits.astype(np.float64)

    def _convex_slope(self, beliefs: Floats) -> Floats:
        slope: Any = self._node_gains.copy()
        turned = beliefs.T.copy()
        for own, own_back, other, other_back in self._terms:
            residual = own @ beliefs - (other_back @ turned).T
            slope += (other @ residual.T).T - own_back @ residual
        return np.asarray(slope)

    def _slope(self, beliefs: Floats) -> Floats:
        agreement = np.zeros_like(beliefs)
        for own, own_back, other, other_back in self._terms:
            agreement += (other @ (own @ beliefs).T).T
            if self._directed:
                agreement += (other_back @ (own_back @ beliefs).T).T
        agreement *= 1 + 2 * self._mismatch
        agreement += self._node_gains
        own, other = self._plain
        arcs = (own @ beliefs.sum(axis=1))[:, None] + other @ beliefs.sum(axis=0)
        agreement -= self._mismatch * (1 + self._directed) * arcs
        return agreement


def _packed(matrix: Any) -> Any:
    matrix = matrix.astype(np.float32)
    if isinstance(matrix, np.ndarray):
        return matrix
    return matrix.toarray() if matrix.nnz > _DENSE_SHARE * matrix.shape[0] ** 2 else matrix.tocsr()


def _size(matrix: Any) -> float:
    """The cost of a product with it, in sparse entries."""
    return float(matrix.size * (_DENSE_SHARE * 2 if isinstance(matrix, np.ndarray) else 1))


def _balanced(logits: Floats) -> Floats:
    """Sinkhorn scaling, to sums of 1 on the smaller side and at most 1 on the other.

    `logits` is updated in place to match.
    """
    wide = logits if logits.shape[0] <= logits.shape[1] else logits.T
    wide -= wide.max(axis=1, keepdims=True)
    shares: Floats = np.exp(np.maximum(wide, _NEGLIGIBLE))
    columns, most = np.ones_like(wide[0]), 1e3 if wide.shape[0] == wide.shape[1] else 1.0
    for _ in range(_BALANCING_STEPS):
        rows = 1 / np.einsum("ij,j->i", shares, columns)
        columns = np.minimum(1 / np.einsum("ij,i->j", shares, rows), most)
    wide += np.log(columns)
    shares *= rows[:, None]
    shares *= columns
    return shares if wide is logits else shares.T


def _products(gains: Gains) -> list[tuple[Any, Any]]:
    """A pair of matrices for each of the first few columns of the edges' attributes."""
    graphs, terms = (gains.source, gains.target), []
    columns = [pair for a in gains.edges for pair in zip(a.source.T, a.target.T, strict=True)]
    plain = np.zeros(gains.source.edge_count), np.zeros(gains.target.edge_count)
    for column in columns[:_MOST_COLUMNS] or [plain]:
        both = np.concatenate(column)
        centre, spread = (both.mean(), both.std() or 1.0) if len(both) else (0.0, 1.0)
        matrices = []
        for graph, values in zip(graphs, column, strict=True):
            degrees = graph.degrees / max(graph.degrees.mean(), 1e-9) + 0.1
            values = 1 + (values[graph.edges] - centre) / (2 * spread)
            matrix = graph.adjacency(values / (degrees[graph.tails] * degrees[graph.heads]) ** 0.25)
            if 2 * len(graph.edges) > graph.size**2:
                # What all pairs of nodes have in common would drown what tells them apart.
                matrix = matrix.toarray()
                matrix -= matrix.sum() / (graph.size * (graph.size - 1)) * (1 - np.eye(graph.size))
            matrices.append(matrix)
        terms.append((matrices[0], matrices[1]))
    return terms


def _edge_kinds(gains: Gains) -> list[tuple[Any, Any]]:
    """Pairs of sparse matrices whose products add up to about the likeness of any two arcs.

    The source's edges are grouped around a few that lie far apart. Each group is one term.
    """
    source, target = gains.source, gains.target
    if not len(source.edges) or not len(target.edges):
        return []
    own = np.hstack([a.source[source.edges] / a.tolerance for a in gains.edges])
    other = np.hstack([a.target[target.edges] / a.tolerance for a in gains.edges])
    centres, kinds = [own[0]], np.zeros(len(own), np.int64)
    nearest = _squares(own, own[0])
    while nearest.max() > 0.1 * len(gains.edges) and len(centres) < _MOST_CLUSTERS:
        centres.append(own[nearest.argmax()])
        squares = _squares(own, centres[-1])
        kinds[squares < nearest] = len(centres) - 1
        nearest = np.minimum(nearest, squares)
    terms = []
    for kind in range(len(centres)):
        members = own[kinds == kind]
        centre = members.mean(axis=0)
        reach = 2 * (len(gains.edges) + _squares(members, centre).max())
        likeness = np.maximum(1 - _squares(other, centre) / reach, 0) ** 2
        terms.append((source.adjacency(1.0 * (kinds == kind)), target.adjacency(likeness)))
    return terms


def _squares(rows: Floats, centre: Floats) -> Floats:
    squares: Floats = ((rows - centre) ** 2).sum(axis=1)
    return squares

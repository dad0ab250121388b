"""Continuous relaxations of graph matching, which give the search its hypotheses."""

from typing import Any

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.matching.graphs.gains import Gains

_MOST_CLUSTERS = 32
_STEPS, _BALANCING_STEPS = 40, 4
_CERTAIN, _NEGLIGIBLE = 30.0, -200.0


class SoftMatching:
    """Each node spreads one unit over the other graph's nodes, and moves it by mirror descent.

    The convex form lowers |AX - XB|^2, and does best where the graphs mostly overlap. The other
    climbs the gain itself, and does best for a small graph inside a large one.
    """

    def __init__(self, gains: Gains, node_gains: Floats) -> None:
        self._mismatch, self._node_gains = gains.mismatch, node_gains
        own, other = (g.adjacency(np.ones(len(g.edges))) for g in (gains.source, gains.target))
        self._plain = (own + own.T) / 2, (other + other.T) / 2
        terms = _edge_kinds(gains) if gains.edges else [(own, other)]
        self._directed = gains.per_arc == 1
        self._terms = [(own, own.T.tocsr(), other, other.T.tocsr()) for own, other in terms]

    @property
    def work(self) -> float:
        """Roughly the nanoseconds that `logits` takes."""
        rows, columns = self._node_gains.shape
        products = sum(own.nnz * columns + other.nnz * rows for own, _, other, _ in self._terms)
        return _STEPS * float(
            0.5 * products + (2 + len(self._terms)) * (5e4 + 8.0 * rows * columns)
        )

    def logits(self, random: np.random.Generator, anchors: Indices, *, convex: bool) -> Floats:
        """[source node, target node]: the logarithm of its share. `anchors` are sure pairs."""
        logits = self._node_gains + 0.01 * random.random(self._node_gains.shape)
        rate, memory = (0.15, 1.0) if convex else (0.3, 0.85)
        for _ in range(_STEPS):
            logits[anchors[:, 0], anchors[:, 1]] += _CERTAIN
            beliefs = _balanced(logits)
            slope = self._convex_slope(beliefs) if convex else self._slope(beliefs)
            # Balancing undoes what is added to a whole row, so that must not set the step's size.
            if slope.shape[0] == slope.shape[1]:
                slope -= slope.mean(axis=0)
            slope -= slope.mean(axis=1, keepdims=True)
            logits *= memory
            logits += rate / max(slope.std(), 1e-12) * slope
        _balanced(logits)
        return logits

    def _convex_slope(self, beliefs: Floats) -> Floats:
        slope, turned = self._node_gains.copy(), beliefs.T.copy()
        for own, own_back, other, other_back in self._terms:
            residual = own @ beliefs - (other_back @ turned).T
            slope += (other @ residual.T).T - own_back @ residual
        return slope

    def _slope(self, beliefs: Floats) -> Floats:
        agreement = np.zeros_like(beliefs)
        for own, own_back, other, other_back in self._terms:
            agreement += (other @ (own @ beliefs).T).T
            if self._directed:
                agreement += (other_back @ (own_back @ beliefs).T).T
        own, other = self._plain
        arcs = (own @ beliefs.sum(axis=1))[:, None] + other @ beliefs.sum(axis=0)
        losses = self._mismatch * (1 + self._directed) * arcs
        slope: Floats = (1 + 2 * self._mismatch) * agreement - losses + self._node_gains
        return slope


def _balanced(logits: Floats) -> Floats:
    """Sinkhorn scaling, to sums of 1 on the smaller side and at most 1 on the other.

    `logits` is updated in place to match.
    """
    wide = logits if logits.shape[0] <= logits.shape[1] else logits.T
    wide -= wide.max(axis=1, keepdims=True)
    shares: Floats = np.exp(np.maximum(wide, _NEGLIGIBLE))
    columns, most = np.ones(wide.shape[1]), 1e3 if wide.shape[0] == wide.shape[1] else 1.0
    for _ in range(_BALANCING_STEPS):
        rows = 1 / np.einsum("ij,j->i", shares, columns)
        columns = np.minimum(1 / np.einsum("ij,i->j", shares, rows), most)
    wide += np.log(columns)
    shares *= rows[:, None]
    shares *= columns
    return shares if wide is logits else shares.T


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

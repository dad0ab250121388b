"""What a matching of two graphs is worth: Li's energy with NULL, as a gain."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from coterie._base.arrays import Floats, Indices, Rows
from coterie.matching.graphs.attributes import Attribute, distances
from coterie.matching.graphs.graph import AttributedGraph
from coterie.problem.matrices import padded_square
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs

_ISOLATED = 0.01
"""What two nodes without edges or attributes gain, since they agree in all that is known."""


@dataclass(frozen=True, eq=False)
class Gains:
    """The objective of a matching.

    Two matched nodes gain 1 - d^2, where d is their attributes' distance in tolerances, and so do
    two edges. An edge loses `mismatch` at most, as does one whose matched ends have no edge.
    """

    source: AttributedGraph
    target: AttributedGraph
    nodes: list[Attribute]
    edges: list[Attribute]
    mismatch: float

    @property
    def per_arc(self) -> float:
        """An undirected edge counts once, not once per direction."""
        return 1.0 if self.source.directed or self.target.directed else 0.5

    def of_nodes(self, left: Indices, right: Indices) -> Floats:
        """What pairs of nodes gain on their own, loops included; the indices are broadcast."""
        gains = bool(self.nodes) - distances(self.nodes, left, right)
        if not self.nodes:
            gains += _ISOLATED * (
                (self.source.degrees[left] == 0) & (self.target.degrees[right] == 0)
            )
        own, other = self.source.loops[left], self.target.loops[right]
        gains -= self.mismatch * ((own >= 0) != (other >= 0))
        if (own >= 0).any() and (other >= 0).any():
            gains += np.where((own >= 0) & (other >= 0), self.of_edges(own, other), 0.0)
        # No number of edges makes up for a loss this large, and larger ones would swamp them.
        return np.maximum(gains, self.least_node_gain)

    @property
    def least_node_gain(self) -> float:
        return -2.0 - float(min(g.degrees.max(initial=0) for g in (self.source, self.target)))

    def of_edges(self, left: Indices, right: Indices) -> Floats:
        return np.maximum(1 - distances(self.edges, left, right), -self.mismatch)

    def ceiling(self) -> float:
        """The gain if all of one graph were found in the other."""
        graphs = self.source, self.target
        nodes = min(g.size if self.nodes else _ISOLATED * (g.degrees == 0).sum() for g in graphs)
        loops = min((g.loops >= 0).sum() for g in graphs)
        return float(nodes + loops + self.per_arc * min(len(g.edges) for g in graphs))

    def of_matching(self, pairs: Indices) -> float:
        arcs = self._arcs(pairs)[0]
        return float(self.of_nodes(*pairs.T).sum() + self.per_arc * arcs.sum())

    def entries(self, pairs: Indices) -> int:
        """How many entries `weights` holds at most."""
        total = 0
        for graph, nodes in zip((self.source, self.target), pairs.T, strict=True):
            counts = np.bincount(nodes, minlength=graph.size)
            total += int(counts[graph.tails] @ counts[graph.heads])
        return min(total, len(pairs) ** 2)

    def weights(self, pairs: Indices) -> PairObjective:
        """The weights among some (k, 2) candidate matches."""
        arcs, scores = self._arcs(pairs)[0], self.of_nodes(*pairs.T)
        halves = (arcs + arcs.T) / 2 if self.per_arc == 1 else (arcs + arcs.T) / 4
        if 8 * halves.nnz > len(pairs) ** 2:
            dense = padded_square(len(pairs))
            dense[:, : len(pairs)] = halves.toarray()
            return PairObjective.from_parts(scores, DensePairs(dense))
        halves.sort_indices()
        rows = Rows(halves.indptr.astype(np.int64), halves.indices.astype(np.int32))
        return PairObjective.from_parts(scores, SparsePairs(rows, halves.data))

    def given(self, pairs: Indices) -> Floats:
        """[source node, target node]: what its edges to the matched `pairs` would gain."""
        gains = np.zeros((self.source.size, self.target.size))
        tables = self.source.numbered, self.target.numbered
        directions = [tables, [table.T.tocsr() for table in tables]][: int(2 * self.per_arc)]
        for own, other in directions:
            own, other = own[pairs[:, 0]], other[pairs[:, 1]]
            gains -= self.mismatch * np.bincount(own.indices, minlength=len(gains))[:, None]
            gains -= self.mismatch * np.bincount(other.indices, minlength=gains.shape[1])
            for k in range(len(pairs)):
                left, right = (slice(*table.indptr[k : k + 2]) for table in (own, other))
                both = self.of_edges(own.data[left, None] - 1, other.data[right] - 1)
                gains[own.indices[left, None], other.indices[right]] += both + 2 * self.mismatch
        return gains

    def refitted(self, pairs: Indices) -> Gains:
        """With the tolerances that the caller left open fitted to these matches."""
        _, left, right = self._arcs(pairs)
        nodes = [attribute.refitted(*pairs.T) for attribute in self.nodes]
        return replace(self, nodes=nodes, edges=[edge.refitted(left, right) for edge in self.edges])

    def _arcs(self, pairs: Indices) -> tuple[Any, Indices, Indices]:
        """The sparse matrix of arc gains among `pairs`, and the matched edges of each graph."""
        left, right = pairs.T
        own, other = self.source.numbered[left][:, left], self.target.numbered[right][:, right]
        # One addition merges the two patterns, with both edge numbers in each entry.
        base = self.target.edge_count + 1
        merged = own * base + other
        first, second = np.divmod(merged.data, base)
        both = (first > 0) & (second > 0)
        first, second = first[both] - 1, second[both] - 1
        values = np.full(merged.nnz, -self.mismatch)
        values[both] = self.of_edges(first, second)
        return (
            sparse.csr_array((values, merged.indices, merged.indptr), merged.shape),
            first,
            second,
        )

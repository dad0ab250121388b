"""What a matching of two graphs is worth: Li's energy with NULL, as a gain."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from coterie._base.arrays import Floats, Indices, Rows
from coterie.matching.graphs.attributes import Attribute, distances
from coterie.matching.graphs.graph import AttributedGraph
from coterie.problem.matrices import padded_square
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs

_ISOLATED = 0.01
"""What two nodes without edges or attributes gain, since they agree in all that is known."""

_MOST_COMPARISONS = 10_000_000
"""If `given` would compare more pairs of edges than this, it uses a sample of the matching."""


class Costs(NamedTuple):
    missing: float = 1.0
    """What an edge loses if its matched ends have no edge."""
    differing: float = 1.0
    """The most that it loses if they have one with other attributes. Negative if that gains."""
    strengths: tuple[Floats, Floats] | None = None
    """A factor for each edge of each graph, where some edges are more reliable than others."""


@dataclass(frozen=True, eq=False)
class Gains:
    """The objective of a matching.

    Two matched nodes gain 1 - d^2, where d is their attributes' distance in tolerances, and so do
    two edges, down to what the `costs` say.
    """

    source: AttributedGraph
    target: AttributedGraph
    nodes: list[Attribute]
    edges: list[Attribute]
    costs: Costs

    @property
    def per_arc(self) -> float:
        """An undirected edge counts once, not once per direction."""
        return 1.0 if self.source.directed or self.target.directed else 0.5

    def of_nodes(self, left: Indices, right: Indices) -> Floats:
        """What pairs of nodes gain on their own, loops included; the indices are broadcast."""
        gains = bool(self.nodes) - distances(self.nodes, left, right)
        gains += _ISOLATED * (self._blank[0][left] & self._blank[1][right])
        own, other = self.source.loops[left], self.target.loops[right]
        gains -= self.costs.missing * ((own >= 0) != (other >= 0))
        if (own >= 0).any() and (other >= 0).any():
            gains += np.where((own >= 0) & (other >= 0), self.of_edges(own, other), 0.0)
        # No number of edges makes up for a loss this large, and larger ones would swamp them.
        return np.maximum(gains, self.least_node_gain)

    @property
    def least_node_gain(self) -> float:
        return -2.0 - float(min(g.degrees.max(initial=0) for g in (self.source, self.target)))

    def of_edges(self, left: Indices, right: Indices) -> Floats:
        differing = self.costs.differing
        # Where any common edge gains, only the rest of the gain depends on its attributes.
        squares = distances(self.edges, left, right) * (1 + min(differing, 0.0))
        gains = np.maximum(1 - squares, -differing)
        if (strengths := self.costs.strengths) is not None:
            gains *= strengths[0][left] * strengths[1][right]
        return gains

    def ceiling(self) -> float:
        """The gain if all of one graph were found in the other."""
        graphs, totals = (self.source, self.target), []
        for side, graph in enumerate(graphs):
            squares = self._squared_strengths[side]
            arcs = self.per_arc * squares[graph.edges].sum()
            nodes = self._known[side].sum() + _ISOLATED * self._blank[side].sum()
            totals.append([nodes, squares[graph.loops[graph.loops >= 0]].sum(), arcs])
        least = np.min(totals, axis=0)
        if self.costs.strengths is not None:
            least[1:] = np.sqrt(np.prod(totals, axis=0))[1:]
        return float(least.sum())

    def of_matching(self, pairs: Indices) -> float:
        return float(self.of_nodes(*pairs.T).sum() + self.per_arc * self.arcs(pairs).sum())

    def entries(self, pairs: Indices) -> int:
        """How many entries `weights` holds at most."""
        total = 0
        for graph, nodes in zip((self.source, self.target), pairs.T, strict=True):
            counts = np.bincount(nodes, minlength=graph.size)
            total += int(counts[graph.tails] @ counts[graph.heads])
        return min(total, len(pairs) ** 2)

    def weights(self, pairs: Indices) -> PairObjective:
        """The weights among some (k, 2) candidate matches."""
        arcs, scores = self.arcs(pairs), self.of_nodes(*pairs.T)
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
        work = self.source.degrees[pairs[:, 0]] @ self.target.degrees[pairs[:, 1]] / 4
        step = int(work // _MOST_COMPARISONS) + 1
        losses = [self.costs.missing * squares for squares in self._squared_strengths]
        for own, other in directions:
            own, other = own[pairs[::step, 0]], other[pairs[::step, 1]]
            gains -= np.bincount(own.indices, losses[0][own.data - 1], len(gains))[:, None]
            gains -= np.bincount(other.indices, losses[1][other.data - 1], gains.shape[1])
            for k in range(own.shape[0]):
                left, right = (slice(*table.indptr[k : k + 2]) for table in (own, other))
                first, second = own.data[left, None] - 1, other.data[right] - 1
                both = self.of_edges(first, second) + losses[0][first] + losses[1][second]
                gains[own.indices[left, None], other.indices[right]] += both
        return step * gains

    def refitted(self, pairs: Indices) -> Gains:
        """With the tolerances that the caller left open fitted to these matches."""
        left, right = self.common_edges(pairs)
        nodes = [attribute.refitted(*pairs.T) for attribute in self.nodes]
        return replace(self, nodes=nodes, edges=[edge.refitted(left, right) for edge in self.edges])

    def tables(self, pairs: Indices) -> tuple[Any, Any]:
        """Each graph's sparse matrix of edge numbers plus 1, with a row and column per pair."""
        left, right = pairs.T
        return self.source.numbered[left][:, left], self.target.numbered[right][:, right]

    def common_edges(self, pairs: Indices) -> tuple[Indices, Indices]:
        """The edges that `pairs` match to each other, once per arc."""
        _, first, second = self._merged(pairs)
        both = (first >= 0) & (second >= 0)
        return first[both], second[both]

    def arcs(self, pairs: Indices) -> Any:
        """The sparse matrix of what the arcs among `pairs` gain."""
        merged, first, second = self._merged(pairs)
        own, other = (np.append(squares, 0.0) for squares in self._squared_strengths)
        values = -self.costs.missing * (own[first] + other[second])
        both = (first >= 0) & (second >= 0)
        values[both] = self.of_edges(first[both], second[both])
        return sparse.csr_array((values, merged.indices, merged.indptr), merged.shape)

    def _merged(self, pairs: Indices) -> tuple[Any, Indices, Indices]:
        """The pattern of the arcs in either graph, and each graph's edge there, or -1."""
        (own, other), base = self.tables(pairs), self.target.edge_count + 1
        # One addition merges the two patterns, with both edge numbers in each entry.
        merged = own * base + other
        first, second = np.divmod(merged.data, base)
        return merged, first - 1, second - 1

    @cached_property
    def _squared_strengths(self) -> list[Floats]:
        ones = np.ones(self.source.edge_count), np.ones(self.target.edge_count)
        return [strengths**2 for strengths in self.costs.strengths or ones]

    @cached_property
    def _known(self) -> list[Floats]:
        """For each graph, the share of the attributes that each node has."""
        shares = [np.zeros(self.source.size), np.zeros(self.target.size)]
        for attribute in self.nodes:
            for share, values in zip(shares, attribute[:2], strict=True):
                share += ~np.isnan(values).any(axis=1) / len(self.nodes)
        return shares

    @cached_property
    def _blank(self) -> list[Any]:
        """For each graph, which nodes have neither edges nor attributes."""
        graphs = self.source, self.target
        return [(g.degrees == 0) & (k == 0) for g, k in zip(graphs, self._known, strict=True)]

"""A caller's graph, networkx or a matrix, as arcs and columns of attributes."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from coterie._base.arguments import check_finite, check_item_count, finite_number, real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie.problem.labels import named_matrix
from coterie.problem.matrices import is_sparse


class AttributedGraph:
    """An undirected edge is two arcs with one edge number. Loops are kept apart from the arcs."""

    def __init__(self, graph: Any, place: str, directed: bool | None = None) -> None:
        self.place = place
        self.networkx = graph if hasattr(graph, "is_directed") else None
        self.values = np.zeros((0, 1))
        """The entries of a matrix, one row per edge."""
        if self.networkx is None:
            self.names, ends = self._read_matrix(graph)
        else:
            self.names, ends = self._read_networkx(graph)
        self.size, self.edge_count = len(self.names), ends.shape[1]
        edges, loops = np.arange(self.edge_count), ends[0] == ends[1]
        self.loops = np.full(self.size, -1)
        self.loops[ends[0, loops]] = edges[loops]
        arcs = np.vstack([ends, edges])[:, ~loops]
        one_way = ~np.isin(arcs[1] * self.size + arcs[0], arcs[0] * self.size + arcs[1])
        self.one_way = self.directed and bool(one_way.any())
        """Whether the caller's graph has an arc without its opposite."""
        if not self.directed or directed is False:
            arcs = np.hstack([arcs, arcs[[1, 0, 2]][:, one_way]])
        self.directed: bool = self.directed if directed is None else directed
        self.tails, self.heads, self.edges = arcs
        self.degrees = np.bincount(arcs[:2].ravel(), minlength=self.size)

    @cached_property
    def numbered(self) -> Any:
        """The sparse adjacency matrix, whose entries are the edge numbers plus 1."""
        return self.adjacency(self.edges + 1)

    def adjacency(self, values: Floats | Indices) -> Any:
        """The sparse matrix with a value per arc."""
        matrix = sparse.csr_array((values, (self.tails, self.heads)), (self.size, self.size))
        matrix.eliminate_zeros()
        return matrix

    def node_values(self, attribute: str) -> list[Any]:
        """None where a node lacks the attribute. If all do, its name must be wrong."""
        values = [value for _, value in self.networkx.nodes(data=attribute)]  # type: ignore[union-attr]
        if values and all(value is None for value in values):
            raise InputError(Argument(self.place), f': no node has "{attribute}"')
        return values

    def edge_values(self, attribute: str, default: float | None = None) -> list[Any]:
        values = list(self.networkx.edges(data=attribute, default=default))  # type: ignore[union-attr]
        for *edge, value in values:
            if value is None:
                raise InputError(Argument(self.place), f': edge {tuple(edge)} has no "{attribute}"')
        return [value for *_, value in values]

    def _read_networkx(self, graph: Any) -> tuple[Sequence[Hashable], Indices]:
        if graph.is_multigraph():
            raise InputError(
                Argument(self.place), ": expected no parallel edges; nx.Graph(graph) has none"
            )
        position = {node: index for index, node in enumerate(graph)}
        ends = np.array([(position[u], position[v]) for u, v in graph.edges], np.int64)
        self.directed = bool(graph.is_directed())
        return list(position), ends.reshape(-1, 2).T

    def _read_matrix(self, matrix: Any) -> tuple[Sequence[Hashable], Indices]:
        names, matrix = named_matrix(matrix, None, self.place)
        shape = matrix.shape
        if len(shape) not in (2, 3) or shape[0] != shape[1]:
            raise InputError(
                Argument(self.place),
                f": expected a graph, or a matrix of shape (n, n) or (n, n, k), "
                f"found shape {shape}",
            )
        check_item_count(shape[0], self.place)
        if is_sparse(matrix):
            real_array(matrix.tocoo().data, self.place)
            listed = sparse.coo_array(matrix, dtype=np.float64, copy=True)
            listed.sum_duplicates()
            listed.eliminate_zeros()
            ends, self.values = np.array(listed.coords, np.int64), listed.data[:, None]
            for k in np.flatnonzero(~np.isfinite(listed.data))[:1]:
                finite_number(float(listed.data[k]), f"{self.place}{ends[:, k].tolist()}")
        else:
            array = real_array(matrix, self.place)
            check_finite(array, self.place)
            array = array if array.ndim == 3 else array[..., None]
            ends = np.array(np.nonzero(array.any(axis=2)))
            self.values = array[ends[0], ends[1]].astype(np.float64)
        # The entries are in row-major order, and `mirrored` is that order in the transpose.
        mirrored = np.lexsort(ends)
        self.directed = not (
            np.array_equal(ends[::-1, mirrored], ends)
            and np.allclose(self.values[mirrored], self.values, rtol=1e-6, atol=0)
        )
        return names, ends


def read_graphs(source: Any, target: Any, directed: Any) -> tuple[AttributedGraph, AttributedGraph]:
    """Both graphs. One-way arcs against undirected edges are refused, unless `directed` is set."""
    if directed is not None and not isinstance(directed, bool):
        raise InputError(
            Argument("directed"), f": expected True, False or None, found {directed!r}"
        )
    graphs = (
        AttributedGraph(source, "source", directed),
        AttributedGraph(target, "target", directed),
    )
    for one, other in (graphs, graphs[::-1]):
        if directed is None and one.one_way and not other.directed and len(other.edges):
            raise InputError(
                Argument(one.place),
                " has one-way edges, but ",
                Argument(other.place),
                " is undirected; ",
                Argument("directed", False),
                " ignores directions, and ",
                Argument("directed", True),
                " reads each undirected edge as two opposite arcs",
            )
    return graphs

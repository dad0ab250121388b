"""Graphs as weights and rules."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import finite_number, item_scores
from coterie._base.arrays import Floats, Indices, Rows
from coterie._base.errors import Argument, InputError
from coterie.problem import matrices
from coterie.problem.labels import named_matrix, per_item
from coterie.problem.names import Names, checked_names, quoted
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective


class Graph(NamedTuple):
    """An undirected graph whose edges count once each. Parallel edges add up."""

    names: Names
    first: Indices
    second: Indices
    weights: Floats | None
    """None where the edges carry no weights."""

    def weights_and_rules(
        self, scores: Floats | None, *, clique: bool
    ) -> tuple[PairObjective, Rules]:
        """The best-connected set, or with `clique` the heaviest clique.

        An edge without a weight counts 1, except in a clique, where items count instead.
        """
        count, values = len(self.names), self.weights
        if scores is None:
            scores = np.full(count, float(clique and values is None))
        if values is None:
            values = np.full(len(self.first), float(not clique))
        compatible = Rows.from_pairs(count, self.first, self.second) if clique else None
        weights = PairObjective.from_edges(scores, self.first, self.second, values)
        return weights, Rules.none(count, compatible)

    def cut(self) -> PairObjective:
        """An edge pays for each chosen end, and takes both payments back if both are chosen."""
        count, apart = len(self.names), self.first != self.second
        first, second = self.first[apart], self.second[apart]
        values = np.ones(len(first)) if self.weights is None else self.weights[apart]
        degrees = np.bincount(np.append(first, second), np.tile(values, 2), count)
        return PairObjective.from_edges(degrees.astype(np.float64), first, second, -2 * values)

    def independent_set(self, scores: Floats | None) -> tuple[PairObjective, Rules]:
        count = len(self.names)
        rules = replace(
            Rules.none(count), conflicts=Rows.from_pairs(count, self.first, self.second)
        )
        return PairObjective.from_matrix(np.ones(count) if scores is None else scores), rules


def read_graph(graph: Any, scores: Any, names: Any) -> tuple[Graph, Floats | None]:
    """The edges and the item scores in the arguments of `Problem.from_graph`."""
    if hasattr(graph, "is_directed"):
        edges = _from_networkx(graph)
        if isinstance(scores, str):
            scores = _attribute(graph, scores)
    else:
        own, matrix = named_matrix(graph, names, "graph")
        _, first, second, values = matrices.entries(matrix, "graph")
        edges = Graph(own, first, second, values if (values != 1).any() else None)
    count = len(edges.names)
    if scores is not None:
        scores = item_scores(per_item(scores, edges.names, 0.0), count, "scores")
    if names is not None and hasattr(graph, "is_directed"):
        edges = edges._replace(names=checked_names(names, count))
    return edges, scores


def _from_networkx(graph: Any) -> Graph:
    if graph.is_directed():
        raise InputError(
            Argument("graph"), ": expected an undirected graph; graph.to_undirected() gives one"
        )
    position = {node: item for item, node in enumerate(graph)}
    edges = list(graph.edges(data="weight"))
    ends = np.array([(position[u], position[v]) for u, v, _ in edges], np.int64).reshape(-1, 2)
    weights = None
    if any(weight is not None for _, _, weight in edges):
        weights = np.array(
            [1.0 if w is None else finite_number(w, f"graph, edge {(u, v)}") for u, v, w in edges]
        )
    return Graph(tuple(position), ends[:, 0], ends[:, 1], weights)


def _attribute(graph: Any, attribute: str) -> dict[Any, Any]:
    values = dict(graph.nodes(data=attribute))
    for node, value in values.items():
        if value is None:
            raise InputError(f'scores: node {quoted(node)} has no attribute "{attribute}"')
    return values

"""The `Problem` class."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie._base import files
from coterie._base.arguments import indices, item_scores, one_of
from coterie._base.arrays import Indices
from coterie._base.errors import Argument, InputError
from coterie.problem import storage
from coterie.problem.distances import METRICS, Distances
from coterie.problem.diversity import Cover, Spread
from coterie.problem.features import FeaturePairs
from coterie.problem.graph import read_graph
from coterie.problem.labels import (
    named_matrix,
    named_rows,
    per_item,
)
from coterie.problem.limits import Budget, Quota
from coterie.problem.names import Lookup, Names, find
from coterie.problem.objective import Objective
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective

Items = Iterable[Hashable] | ArrayLike
ItemSets = Iterable[Items] | Mapping[Any, Items]


class Problem:
    """Items to choose from, what a selection is worth, and the rules that it must keep.

    Built directly, it maximises x'Ax over binary x; the class methods give other objectives.
    This is equation (1) of Wang et al., "Maximal Cliques that Satisfy Hard Constraints"
    (NIPS 2011), with signed weights and more kinds of rule. Arguments are copied, never changed.
    Rules take names or indices. ``len(problem)`` is the number of items.

    Parameters
    ----------
    weights
        A itself: symmetric, (n, n), dense or SciPy sparse. The diagonal scores items, and a pair
        counts twice. Shape (n,) gives item scores alone.
    include
        Items that must be chosen.
    exclude
        Items that must not be chosen.
    groups
        One label per item, or a mapping from names to labels; at most one item is chosen per
        label. None, "", NaN and pandas's NA mean no group, but -1 is a label. Labels that differ
        only in case, spaces or type are refused.
    at_most_one
        Sets of items, of which at most one each is chosen. They may overlap. Give a sequence of
        sets, or a mapping from names to sets.
    exactly_one
        Such sets, of which exactly one item each is chosen.
    conflicts
        (k, 2) pairs that cannot be chosen together.
    conflict_matrix
        The same as a symmetric boolean (n, n) matrix, dense or sparse. Its diagonal is ignored.
    size
        Exactly so many items are chosen. By default any number, even none.
    min_size
        At least so many.
    max_size
        At most so many.
    budgets
        Limits on sums of costs.
    quotas
        Limits on the number of items per label.
    requires
        (a, b) pairs: a is chosen only if b is.
    names
        One distinct name per item. By default a pandas object's labels, or else the indices.
    by
        "name" or "index": how to read the items in these rules. It is needed only where items are
        named by whole numbers, and a number in a rule could mean either of two items.

    Attributes
    ----------
    names
        The name of each item.

    Raises
    ------
    InputError
        For a malformed argument. Rules that contradict each other are reported by `solve`.
    """

    names: Names
    objective: Objective
    rules: Rules

    def __init__(
        self,
        weights: Any,
        *,
        include: Items = (),
        exclude: Items = (),
        groups: Iterable[Hashable] | None = None,
        at_most_one: ItemSets = (),
        exactly_one: ItemSets = (),
        conflicts: Iterable[Items] = (),
        conflict_matrix: Any = None,
        size: int | None = None,
        min_size: int = 0,
        max_size: int | None = None,
        budgets: Iterable[Budget] = (),
        quotas: Iterable[Quota] = (),
        requires: Iterable[Items] = (),
        names: Iterable[Hashable] | None = None,
        by: str | None = None,
    ) -> None:
        if hasattr(weights, "is_directed"):
            raise InputError(
                Argument("weights"), ": expected a matrix, found a graph; use Problem.from_graph"
            )
        self.names, weights = named_matrix(weights, names, "weights")
        self.objective = PairObjective.from_matrix(weights)
        self.rules = Rules.none(len(self.names)).extended(
            Lookup(self.names, by),
            include=include,
            exclude=exclude,
            groups=groups,
            at_most_one=at_most_one,
            exactly_one=exactly_one,
            conflicts=conflicts,
            conflict_matrix=conflict_matrix,
            size=size,
            min_size=min_size,
            max_size=max_size,
            budgets=budgets,
            quotas=quotas,
            requires=requires,
        )

    @classmethod
    def from_graph(
        cls, graph: Any, *, scores: Any = None, clique: bool = False, **rules: Any
    ) -> Problem:
        """The best-connected nodes of a graph: each edge counts once, plus the nodes' scores.

        Parameters
        ----------
        graph
            An undirected networkx graph, whose nodes become the names and whose edges weigh their
            ``weight`` or else 1; or a symmetric adjacency matrix, in which 0 is no edge.
            Parallel edges add up, and a loop scores its node.
        scores
            A score per node: a sequence, a mapping from names, or the name of a node attribute.
        clique
            Whether nodes without an edge conflict. If the edges have no weights (in a matrix:
            only 0 and 1), they then count nothing, and nodes score 1 unless `scores` is given.
        **rules
            Any keyword argument of `Problem`.
        """
        edges, node_scores = read_graph(graph, scores, rules.pop("names", None))
        weights, own_rules = edges.weights_and_rules(node_scores, clique=clique)
        return assembled(weights, own_rules, edges.names).with_rules(**rules)

    @classmethod
    def max_cut(cls, graph: Any, **rules: Any) -> Problem:
        """One side of a cut: a selection is worth the edges that have exactly one end in it.

        Parameters
        ----------
        graph
            As for `from_graph`. Weights may have any sign, and loops count nothing.
        **rules
            Any keyword argument of `Problem`.
        """
        edges, _ = read_graph(graph, None, rules.pop("names", None))
        return assembled(edges.cut(), Rules.none(len(edges.names)), edges.names).with_rules(**rules)

    @classmethod
    def independent_set(cls, graph: Any, *, scores: Any = None, **rules: Any) -> Problem:
        """The most nodes, or the highest scores, with no edge between any two.

        Parameters
        ----------
        graph
            As for `from_graph`. Weights and loops are ignored.
        scores
            A score per node, as for `from_graph`; 1 by default.
        **rules
            Any keyword argument of `Problem`.
        """
        edges, node_scores = read_graph(graph, scores, rules.pop("names", None))
        return assembled(*edges.independent_set(node_scores), edges.names).with_rules(**rules)

    @classmethod
    def from_features(
        cls, features: Any, *, scores: Any = None, scale: float = 1.0, **rules: Any
    ) -> Problem:
        """Embeddings whose pairs earn their dot products, with no n x n matrix.

        A selection is worth the sum of its scores, plus ``scale * features[i] . features[j]`` for
        each of its pairs, counted once.

        Parameters
        ----------
        features
            One row per item, (n, d). Rows are used as they are: for cosines, give unit rows.
            They are copied, float32 stays float32, and a sparse matrix is made dense.
        scores
            A score per item, such as its relevance: a sequence, or a mapping from names.
        scale
            Positive seeks items that are alike. Negative seeks rows that cancel out: a balanced
            set or, beside scores, one with little overlap. For diversity, see `spread` and `cover`.
        **rules
            Any keyword argument of `Problem`.
        """
        names, features = named_rows(features, rules.pop("names", None), "features")
        pairs, count = FeaturePairs.checked(features, scale), len(names)
        scores = np.zeros(count) if scores is None else per_item(scores, names, 0.0)
        weights = PairObjective.from_features(item_scores(scores, count, "scores"), pairs)
        return assembled(weights, Rules.none(count), names).with_rules(**rules)

    @classmethod
    def spread(cls, rows: Any, *, metric: str = "euclidean", **rules: Any) -> Problem:
        """Picks that are far from each other: a selection is worth its least distance between two.

        Give a `size`, or else the best selection is the two rows that are farthest apart. Items in
        `include` serve as picks that were made earlier. If two of those are the closest pair,
        theirs is the value, but the new picks are spread all the same.

        Parameters
        ----------
        rows
            One row of numbers per item, (n, d). No n x n matrix is made.
        metric
            "euclidean"; "cosine", for 1 minus the cosine; or "precomputed", if `rows` is a
            symmetric matrix of distances.
        **rules
            Any keyword argument of `Problem`.
        """
        names, distances = _named_distances(rows, metric, rules.pop("names", None))
        return assembled(Spread(distances), Rules.none(len(names)), names).with_rules(**rules)

    @classmethod
    def cover(
        cls,
        rows: Any,
        *,
        metric: str = "euclidean",
        demand: Any = None,
        scores: Any = None,
        **rules: Any,
    ) -> Problem:
        """Picks that stand for all the rows, as k-medoids or facility location finds them.

        A selection is worth its scores, minus the sum over all rows of their demand times their
        distance to the nearest chosen row. Give a `size`, a budget or negative scores, or else the
        best selection is every row.

        Parameters
        ----------
        rows
            As for `spread`. Excluded rows still have to be covered.
        metric
            As for `spread`.
        demand
            How much each row counts, 1 by default: a sequence, or a mapping from names.
        scores
            What choosing each row adds, such as its relevance or minus its cost; 0 by default.
        **rules
            Any keyword argument of `Problem`.
        """
        names, distances = _named_distances(rows, metric, rules.pop("names", None))
        demand, scores = per_item(demand, names, 1.0), per_item(scores, names, 0.0)
        objective = Cover.checked(distances, demand, scores)
        return assembled(objective, Rules.none(len(names)), names).with_rules(**rules)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Problem:
        """Open a file written by `save`."""
        return assembled(*storage.parse(files.read_bytes(path), str(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write weights, rules and names as versioned JSON, gzipped if `path` ends in ``.gz``."""
        storage.save(path, self.objective, self.rules, self.names)

    def with_rules(self, *, by: str | None = None, **rules: Any) -> Problem:
        """A problem with these rules, given as to `Problem`, on top of the present ones.

        No rule is replaced, so ``size=3`` on top of ``size=2`` is a clash. The weights are shared,
        not copied.
        """
        extended = self.rules.extended(self._lookup(by), **rules)
        return assembled(self.objective, extended, self.names)

    def index(self, names: Any, *, by: str = "name") -> Indices:
        """The indices of some named items, in the order given. One string counts as one name.

        They count as indices wherever they are used. With ``by="index"``, so do given indices.
        """
        single = isinstance(names, str) or not isinstance(names, Iterable)
        listed = [names] if single else names
        if one_of(by, ("name", "index"), "by") == "index":
            return self._lookup().marked(indices(listed, len(self), "names"))
        return self._lookup().marked(find(listed, self.names))

    def value(self, selected: Items, *, by: str | None = None) -> float:
        """The value of these items, by name or index, whether or not they keep the rules."""
        return self.objective.value(self._lookup(by).set(selected, "selected"))

    def violations(self, selected: Items, *, by: str | None = None) -> list[str]:
        """A sentence for each rule that these items, by name or index, break; none if valid."""
        return list(self.rules.violations(self._lookup(by).set(selected, "selected"), self.names))

    def __len__(self) -> int:
        return self.rules.count

    def __repr__(self) -> str:
        return f"<Problem of {len(self)} items>"

    def _lookup(self, by: str | None = None) -> Lookup:
        return self.lookup if by is None else Lookup(self.names, by)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.names)


def assembled(objective: Objective, rules: Rules, names: Names) -> Problem:
    """A problem from parts that are already checked."""
    if rules.largest_size < objective.least_size:
        raise InputError(f"{objective.too_few}, but at most {rules.largest_size} can be chosen")
    if rules.min_size < objective.least_size:
        rules = replace(rules, min_size=objective.least_size)
    problem = Problem.__new__(Problem)
    problem.objective, problem.rules, problem.names = objective, rules, names
    return problem


def _named_distances(rows: Any, metric: Any, names: Any) -> tuple[Names, Distances]:
    named = named_matrix if one_of(metric, METRICS, "metric") == "precomputed" else named_rows
    names, rows = named(rows, names, "rows")
    return names, Distances.checked(rows, metric)

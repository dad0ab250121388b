"""The `match_graphs` function."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie._base.arguments import finite_number
from coterie._base.arrays import Indices, distinct
from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected
from coterie._runtime.limits import Limits
from coterie.matching.arguments import Sides
from coterie.matching.graphs import attributes
from coterie.matching.graphs.gains import Costs, Gains
from coterie.matching.graphs.graph import read_graphs
from coterie.matching.graphs.search import GraphSearch
from coterie.matching.graphs.significance import p_value
from coterie.matching.results import Matching

MAX_PAIRS, MAX_ARCS, MAX_ENTRIES = 10_000_000, 2_000_000, 20_000_000


def match_graphs(
    source: Any,
    target: Any,
    *,
    node_attributes: str | Sequence[str] | tuple[ArrayLike, ArrayLike] | None = None,
    edge_attributes: str | Sequence[str] | None = None,
    node_tolerance: ArrayLike | None = None,
    edge_tolerance: ArrayLike | None = None,
    mismatch: float | None = None,
    directed: bool | None = None,
    candidates: Any = None,
    pinned: Any = (),
    by: str | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Matching:
    """Match the nodes of two graphs one to one, leaving out those that have no partner.

    Each edge that is matched to an edge gains 1 - d^2, where d is the distance between their
    attributes in tolerances, and so does each node that has attributes. An edge loses if its
    attributes differ much, or if its matched ends have no edge. The total gain is maximised.

    Parameters
    ----------
    source, target
        networkx graphs, or adjacency matrices in which 0 is no edge: (n, n), dense or sparse, or
        (n, n, k) with a vector per edge. They may be directed, and of different sizes.
    node_attributes
        The names of the node attributes to compare, or an array for each graph with a row per
        node. Numbers and vectors are compared by distance; anything else must be equal. A node
        without a value, or with None or NaN, may match any node.
    edge_attributes
        The names of the edge attributes to compare. By default the weights, if both have them;
        ``[]`` ignores those. Weights with a long tail are compared by their logarithms, unless
        `edge_tolerance` is given.
    node_tolerance, edge_tolerance
        How far a true match's attribute may lie from its partner's: one number, or one per
        attribute. By default it is fitted.
    mismatch
        What a missing or quite different edge loses. By default both costs are estimated from the
        graphs. At 1, a node is matched if more of its edges agree than disagree. At 0, the answer
        has as many common edges as possible, which finds a pattern among further edges.
    directed
        False ignores the directions of edges; True reads each undirected edge as two opposite
        arcs. It is needed where only one of the graphs has one-way edges.
    candidates
        Pairs of a source node and a target node, by name or by index: the only matches allowed.
        By default all.
    pinned
        Such pairs that must match.
    by
        ``"name"`` or ``"index"``: how to read numbers in those pairs. It is needed only where nodes
        are named by whole numbers, and both readings are possible but differ.
    time_limit
        Seconds to search, by default as the size requires. A first matching and the p-value are
        always finished, which takes a second or two at 1,500 nodes.
    seed
        Without a time limit, a seed gives one answer, on any number of threads.
    threads
        How many the solver may use. By default one per core.

    Returns
    -------
    Matching
        Its indices follow the order of the graphs' nodes, and `names` has the nodes themselves.

    Raises
    ------
    InputError
        For a malformed argument, or graphs too large to match without `candidates`.
    InfeasibleError
        If a node is pinned twice.
    """
    limits = Limits.checked(time_limit=time_limit, seed=seed, threads=threads)
    if mismatch is not None and not 0 <= finite_number(mismatch, "mismatch") <= 1e6:
        raise InputError(
            Argument("mismatch"), f": expected a number from 0 to a million, found {mismatch}"
        )
    graphs = read_graphs(source, target, directed)
    sides = Sides((graphs[0].names, graphs[1].names), "node", by)
    pins = _distinct(sides.pairs(pinned, "pinned"))
    sides.check_pinned_once(pins)
    gains = Gains(
        *graphs,
        attributes.node_attributes(graphs, node_attributes, node_tolerance),
        attributes.edge_attributes(graphs, edge_attributes, edge_tolerance),
        Costs() if mismatch is None else Costs(float(mismatch), float(mismatch)),
    )
    allowed = None if candidates is None else _distinct(sides.pairs(candidates, "candidates"))
    _check_size(gains, allowed)

    with collected() as warnings:
        search = GraphSearch(gains, pins, limits, fit_costs=mismatch is None)
        if allowed is not None:
            search.among(allowed)
        elif graphs[0].size and graphs[1].size:
            search.everywhere()
    pairs = search.pairs[np.argsort(search.pairs[:, 0])]
    labels = np.full(graphs[0].size, -1)
    labels[pairs[:, 0]] = pairs[:, 1]
    return Matching(
        labels=labels,
        p_value=p_value(search.gains, pairs),
        names=sides.names_of(pairs),
        warnings=tuple(warnings),
    )


def _distinct(pairs: Indices) -> Indices:
    """Sorted, and without repeats."""
    return np.column_stack(np.divmod(distinct(pairs[:, 0] << 32 | pairs[:, 1]), 1 << 32))


def _check_size(gains: Gains, candidates: Indices | None) -> None:
    source, target = gains.source, gains.target
    if candidates is not None:
        if (entries := gains.entries(candidates)) > MAX_ENTRIES:
            raise InputError(
                Argument("candidates"),
                f": edges link {entries:,} pairs of them, which is past the limit of "
                f"{MAX_ENTRIES:,}; pass fewer candidates",
            )
    elif source.size * target.size > MAX_PAIRS or len(source.edges) + len(target.edges) > MAX_ARCS:
        raise InputError(
            f"Graphs of {source.size:,} and {target.size:,} nodes are past the limit of "
            f"{MAX_PAIRS:,} pairs of nodes, or of {MAX_ARCS // 2:,} edges; pass ",
            Argument("candidates"),
        )

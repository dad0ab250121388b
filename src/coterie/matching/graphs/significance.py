"""The p-value of a matching of two graphs.

Unrelated networks share hubs, triangles and communities, and a search lines those up. So the null
model predicts each edge and weight from the rest of its own graph, and only agreement on what that
leaves unexplained counts. Chernoff's bound limits the chance that one fixed matching agrees as
well, and that is multiplied by the number of matchings.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import orth
from scipy.special import expit, ndtri
from scipy.stats import entropy, rankdata

from coterie._base.arrays import Floats, Indices
from coterie.matching.graphs.attributes import distances
from coterie.matching.graphs.gains import Gains
from coterie.matching.graphs.graph import AttributedGraph

_SLOTS, _SAMPLED_NODES, _COLUMNS = 30_000, 400, 4
_DENSE_NODES, _BLOCK = 2000, 2000
_TILTS = np.geomspace(0.2, 200, 16)
_NEWTON_STEPS, _RIDGE, _TWINS = 12, 1.0, 4

_SEEN = 0.7
"""The share of the other edges that predict a slot. With all, a clique would cost nothing."""

_PEELED, _LEAST_PART = 0.05, 0.1


class Slots(NamedTuple):
    """Places for an arc, as two rows of the matched pairs. Each stands for `weights` of them."""

    tails: Indices
    heads: Indices
    weights: Floats


def p_value(gains: Gains, pairs: Indices) -> float:
    count, sizes = len(pairs), (gains.source.size, gains.target.size)
    if not count:
        return 1.0
    evidence, slots, of_slots = _of_nodes(gains, pairs), _slots(gains, pairs), np.zeros(0)
    if len(slots.tails):
        graphs = gains.source, gains.target
        own, other = (_Context(g, pairs[:, k], slots) for k, g in enumerate(graphs))
        evidence += _of_degrees(gains, pairs)
        evidence += _of_weights(gains, own, other, slots)
        of_slots = _of_arcs(gains, own, other, slots)
    # Leaves and the members of a clique tell less than their choice costs, so they are peeled off.
    kept, least = np.ones(count, bool), 0.0
    while (size := int(kept.sum())) >= _LEAST_PART * count:
        inside = of_slots * (kept[slots.tails] & kept[slots.heads])
        matchings = math.log(min(sizes)) - math.lgamma(size + 1)
        matchings += sum(math.lgamma(n + 1) - math.lgamma(n - size + 1) for n in sizes)
        least = min(least, matchings - inside.sum() - evidence * size / count)
        shares = sum(np.bincount(ends, inside, count) for ends in slots[:2])
        kept[np.argsort(np.where(kept, shares, np.inf))[: math.ceil(_PEELED * size)]] = False
    return math.exp(least)


def _slots(gains: Gains, pairs: Indices) -> Slots:
    """Those with an arc in either graph, and the others. Large groups are sampled."""
    random, count = np.random.default_rng(0), len(pairs)
    own, other = gains.tables(pairs)
    tails, heads = (own + other).nonzero()
    used = tails.astype(np.int64) * count + heads
    every = count**2 <= 2 * _SLOTS
    free = np.arange(count**2) if every else random.integers(count**2, size=2 * _SLOTS)
    free = free[~np.isin(free, used) & (free % (count + 1) > 0)]
    groups = []
    for keys, total in ((used, len(used)), (free, count * (count - 1) - len(used))):
        if gains.per_arc < 1:
            keys, total = keys[keys // count < keys % count], total // 2
        keys = random.permutation(keys)[:_SLOTS]
        groups.append((*np.divmod(keys, count), np.full(len(keys), total / max(len(keys), 1))))
    return Slots(*map(np.concatenate, zip(*groups, strict=True)))


class _Context:
    """What one graph has in each slot, and what the rest of that graph says about the slot."""

    def __init__(self, graph: AttributedGraph, nodes: Indices, slots: Slots) -> None:
        self._graph, self._ends = graph, (nodes[slots.tails], nodes[slots.heads])
        tails, heads = self._ends
        self.edges = graph.numbered[tails, heads] - 1
        self.present = self.edges >= 0
        # Of two opposite arcs, the first helps to predict the second.
        later = (slots.tails > slots.heads) & graph.directed
        self._opposite = np.where(later, graph.numbered[heads, tails] - 1, -1)
        links = ((graph.numbered + graph.numbered.T) > 0).astype(np.float32)
        near, far = (links.sum(axis=1)[end].astype(np.float64) for end in self._ends)
        seen = sparse.triu(links, format="csr")
        seen.data *= np.random.default_rng(0).random(seen.nnz) < _SEEN
        seen = seen + seen.T
        (two, three), degrees = _walks(seen, tails, heads), seen.sum(axis=1)
        three -= seen[tails, heads] * (degrees[tails] + degrees[heads] - 1)
        outgoing, incoming = (
            np.bincount(ends, minlength=graph.size) for ends in (graph.tails, graph.heads)
        )
        product = np.maximum(near * far, 1)
        self._features = [
            np.log1p(outgoing[tails]) + np.log1p(incoming[heads]),
            *(np.log1p(two), two / np.sqrt(product), two / np.minimum(near, far).clip(1)),
            *(np.log1p(three), three / product, later, self._opposite >= 0),
        ]

    def chances(self, weights: Floats) -> Floats:
        """The chance of an arc in each slot, by logistic regression."""
        table = _standardised(self._features)
        share = (weights @ self.present + 0.5) / (weights.sum() + 1)
        prior, slopes = math.log(share / (1 - share)), np.zeros(table.shape[1])

        def loss(slopes: Floats) -> float:
            logits = (prior + table @ slopes) * (1 - 2 * self.present)
            return float(weights @ np.logaddexp(0, logits) + _RIDGE / 2 * slopes @ slopes)

        for _ in range(_NEWTON_STEPS):
            chances, before = expit(prior + table @ slopes), loss(slopes)
            slope = table.T @ (weights * (self.present - chances)) - _RIDGE * slopes
            curvature = table.T * (weights * chances * (1 - chances)) @ table
            step = np.linalg.solve(curvature + _RIDGE * np.eye(len(slopes)), slope)
            while loss(slopes + step) > before + 0.01:
                step /= 2
            slopes += step
            if slope @ step < 0.01:
                break
        return np.asarray(expit(prior + table @ slopes).clip(1e-12, 1 - 1e-12))

    def surprises(self, values: Floats, rows: NDArray[np.bool_]) -> Floats:
        """The normal scores of what a regression leaves of some slots' values, one per edge."""
        graph, scores = self._graph, _normal_scores(values)
        table, own = graph.adjacency(scores[graph.edges]), scores[self.edges[rows]]
        tails, heads = (end[rows] for end in self._ends)
        features = [feature[rows] for feature in self._features]
        features.append(np.append(scores, 0.0)[self._opposite[rows]])
        for axis, ends, end in ((1, graph.tails, tails), (0, graph.heads, heads)):
            counts = np.bincount(ends, minlength=graph.size)[end]
            features.append((table.sum(axis=axis)[end] - own) / counts)
        if graph.size <= _DENSE_NODES:
            # Where weights follow hidden positions, nodes with like rows predict each other.
            table = table.toarray()
            twins = _twins(table)
            sides = (twins @ table)[tails, heads] + (twins @ table.T)[heads, tails]
            features += [sides, (twins @ (twins @ table).T)[heads, tails]]
        design = _standardised(features)
        normal = design.T @ design + _RIDGE * np.eye(design.shape[1])
        return _normal_scores((own - design @ np.linalg.solve(normal, design.T @ own)).round(9))


def _of_arcs(gains: Gains, own: _Context, other: _Context, slots: Slots) -> Floats:
    """For each slot, in nats: how far the target has arcs where the source has unexpected ones."""
    surprises, chances = own.present - own.chances(slots.weights), other.chances(slots.weights)
    if gains.costs.strengths is not None:
        surprises *= np.append(gains.costs.strengths[0], 1.0)[own.edges]
    tilted = _TILTS[:, None] * surprises
    cumulants = np.logaddexp(np.log1p(-chances), np.log(chances) + tilted)
    evidence = (tilted * other.present - cumulants) * slots.weights
    return np.asarray(evidence[evidence.sum(axis=1).argmax()])


def _of_weights(gains: Gains, own: _Context, other: _Context, slots: Slots) -> float:
    """The same in all, for the most telling attribute of the common edges."""
    both, best = own.present & other.present, 0.0
    columns = [pair for a in gains.edges for pair in zip(a.source.T, a.target.T, strict=True)]
    for left, right in columns[:_COLUMNS] if both.any() else []:
        scores = own.surprises(left, both), other.surprises(right, both)
        count = float(slots.weights[both].sum())
        best = max(
            best,
            _information(
                scores[0][:, None], scores[1][:, None], right[other.edges[both], None], count, 0.999
            ),
        )
    return best


def _of_degrees(gains: Gains, pairs: Indices) -> float:
    """The null model knows each node's degrees and mean weights. Few matchings keep those alike."""
    tables = []
    for side, graph in enumerate((gains.source, gains.target)):
        columns = []
        for ends in (graph.tails, graph.heads)[: int(2 * gains.per_arc)]:
            columns.append(degrees := np.bincount(ends, minlength=graph.size))
            # In a dense graph the mean weights show hidden positions, which unrelated ones share.
            for attribute in (
                gains.edges[:1] if 2 * len(gains.source.edges) < gains.source.size**2 else ()
            ):
                scores = _normal_scores((attribute.source, attribute.target)[side][graph.edges, 0])
                columns.append(np.bincount(ends, scores, graph.size) / degrees.clip(1))
        tables.append(np.column_stack([_normal_scores(own[pairs[:, side]]) for own in columns]))
    return _information(tables[0], tables[1], tables[1], len(pairs), 0.95)


def _information(first: Floats, second: Floats, values: Any, count: float, most: float) -> float:
    """What `count` rows of normal scores say of their partners, by canonical correlations.

    No correlation counts as over `most`, and no row tells more than the entropy of the `values`.
    """
    own, other = (orth(scores, 1e-6) for scores in (first, second))
    correlations = np.linalg.svd(own.T @ other, compute_uv=False).clip(max=most)
    limit = entropy(np.unique(values, axis=0, return_counts=True)[1])
    spare = max(count - 3 * first.shape[1], 0)
    return spare * float(min(-np.log1p(-(correlations**2)).sum() / 2, limit))


def _of_nodes(gains: Gains, pairs: Indices) -> float:
    """The same for the nodes' attributes, against dealing the target's out at random."""
    if not gains.nodes:
        return 0.0
    step, most = -(-len(pairs) // _SAMPLED_NODES), -gains.least_node_gain
    others = np.arange(0, gains.target.size, -(-gains.target.size // _SAMPLED_NODES))
    table = distances(gains.nodes, pairs[::step, :1], others).clip(max=most)
    costs = distances(gains.nodes, *pairs[::step].T).clip(max=most)
    if len(others) < gains.target.size:
        table = np.column_stack([table, costs])
    excess = table - costs[:, None]
    means = [np.exp((-tilt * excess).clip(-100, 100)).mean(axis=1) for tilt in _TILTS]
    return max(-len(pairs) * float(np.log(means).mean(axis=1).min()), 0.0)


def _walks(links: Any, tails: Indices, heads: Indices) -> tuple[Floats, Floats]:
    """How many walks of two steps, and of three, join the ends of each slot."""
    counts = np.zeros((2, len(tails)))
    if links.shape[0] <= _DENSE_NODES:
        dense = links.toarray()
        square = dense @ dense
        counts[:] = square[tails, heads], (square @ dense)[tails, heads]
    else:
        for top in range(0, len(tails), _BLOCK):
            near, far = (links[end[top : top + _BLOCK]] for end in (tails, heads))
            counts[:, top : top + _BLOCK] = [(s * far).sum(axis=1) for s in (near, near @ links)]
    return counts[0], counts[1]


def _twins(table: Floats) -> Any:
    """The sparse matrix that averages the few other rows most like each."""
    products, size = table @ table.T, len(table)
    # An empty diagonal would make close nodes look unlike.
    gaps = products.diagonal() - 2 * products - table**2 - table.T**2
    np.fill_diagonal(gaps, np.inf)
    count = min(_TWINS, size - 1)
    nearest = np.argpartition(gaps, count - 1, axis=1)[:, :count].ravel()
    cells = np.arange(size).repeat(count), nearest
    return sparse.csr_array((np.full(len(nearest), 1 / count), cells), table.shape)


def _standardised(features: list[Any]) -> Floats:
    table = np.column_stack(features).astype(np.float64)
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-6)
    return np.column_stack([np.ones(len(table)), table])


def _normal_scores(values: Floats | Indices) -> Floats:
    scores: Floats = ndtri(rankdata(values) / (len(values) + 1))
    return scores - float(scores.mean())

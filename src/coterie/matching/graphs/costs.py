"""Estimating from a matching what a missing edge and a differing attribute should cost.

Each cost is a log likelihood ratio, of matched nodes against random ones, in units of the ratio
for an edge that agrees. So they are high between clean copies, and low between noisy networks.
"""

import math
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.matching.graphs.attributes import distances
from coterie.matching.graphs.gains import Costs, Gains

_PEELED, _LEAST_CORE = 0.1, 0.3
"""A round drops up to this share of the pairs, until no more than this share of them is left."""

_FEWEST_EDGES, _DEVIATIONS = 10, 4.0
_LEAST_STRENGTH = 0.3


def fitted_costs(gains: Gains, pairs: Indices) -> Costs:
    """`pairs` may include outliers: only its part that agrees best is believed."""
    # Noisy weights would leave no core, so they are consulted only where nothing else tells.
    dense = 2 * len(gains.source.edges) > gains.source.size**2
    core = _core(replace(gains, edges=gains.edges if dense else [], costs=Costs()), pairs)
    own, other = gains.tables(core)
    left, right = gains.common_edges(core)
    if len(left) * gains.per_arc < _FEWEST_EDGES:
        return gains.costs
    arcs = (own.nnz + other.nnz) / 2
    kept, density = _share(len(left), arcs), _share(arcs, len(core) * (len(core) - 1))
    shuffled = np.random.default_rng(0).permutation(right)
    alike, by_chance = (
        _share((distances(gains.edges, left, edges) < 1).sum(), len(left))
        for edges in (right, shuffled)
    )
    presence = math.log(kept / density)
    agreeing = presence + math.log(alike / by_chance)
    if agreeing <= 0:
        return gains.costs
    # Noise gathers at some nodes, and so costs less than it would if edges were independent.
    overlap = len(left) / (2 * arcs - len(left))
    missing = math.log((1 - density) / (1 - kept)) / agreeing if density < 0.9 else 1.0
    differing = -(presence + math.log((1 - alike) / (1 - by_chance))) / agreeing
    return Costs(
        float(np.clip(missing, 0, 1)) * overlap**4,
        float(np.clip(differing, -0.9, 1)) if gains.edges else 1.0,
        _strengths(gains, pairs),
    )


def _share(part: float, whole: float) -> float:
    return (part + 0.5) / (whole + 1)


def _core(gains: Gains, pairs: Indices) -> Indices:
    """Peel off the pairs whose edges disagree more than they agree, worst first."""
    arcs, kept = gains.arcs(pairs), np.ones(len(pairs), bool)
    arcs = arcs + arcs.T
    sizes = abs(arcs)
    while kept.mean() > _LEAST_CORE:
        balance = np.where(kept, arcs @ kept / np.maximum(sizes @ kept, 1e-9), 1.0)
        worst = np.argsort(balance)[: math.ceil(_PEELED * kept.sum())]
        if balance[worst[0]] >= 0:
            break
        kept[worst[balance[worst] < 0]] = False
    return pairs[kept]


def _strengths(gains: Gains, pairs: Indices) -> tuple[Floats, Floats] | None:
    """How likely each edge is to have a counterpart, if its weight clearly tells; 1 on average."""
    if len(gains.edges) != 1 or gains.edges[0].source.shape[1] != 1:
        return None
    weights = gains.edges[0].source[:, 0], gains.edges[0].target[:, 0]
    edges = [table.data - 1 for table in gains.tables(pairs)]
    values = np.concatenate([side[own] for side, own in zip(weights, edges, strict=True)])
    kept = np.concatenate(list(map(np.isin, edges, gains.common_edges(pairs))))
    if kept.all() or not kept.any() or not np.ptp(values):
        return None
    if np.corrcoef(values, kept)[0, 1] ** 2 * len(kept) * gains.per_arc < _DEVIATIONS**2:
        return None
    line = np.polyfit(values, kept, 1)
    first, second = (np.polyval(line, side).clip(max=1) / kept.mean() for side in weights)
    return first.clip(_LEAST_STRENGTH), second.clip(_LEAST_STRENGTH)

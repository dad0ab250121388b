"""The p-value of a matching of two graphs.

In the null model the target's edges are drawn independently, each as likely as the degrees of its
ends suggest, and its attributes are dealt out at random. Chernoff's bound limits the chance that
one fixed matching gains as much, and that is multiplied by the number of matchings.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices
from coterie.matching.graphs.attributes import distances
from coterie.matching.graphs.gains import Gains

_SAMPLE, _SAMPLED_NODES = 200, 1000
_TILTS = np.geomspace(0.05, 200, 25)
_LEAST = 1e-300


def p_value(gains: Gains, pairs: Indices) -> float:
    count, sizes = len(pairs), (gains.source.size, gains.target.size)
    if not count:
        return 1.0
    arcs = gains.source.numbered[pairs[:, 0]][:, pairs[:, 0]].tocoo()
    on_arcs, elsewhere = _edge_chances(gains, pairs[:, 1], arcs.row, arcs.col)
    edges, gaps = gains.per_arc * arcs.nnz, gains.per_arc * (count * (count - 1) - arcs.nnz)
    absent = -gains.mismatch * _TILTS
    cumulant = gaps * _mixed(elsewhere, absent, np.zeros(len(_TILTS)))
    if arcs.nnz and len(gains.target.edges):
        table = gains.of_edges(_subsample(arcs.data - 1)[:, None], _subsample(gains.target.edges))
        cumulant += edges * _mixed(on_arcs, _cumulant(table), absent)
    value = gains.of_matching(pairs) - gains.of_nodes(*pairs.T).sum()
    if gains.nodes:
        others = _subsample(np.arange(sizes[1]), _SAMPLED_NODES)
        table = -distances(gains.nodes, _subsample(pairs[:, 0])[:, None], others)
        cumulant += count * _cumulant(table.clip(min=gains.least_node_gain))
        value -= distances(gains.nodes, *pairs.T).clip(max=-gains.least_node_gain).sum()
    matchings = math.log(min(sizes)) - math.lgamma(count + 1)
    matchings += sum(math.lgamma(size + 1) - math.lgamma(size - count + 1) for size in sizes)
    return math.exp(min(0.0, matchings + float((cumulant - _TILTS * value).min())))


def _edge_chances(
    gains: Gains, nodes: Indices, tails: Indices, heads: Indices
) -> tuple[float, float]:
    """The mean chance of a target arc where the source has one, and where it has none."""
    degrees, count = gains.target.degrees.astype(np.float64), len(nodes)
    scale = len(gains.target.edges) / max(degrees.sum() ** 2 - (degrees**2).sum(), 1.0)
    own = degrees[nodes]
    on_arcs = np.minimum(scale * own[tails] * own[heads], 1.0).sum()
    some = _subsample(own, _SAMPLED_NODES)
    table = np.minimum(scale * np.outer(some, some), 1.0)
    mean = (table.sum() - table.trace()) / max(len(some) * (len(some) - 1), 1)
    slots = count * (count - 1)
    return on_arcs / max(len(tails), 1), (mean * slots - on_arcs) / max(slots - len(tails), 1)


def _cumulant(table: Floats) -> Floats:
    """The logarithm of the mean of exp(tilt * gain), for each tilt."""
    top = float(table.max())
    means = [np.exp(np.maximum(tilt * (table - top), -100)).mean() for tilt in _TILTS]
    return np.log(means) + top * _TILTS


def _mixed(chance: float, then: Floats, otherwise: Floats) -> Floats:
    """The cumulant of a mixture. It is concave in `chance`, so a mean chance gives a bound."""
    chance = min(max(chance, _LEAST), 1.0)
    return np.logaddexp(math.log(chance) + then, math.log(max(1 - chance, _LEAST)) + otherwise)


def _subsample(values: NDArray[Any], most: int = _SAMPLE) -> NDArray[Any]:
    return values[:: -(-len(values) // most)]

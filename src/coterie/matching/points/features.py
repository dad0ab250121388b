"""What the points' own features, such as their colours, say about a pair."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from coterie._base.arrays import Floats, Indices

_CORRELATIONS = (0.0, 0.5, 0.8, 0.95)
"""How alike partners are is unknown, so the likelihood is a mean over these."""

_LEAST_VARIANCE, _MOST_COMPONENTS = 0.05, 16


@dataclass(frozen=True, eq=False)
class Features:
    """A row per point, in uncorrelated components of variance 1."""

    source: Floats
    target: Floats

    @classmethod
    def of(cls, source: Floats, target: Floats) -> Features:
        """Each set's columns are ranked on their own, since gain and exposure differ."""
        scores = [np.column_stack(list(map(_normal_scores, side.T))) for side in (source, target)]
        both = np.vstack(scores)
        variances, axes = np.linalg.eigh(both.T @ both / len(both))
        kept = np.flatnonzero(variances > _LEAST_VARIANCE)[-_MOST_COMPONENTS:]
        return cls(*(side @ axes[:, kept] / np.sqrt(variances[kept]) for side in scores))

    def among(self, rows: Indices, columns: Indices) -> Features:
        return Features(self.source[rows], self.target[columns])

    def evidence(self, pairs: Indices) -> Floats:
        """The log likelihood ratio of each pair's features, as partners against strangers."""
        own, other = self.source[pairs[:, 0]], self.target[pairs[:, 1]]
        squares, products = (own**2 + other**2).sum(axis=1), (own * other).sum(axis=1)
        logs = [
            (r * products - r**2 * squares / 2) / (1 - r**2)
            - own.shape[1] / 2 * math.log1p(-(r**2))
            for r in _CORRELATIONS
        ]
        return np.asarray(np.logaddexp.reduce(logs) - math.log(len(logs)))


def _normal_scores(values: Floats) -> Floats:
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
    scores: Floats = ndtri(ranks / (2 * len(values)))
    return scores - float(scores.mean())

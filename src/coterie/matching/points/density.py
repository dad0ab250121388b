"""How densely the target's points lie, and in how many dimensions."""

import math

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.special import digamma

from coterie._base.arrays import Floats, Indices
from coterie.matching.points import motions
from coterie.matching.points.sets import PointSets

_NEIGHBOURS = (3, 10)
"""The density is estimated at a fine and a coarse scale, and the higher one is used."""

_THRESHOLDS = (1.3, 2.55)
"""Above these, an estimated dimension counts as 2 and as 3. Rounding down is conservative."""

_FLAT = (0.15, 0.4)
"""Along a curve and on a surface, a neighbourhood's next axis is at most this share of the last."""


class Density:
    """The null model's density of partners. A target point counts as often as it is a candidate."""

    def __init__(self, sets: PointSets) -> None:
        listed, count = sets.candidates.listed, len(sets.target)
        shares = np.ones(count) if listed is None else np.bincount(listed[:, 1], minlength=count)
        self._target, self._shares = sets.target, shares[shares > 0] / shares.sum()
        self._tree = sets.target_tree if shares.all() else KDTree(sets.target[shares > 0])
        self.dimension = _filled_dimensions(self._tree.data)
        spatial = self.dimension == 2 < sets.dimension
        self.on_surface = spatial and _on_smooth_surface(self._tree.data)
        # Whole pixels coincide exactly far more often than real numbers do.
        gaps = np.diff(np.sort(sets.target, axis=0), axis=0)
        self.finest = float(np.clip(0.35 * gaps[gaps > 1e-6].min(initial=np.inf), 0.01, 0.5))

    def logs(self, targets: Indices, dimension: int) -> Floats:
        """The logarithm of the chance per unit of volume, at some target points."""
        estimates: list[Floats] = []
        for wanted in _NEIGHBOURS:
            count = max(min(wanted, self._tree.n - 1), 1)
            distances, nearest = self._tree.query(self._target[targets], count + 1)
            share = self._shares.take(nearest, mode="clip").mean(axis=1)
            reach = np.maximum(np.nan_to_num(distances[:, -1], posinf=1.0), self.finest)
            volume = log_ball(dimension) + dimension * np.log(reach)
            estimates.append(np.log(share) + digamma(count) - volume)
        return max(estimates, key=lambda logs: float(logs.sum()))


def log_ball(dimension: int) -> float:
    """The logarithm of the volume of the unit ball."""
    return dimension / 2 * math.log(math.pi) - math.lgamma(dimension / 2 + 1)


def _filled_dimensions(points: Floats) -> int:
    """1 for points along curves, 2 for points on surfaces: there coincidences are more common."""
    points = np.unique(points, axis=0)
    most = max(motions.span(points), 1)
    if len(points) < 16:
        return most
    # Evenly spaced samples defeat the count below, but their neighbourhoods are flat.
    sample = points[:: len(points) // 400 + 1]
    around = points[KDTree(points).query(sample, 4 * points.shape[1] - 3)[1]]
    spreads = np.linalg.svd(around - around.mean(axis=1, keepdims=True), compute_uv=False)
    flat = (
        np.median(spreads[:, 1:] / spreads[:, :-1].clip(1e-12), axis=0)
        < _FLAT[: points.shape[1] - 1]
    )
    most = min(most, 1 + int(flat.argmax())) if flat.any() else most
    # Within a radius r, the number of neighbours grows as r to the power of the dimension.
    if len(points) <= 400:
        lengths = np.sort(pdist(points))[: 3 * len(points)]
        logs = np.log(lengths[-1] / lengths[:-1])
    else:
        lengths = KDTree(points).query(points[:: len(points) // 400], range(2, 10))[0]
        logs = np.log(lengths[:, -1:] / lengths[:, :-1])
    return min(1 + int(np.searchsorted(_THRESHOLDS, 1 / max(logs.mean(), 0.1))), most)


def _on_smooth_surface(points: Floats) -> bool:
    """Whether a quadric fits most neighbourhoods."""
    if len(points) < 16:
        return False
    around = points[KDTree(points).query(points[:: len(points) // 100 + 1], 11)[1]]
    axes, spreads, _ = np.linalg.svd(
        around - around.mean(axis=1, keepdims=True), full_matrices=False
    )
    u, v, heights = np.moveaxis(axes, 2, 0)
    basis = np.linalg.qr(np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=2))[0]
    left = np.linalg.norm(heights - (basis @ (basis.mT @ heights[..., None]))[..., 0], axis=1)
    return bool(np.median(left * spreads[:, 2] / spreads[:, 1].clip(1e-12)) < _FLAT[0])

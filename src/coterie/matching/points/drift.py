"""Starts for a deformable match, from moving one set onto the other as a whole.

Votes need a few pairs that keep their distances well. Where the noise is near the spacing there are
none, and along an outline every shift has them. The shapes of the sets still tell. So each point
is softly matched to all, as in Chui and Rangarajan's robust point matching, while the blur shrinks
and the warp loosens. Many poses are annealed at once.
"""

import numpy as np
from scipy.spatial import KDTree

from coterie._base.arrays import Floats, Indices
from coterie.matching.assignments import assign
from coterie.matching.points.field import matern
from coterie.matching.points.sets import PointSets, radius
from coterie.matching.points.warp import spread_out

_MOST_POINTS, _MODES = 300, 24
_TURNS, _KEPT = 8, 2
_FIRST_BLUR, _LAST_BLUR, _STEPS = 0.3, 0.45, 40
"""The blur falls from so many radii to so many spacings."""

_SHEAR, _BEND, _STIFFNESS = 0.15, 0.1, 8.0
_CHAINS = np.geomspace(2, 32, 8)
"""The stiffness of each chain that samples warps."""

_LEAST_SHARE = 0.03
_ALONE = 0.005
"""A point without a partner weighs this much against one with a perfect partner."""


class Drift:
    """Both sets are centred and scaled to a radius of 1. Large ones are thinned."""

    def __init__(self, sets: PointSets, random: np.random.Generator) -> None:
        self._sets, self._random = sets, random
        self._rows = [spread_out(points, _MOST_POINTS) for points in (sets.source, sets.target)]
        source, target = sets.source[self._rows[0]], sets.target[self._rows[1]]
        self._centre, self._unit = target.mean(axis=0), radius(target) or 1.0
        self._source = (source - source.mean(axis=0)) / (radius(source) or 1.0)
        self._target = (target - self._centre) / self._unit
        values, vectors = np.linalg.eigh(matern(self._source, self._source))
        field = (vectors * np.sqrt(values.clip(0)))[:, -_MODES:]
        self._basis = np.column_stack([np.ones(len(source)), _SHEAR * self._source, _BEND * field])
        gaps = KDTree(self._target).query(self._target, 2)[0][:, 1]
        self._blur = float(np.clip(_LAST_BLUR * np.median(gaps), 1e-3, _FIRST_BLUR))
        cells = np.indices((len(source), len(target))).reshape(2, -1)
        pairs = np.column_stack([rows[own] for rows, own in zip(self._rows, cells, strict=True)])
        allowed = sets.candidates.allows(pairs) & sets.candidates.spares_pins(pairs)
        prior = np.zeros(len(pairs), np.float32)
        prior[allowed] = np.exp(sets.candidates.evidence(pairs[allowed]).clip(max=5))
        self._pairs, self._prior = pairs, prior.reshape(len(source), len(target))

    def from_every_side(self) -> list[Indices]:
        """The best few matchings, from poses that lay the sets' longest axes together."""
        own, other = (np.linalg.eigh(p.T @ p)[1] for p in (self._source, self._target))
        own[:, 0] *= np.linalg.det(own) * np.linalg.det(other)
        size = self._sets.dimension
        turns: list[Floats] = []
        for angle in 2 * np.pi * np.arange(_TURNS) / _TURNS:
            turn = np.eye(size)
            turn[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
            turns += [turn, turn * [1, -1, -1]] if size == 3 else [turn]
        places = self._source @ own @ np.array(turns) @ other.T
        for step, blur in enumerate(np.geomspace(_FIRST_BLUR, self._blur, _STEPS)):
            shares = self._shares(places, blur)
            if step in (_STEPS // 2, _STEPS - 1):
                count = len(places) // 2 if step < _STEPS - 1 else _KEPT
                shares = shares[np.argsort(-shares.sum(axis=(1, 2)))[:count]]
            places = self._followed(shares, blur, np.array([_STIFFNESS]))
        return [pairs for table in shares if len(pairs := self._hardened(table))]

    def consensus(self, places: Floats) -> Indices:
        """The pairs that are likeliest over many warps near the one that gives these places.

        Under much noise that has more pairs right than any single warp has.
        """
        shape = len(_CHAINS), self._basis.shape[1], self._sets.dimension
        places = (places[self._rows[0]] - self._centre) / self._unit
        places = places + self._basis[:, 1:] @ self._random.normal(0, 0.3, shape)[:, 1:]
        total = np.zeros(self._prior.shape)
        for step in range(_STEPS):
            blur = self._blur * max(1.0, 1.8 - 2 * step / _STEPS)
            shares = self._shares(places, blur)
            places = self._followed(shares, blur, _CHAINS, self._random.normal(size=shape))
            if 2 * step >= _STEPS:
                total += shares.mean(axis=0) * (2 / _STEPS)
        return self._hardened(total)

    def _hardened(self, shares: Floats) -> Indices:
        return self._pairs[assign(self._pairs, shares.ravel() - _LEAST_SHARE)]

    def _followed(
        self, shares: Floats, blur: float, stiffness: Floats, draws: Floats | None = None
    ) -> Floats:
        """Each pose's likeliest warp given its shares; with normal `draws`, a sample of it."""
        basis = self._basis
        weights, pulls = shares.sum(axis=2)[..., None], shares @ self._target.astype(np.float32)
        rough = self._similar(weights + 1e-9, pulls)
        prior = blur**2 * stiffness[:, None, None] * np.eye(basis.shape[1])
        normal, forces = basis.T @ (weights * basis) + prior, basis.T @ (pulls - weights * rough)
        if draws is not None:
            forces += blur * np.linalg.cholesky(normal) @ draws
        return np.asarray(rough + basis @ np.linalg.solve(normal, forces))

    def _shares(self, places: Floats, blur: float) -> Floats:
        """[pose, source point, target point]: no point gives out more than 1 in all."""
        own, other = (
            np.float32(0.5**0.5 / blur) * p.astype(np.float32) for p in (places, self._target)
        )
        shares = own @ (2 * other.T)
        shares -= (own**2).sum(axis=2)[..., None]
        shares -= (other**2).sum(axis=1)
        shares = np.exp(shares.clip(-30, 0, out=shares), out=shares)
        shares *= self._prior
        columns = np.ones((len(places), len(other), 1), np.float32)
        for _ in range(4):
            rows = 1 / (shares @ columns + _ALONE**0.5)
            columns = 1 / (shares.mT @ rows + _ALONE**0.5)
        shares *= rows
        shares *= columns.mT
        return np.asarray(shares)

    def _similar(self, weights: Floats, pulls: Floats) -> Floats:
        """The source under the similarity that best follows each pose's soft partners."""
        total = weights.sum(axis=1, keepdims=True)
        offsets = self._source - weights.mT @ self._source / total
        left, values, right = np.linalg.svd(offsets.mT @ pulls)
        signs = np.sign(np.linalg.det(left @ right))
        left[..., -1] *= signs[:, None]
        values[:, -1] *= signs
        scales = values.sum(axis=1) / np.maximum((weights * offsets**2).sum(axis=(1, 2)), 1e-12)
        turned = offsets @ (left @ right * scales[:, None, None])
        return np.asarray(turned + pulls.sum(axis=1, keepdims=True) / total)

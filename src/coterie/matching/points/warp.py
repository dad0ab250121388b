"""A smooth motion, as a Gaussian process that says how sure it is of each point's place.

The motion is a similarity, plus a linear map, plus a Matern 5/2 field, plus each point's own
jitter. The sizes of the last two are estimated from the pairs, separately along the principal axes
of what the linear part leaves: parallax and shear move points much more in one direction.

A search for an affine motion leaves the field out. One for a homography has quadratic terms in its
place, which is how perspective begins.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.matching.points import motions
from coterie.matching.points.field import Field, matern
from coterie.matching.points.sets import PointSets, radius, squares

_CENTRES = 160

_SHEAR, _BEND, _JITTER = 0.25, 0.1, 0.5
"""The expected sizes: of the linear map and the field in radii, of the jitter in tolerances."""

_JITTERS = np.geomspace(0.15, 4.0, 14)
_RATIOS = np.geomspace(0.1, 3000.0, 24)
"""The sizes that are tried: of the jitter, and of the field in jitters."""

_LEAST_STIFFNESS = 1e-8
"""Keeps the linear part solvable in float64 when the pairs do not span the space."""

_POSE_COST = 2.0
"""The logarithm of how many values of an angle or a scale differ by more than the linear map."""


class Warp(NamedTuple):
    places: Floats
    """Where each source point goes."""
    forecasts: Floats
    """The same, but leaving out each point's own pair."""
    axes: Floats
    """Directions, as columns, along which the errors of a forecast are independent."""
    variances: Floats
    """The variance of each forecast, along each axis."""
    log_likelihood: float
    """The density of the paired target points, given one of them."""
    field: Field | None
    """The motion of any point, if it is deformable."""


class WarpFitter:
    """Fits warps between two sets, reusing the basis of the field."""

    def __init__(self, sets: PointSets) -> None:
        self._sets = sets
        self._radius = radius(sets.source) or 1.0
        points = sets.source / self._radius
        self._centres, self._basis = points[:0], np.zeros((0, 0))
        if sets.motion in motions.PROJECTIVE:
            terms = itertools.combinations_with_replacement(points.T, 2)
            self._field = np.column_stack([first * second / 2 for first, second in terms])
            self._field *= sets.motion == "homography"
        else:
            self._centres = points[spread_out(points, _CENTRES)]
            values, vectors = np.linalg.eigh(matern(self._centres, self._centres))
            kept = values > 1e-9 * values[-1]
            self._basis = vectors[:, kept] / np.sqrt(values[kept])
            self._field = matern(points, self._centres) @ self._basis
        self._linear = np.column_stack([np.ones(len(points)), points])

    def fit(self, pairs: Indices) -> Warp:
        sets, points, size = self._sets, pairs[:, 0], self._sets.dimension
        matrix, shift = motions.fit(*sets.ends(pairs), "similarity")
        rough = sets.source @ matrix.T + shift
        extent = max(self._radius * float(np.linalg.norm(matrix[0])), 1.0)
        moves = sets.target[pairs[:, 1]] - rough[points]

        # The linear part is solved for and taken out of both the moves and the field.
        linear = self._linear[points]
        stiffness = max((_JITTER / (_SHEAR * extent)) ** 2, _LEAST_STIFFNESS)
        normal = linear.T @ linear + np.diag([0.0] + [stiffness] * size)
        inverse = np.linalg.inv(normal)
        solver, paired = inverse @ linear.T, self._field[points]
        slopes, field_slopes = solver @ moves, solver @ paired
        left, field = moves - linear @ slopes, self._field - self._linear @ field_slopes
        scatters, axes = np.linalg.eigh(moves.T @ left)
        strengths, modes = _modes(field[points], math.sqrt(stiffness) * field_slopes[1:])
        shapes, loads = field @ modes, modes.T @ (paired.T @ left) @ axes

        jitters, ratios, log_likelihood = _sizes(strengths, loads, scatters, len(pairs), extent)
        shrink = 1 / (strengths[:, None] + ratios**-2.0)
        places = rough + self._linear @ slopes + shapes @ (shrink * loads) @ axes.T
        unseen = np.maximum(squares(field) - squares(shapes), 0)[:, None] * ratios**2
        leverages = shapes**2 @ shrink + unseen
        leverages += np.einsum("ij,ij->i", self._linear @ inverse, self._linear)[:, None]

        # Leaving a pair out divides its residual by one minus its leverage.
        forecasts, variances = places.copy(), 1 + leverages
        variances[points] = 1 / np.maximum(1 - leverages[points], 1e-9)
        misses = (sets.target[pairs[:, 1]] - places[points]) @ axes
        forecasts[points] = sets.target[pairs[:, 1]] - (misses * variances[points]) @ axes.T
        log_likelihood -= size / 2 * (np.linalg.slogdet(normal)[1] - size * math.log(stiffness))
        log_likelihood -= _POSE_COST * (1 + size * (size - 1))
        motion = None
        if len(self._centres):
            weights = modes @ (shrink * loads) @ axes.T
            affine = slopes - field_slopes @ weights + np.vstack([shift, self._radius * matrix.T])
            inward = motions.homogeneous(np.eye(size) / self._radius, np.zeros(size))
            motion = Field(inward, affine, self._centres, self._basis @ weights)
        return Warp(places, forecasts, axes, variances * jitters**2, log_likelihood, motion)


def _modes(*blocks: Floats) -> tuple[Floats, Floats]:
    """The squared singular values and the right singular vectors of some stacked rows."""
    rows = np.vstack(blocks)
    if len(rows) < rows.shape[1] / 2:
        _, values, vectors = np.linalg.svd(rows, full_matrices=False)
        return values**2, vectors.T
    values, vectors = np.linalg.eigh(rows.T @ rows)
    return np.maximum(values, 0), vectors


def _sizes(
    strengths: Floats, loads: Floats, scatters: Floats, count: int, extent: float
) -> tuple[Floats, Floats, float]:
    """The likeliest jitter and ratio for each axis, and the likelihood averaged over all."""
    unexplained = scatters - 1 / (strengths + _RATIOS[:, None] ** -2.0) @ loads**2
    flexibility = np.log1p(strengths * _RATIOS[:, None] ** 2).sum(axis=1)
    jitters = _JITTERS[:, None]
    prior = (
        -(np.log(jitters / _JITTER) ** 2 + np.log(jitters * _RATIOS / (_BEND * extent)) ** 2) / 2
    )
    prior -= np.logaddexp.reduce(prior, axis=None)
    spread = (count - 1) * np.log(2 * np.pi * jitters**2) + flexibility
    logs = prior - (spread + np.maximum(unexplained, 0).T[:, None] / jitters**2) / 2
    logs = logs.reshape(len(scatters), -1)
    rows, columns = np.divmod(logs.argmax(axis=1), len(_RATIOS))
    peaks = logs.max(axis=1)
    total = peaks + np.log(np.exp(logs - peaks[:, None]).sum(axis=1))
    return _JITTERS[rows], _RATIOS[columns], float(total.sum())


def spread_out(points: Floats, count: int) -> Indices:
    """The rows of up to `count` points, each the furthest from those before it."""
    if len(points) <= count:
        return np.arange(len(points))
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, squares(points - points[chosen[-1]]))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)

"""Poses from the pairs of points that look alike: found by the solver, and refined on surfaces."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from coterie._base.arrays import Floats, Indices
from coterie.matching.assignments import assignment_problem
from coterie.matching.points import motions
from coterie.matching.points.sets import squares
from coterie.matching.scans.surface import Surface
from coterie.problem.weights import PairObjective
from coterie.search.solver import solve_step

_SLACK, _ANGLE_SLACK, _WORST = 1.5, 0.35, 3.0
_MOVES = 1500
_STEPS, _SETTLED = 12, 0.01


def poses(source: Surface, target: Surface, pairs: Indices, seed: int) -> Iterator[list[Floats]]:
    """The motion of the most consistent pairs; then that of the others, and so on.

    Two pairs earn most if they agree on their distance, and on the angle between their normals.
    That does not tell left from right, so each step lists the motion, its mirrored form, or both.
    """
    start, end = source.points[pairs[:, 0]], target.points[pairs[:, 1]]
    normals = source.normals[pairs[:, 0]], target.normals[pairs[:, 1]]
    lengths = cdist(start, start)
    errors = ((lengths - cdist(end, end)) / _SLACK) ** 2
    errors += (
        (abs(normals[0] @ normals[0].T) - abs(normals[1] @ normals[1].T)) / _ANGLE_SLACK
    ) ** 2
    # Neighbours look alike and agree with each other, whether or not they are right.
    weights = (1 - np.minimum(errors, _WORST)) * np.minimum(lengths / (4 * _SLACK), 1)
    left = np.arange(len(pairs))
    while len(left) >= 3:
        problem = assignment_problem(PairObjective.from_matrix(weights[left][:, left]), pairs[left])
        chosen = left[solve_step(problem, iterations=_MOVES, seed=seed, threads=1).selected]
        if len(chosen) < 3:
            return
        fits = [
            motions.transform(start[chosen] * signs[:3], end[chosen], "rigid") * signs
            for signs in (np.ones(4), np.array([-1.0, 1, 1, 1]))
        ]
        misses = [squares(motions.moved(fit, start[chosen]) - end[chosen]).mean() for fit in fits]
        yield [fit for fit, miss in zip(fits, misses, strict=True) if miss <= 2 * min(misses) + 1]
        pose = fits[int(np.argmin(misses))]
        explained = squares(motions.moved(pose, start[left]) - end[left]) < (3 * _SLACK) ** 2
        left = left[~explained & ~np.isin(left, chosen)]


def refined(points: Floats, target: Surface, pose: Floats, reach: float) -> Floats:
    """Iterative closest points, by distances to tangent planes under a robust weight."""
    for _ in range(_STEPS):
        places = motions.moved(pose, points)
        distances, nearest = target.tree.query(places, distance_upper_bound=reach)
        places, nearest = places[distances < reach], nearest[distances < reach]
        if len(places) < 6:
            break
        normals, centre = target.normals[nearest], places.mean(axis=0)
        gaps = ((target.points[nearest] - places) * normals).sum(axis=1)
        weights = 1 / (1 + (gaps / (3 * np.median(np.abs(gaps)) + 1e-9)) ** 2)
        slopes = np.hstack([np.cross(places - centre, normals), normals])
        normal = slopes.T * weights @ slopes
        # A plane or a tube leaves some directions free, and there the pose stays.
        step = np.linalg.solve(normal + 1e-3 * np.eye(6), slopes.T @ (weights * gaps))
        turn = Rotation.from_rotvec(step[:3]).as_matrix()
        pose = motions.homogeneous(turn, centre - turn @ centre + step[3:]) @ pose
        if np.abs(slopes @ step).max() < _SETTLED * reach:
            break
    return pose

"""Least-squares motions between paired points."""

import numpy as np

from coterie._base.arrays import Floats

PROJECTIVE = ("affine", "homography")
"""The motions that have a matrix, but keep no angles."""

_THIN = 0.5
"""Points that all lie within this many tolerances of a line or a plane are taken to be on it."""

_SHAPES = ("at one place", "on one line (collinear)", "in one plane (coplanar)")
_GAUSS_NEWTON_STEPS, _DAMPING, _HORIZON = 6, 1e-9, 1e-3


def transform(source: Floats, target: Floats, motion: str) -> Floats:
    """The homogeneous matrix that brings `source` closest to `target`, without mirroring."""
    size, (matrix, shift) = source.shape[1], fit(source, target, motion)
    found = homogeneous(matrix, shift)
    if motion not in PROJECTIVE or len(source) <= size:
        return found
    # What the similarity leaves is fitted in units in which all terms are of one size.
    centre, unit = target.mean(axis=0), float(target.std(axis=0).max()) or 1.0
    start, end = (moved(found, source) - centre) / unit, (target - centre) / unit
    rest = _projective(start, end, perspective=motion == "homography" and len(source) > size + 1)
    scaling = homogeneous(unit * np.eye(size), centre)
    return scaling @ rest @ homogeneous(np.eye(size) / unit, -centre / unit) @ found


def _projective(start: Floats, end: Floats, *, perspective: bool) -> Floats:
    """Gauss-Newton from the identity. It stops short of a mirror image, and of the horizon."""
    size, points = start.shape[1], np.column_stack([start, np.ones(len(start))])
    found = np.eye(size + 1)
    for step in range(_GAUSS_NEWTON_STEPS if perspective else 1):
        places, scaled = moved(found, start), points / (points @ found[-1])[:, None]
        slopes = np.einsum("ab,nc->nabc", np.eye(size), scaled).reshape(start.size, -1)
        if step:
            tilts = -places[:, :, None] * scaled[:, None, :size]
            slopes = np.hstack([slopes, tilts.reshape(start.size, -1)])
        normal = slopes.T @ slopes + _DAMPING * np.eye(slopes.shape[1])
        change = np.linalg.solve(normal, slopes.T @ (end - places).ravel())
        better = found + np.pad(change, (0, found.size - len(change))).reshape(found.shape)
        if np.linalg.det(better) < _HORIZON or (points @ better[-1]).min() < _HORIZON:
            break
        found = better
    return found


def homogeneous(matrix: Floats, shift: Floats) -> Floats:
    found = np.eye(len(matrix) + 1)
    found[:-1, :-1], found[:-1, -1] = matrix, shift
    return found


def moved(matrix: Floats, points: Floats) -> Floats:
    """Points under a homogeneous matrix. Those beyond a homography's horizon land far away."""
    places = points @ matrix[:-1, :-1].T + matrix[:-1, -1]
    if matrix[-1, :-1].any():
        places /= np.maximum(points @ matrix[-1, :-1] + matrix[-1, -1], 1e-12)[:, None]
    return places


def freedom(motion: str, size: int) -> int:
    """The number of a motion's parameters, besides its shift."""
    turns = size * (size - 1) // 2
    counts = {"translation": 0, "rigid": turns, "similarity": turns + 1, "affine": size**2}
    return counts.get(motion, size**2 + size)


def fit(source: Floats, target: Floats, motion: str) -> tuple[Floats, Floats]:
    """The matrix and the shift that bring `source` closest to `target`, without mirroring.

    This is Umeyama's solution (IEEE TPAMI 13(4), 1991). Any freer motion gets a similarity.
    """
    source_centre, target_centre = source.mean(axis=0), target.mean(axis=0)
    matrix, offsets = np.eye(source.shape[1]), source - source_centre
    if motion != "translation" and (spread := np.vdot(offsets, offsets)) > 0:
        left, values, right = np.linalg.svd((target - target_centre).T @ offsets)
        if np.linalg.det(left @ right) < 0:
            left[:, -1] *= -1
            values[-1] *= -1
        matrix = left @ right * (1.0 if motion == "rigid" else values.sum() / spread)
    return matrix, target_centre - matrix @ source_centre


def span(points: Floats) -> int:
    """The number of directions in which some points, in tolerances, spread."""
    offsets = points - points.mean(axis=0)
    axes = np.linalg.eigh(offsets.T @ offsets)[1]
    return int((np.abs(offsets @ axes).max(axis=0) > _THIN).sum())


def undetermined(places: Floats, motion: str, *, mirror: bool) -> str | None:
    """Why pairs at these places leave the motion open, or None if they fix it."""
    if not len(places):
        return "no transform is determined, because no points match"
    size = places.shape[1]
    needed = 0 if motion == "translation" else size - (not mirror and motion not in PROJECTIVE)
    if (found := span(places)) >= needed:
        if motion == "homography" and len(places) < size + 2:
            return f"no transform is determined, because a homography needs {size + 2} pairs"
        return None
    cause = (
        f"the matched points lie {_SHAPES[found]} to within the tolerance"
        if len(places) > 1
        else "only one pair matches"
    )
    free = "the mirroring" if found == places.shape[1] - 1 else "the rotation"
    free = "the stretch" if motion in PROJECTIVE else free
    return f"no transform is determined, because {cause}, which leaves {free} open"

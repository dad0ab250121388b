"""Least-squares motions between paired points."""

import numpy as np

from coterie._base.arrays import Floats

_THIN = 0.5
"""Points that all lie within this many tolerances of a line or a plane are taken to be on it."""

_SHAPES = ("at one place", "on one line (collinear)", "in one plane (coplanar)")


def fit(source: Floats, target: Floats, motion: str) -> tuple[Floats, Floats]:
    """The matrix and the shift that bring `source` closest to `target`, without mirroring.

    This is Umeyama's solution (IEEE TPAMI 13(4), 1991). A deformable motion gets a similarity.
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
    needed = 0 if motion == "translation" else places.shape[1] - (not mirror)
    if (found := span(places)) >= needed:
        return None
    cause = (
        f"the matched points lie {_SHAPES[found]} to within the tolerance"
        if len(places) > 1
        else "only one pair matches"
    )
    free = "the mirroring" if found == places.shape[1] - 1 else "the rotation"
    return f"no transform is determined, because {cause}, which leaves {free} open"

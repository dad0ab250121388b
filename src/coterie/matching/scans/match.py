"""The `match_scans` function."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from coterie._base import limits
from coterie._base.arguments import finite_number, real_array, whole_number
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected, warn
from coterie.matching.descriptors import nearest_descriptors
from coterie.matching.points import motions
from coterie.matching.points.arguments import MAX_SCAN_POINTS, by_titles
from coterie.matching.points.sets import squares
from coterie.matching.points.significance import CERTAIN, log_poisson_tail
from coterie.matching.results import Matching
from coterie.matching.scans.poses import poses, refined
from coterie.matching.scans.surface import Surface, cells, descriptors, normals, thinned, voxel_size

MAX_THINNED = 50_000

_FEWEST = 30
_CANDIDATES, _POSES = 900, 6
_ROUGH_POINTS, _FINE_POINTS = 1000, 4000
_PATCH, _HIT = 3.0, 2.0
"""In voxels: the side of a patch that counts once, and how near its partner must lie."""

_CORNERS, _BOXY, _PARALLEL = 22, 0.15, 0.99
"""Any two rooms have about so many patches of corners and edges alike, which are not counted.

A scan is wholly of that kind if this share of its normals' pairs are parallel, to this cosine.
"""

_FINE = 1 / 3
_OVERWHELMING, _MIRRORED = 100.0, 2.0
"""So much evidence ends the search. A mirror image with so many times as much explains a pose."""


def match_scans(
    source: ArrayLike, target: ArrayLike, *, voxel: float | None = None, seed: int = 0
) -> Matching:
    """Find the rigid motion that lays one raw scan on another, from any starting pose.

    Both are thinned and described by their local shape. The solver picks the consistent pairs
    among those that look alike, and the pose is refined on the surfaces. Check `significant`.

    Parameters
    ----------
    source, target
        Points on surfaces, (n, 3), in one unit. Rows with NaN or infinity are passed over.
    voxel
        The side of the cubes by which both are thinned. By default the larger scan keeps about
        4,000 points.
    seed
        The same seed gives the same answer.

    Returns
    -------
    Matching
        `tolerance` is the voxel. `pairs` join given target points to near source points,
        within it. `overlap` is the share of the source's surface that is as near the target's.

    Raises
    ------
    InputError
        For a malformed argument, or too few points to form a surface.
    """
    seed = whole_number(seed, "seed")
    scans = [_scan(source, "source", source), _scan(target, "target", source)]
    rows = [np.flatnonzero(np.isfinite(scan).all(axis=1)) for scan in scans]
    clouds = [scan[own] for scan, own in zip(scans, rows, strict=True)]
    centres = [np.median(cloud[:: len(cloud) // 1000 + 1], axis=0) for cloud in clouds]
    clouds = [cloud - centre for cloud, centre in zip(clouds, centres, strict=True)]
    if voxel is None:
        voxel = max(map(voxel_size, clouds)) or 1.0
    voxel = finite_number(voxel, "voxel", positive=True)
    first, second = (cloud / voxel for cloud in clouds)
    own, other = _surface(first, "source", voxel), _surface(second, "target", voxel)

    (evidence, _, pose), mirrored = _best_poses(own, other, seed)
    with collected() as warnings:
        if mirrored.evidence > max(_MIRRORED * evidence, -CERTAIN):
            evidence = 0.0
            warn("A mirror image fits far better than any pose. Negate one axis of one scan.")
    fine = thinned(second, _FINE)
    tree = KDTree(fine)
    pose = refined(
        first[:: len(first) // _FINE_POINTS + 1],
        Surface(fine, tree, normals(tree, fine)),
        pose,
        1.0,
    )
    pairs, residuals = _nearest_pairs(motions.moved(pose, first), second)
    gaps = tree.query(motions.moved(pose, own.points), distance_upper_bound=1.0)[0]
    labels = np.full(len(scans[0]), -1)
    labels[rows[0][pairs[:, 0]]] = rows[1][pairs[:, 1]]
    turn = pose[:3, :3]
    return Matching(
        labels=labels,
        transform=motions.homogeneous(turn, centres[1] + voxel * pose[:3, 3] - turn @ centres[0]),
        residuals=voxel * residuals,
        p_value=math.exp(-evidence),
        motion="rigid",
        tolerance=voxel,
        overlap=float(np.mean(gaps < 1)),
        warnings=tuple(warnings),
    )


def _scan(values: Any, place: str, first: Any) -> Floats:
    array = real_array(values, place)
    if array.ndim != 2 or array.shape[1] != 3:
        raise InputError(
            Argument(place), f": expected a scan of shape (n, 3), found shape {array.shape}"
        )
    limits.check(len(array), MAX_SCAN_POINTS, "points", Argument(place))
    if (count := int(np.isfinite(array).all(axis=1).sum())) < _FEWEST:
        raise InputError(
            Argument(place), f": expected a scan of at least {_FEWEST} points, found {count}"
        )
    own, wanted = (list(map(str, getattr(side, "columns", ()))) for side in (values, first))
    return by_titles(array.astype(np.float64), own, wanted)


def _surface(points: Floats, place: str, voxel: float) -> Surface:
    points = thinned(points, 1.0)
    if not _FEWEST // 3 <= len(points) <= MAX_THINNED:
        raise InputError(
            Argument(place),
            f" thins to {len(points):,} points at a voxel of {voxel:.3g}, but needs "
            f"{_FEWEST // 3} to {MAX_THINNED:,}; check that the scans have one unit, or pass a ",
            "larger " if len(points) > MAX_THINNED else "smaller ",
            Argument("voxel"),
        )
    tree = KDTree(points)
    return Surface(points, tree, normals(tree, points))


class _Pose(NamedTuple):
    """Ordered by merit."""

    evidence: float
    """Minus the logarithm of the p-value."""
    touching: float
    matrix: Floats


def _best_poses(source: Surface, target: Surface, seed: int) -> list[_Pose]:
    """The pose that chance explains least, and the same among those that mirror."""
    ours, theirs = descriptors(source), descriptors(target)
    nearest, distances = nearest_descriptors(ours, theirs, 1)
    back = nearest_descriptors(theirs, ours, 1)
    pairs = np.column_stack([np.arange(len(ours)), nearest[:, 0]])
    # A pair is the more telling, the nearer it comes to being its partner's best as well.
    ratios = distances[:, 0] / np.maximum(back[1][nearest[:, 0], 0], 1e-3)
    ratios += np.random.default_rng(seed).random(len(pairs)) * 1e-3
    pairs = pairs[np.argsort(ratios)]
    witnesses = pairs[np.unique(cells(source.points[pairs[:, 0]], _PATCH), return_index=True)[1]]
    sample = source.points[:: len(source.points) // _ROUGH_POINTS + 1]
    best = [_Pose(0.0, -1.0, np.eye(4))] * 2
    for fits in itertools.islice(poses(source, target, pairs[:_CANDIDATES], seed), _POSES):
        for fit in fits:
            pose = refined(sample, target, fit, _HIT)
            gaps = target.tree.query(motions.moved(pose, sample), distance_upper_bound=1)[0]
            found = _Pose(-_log_p_value(source, target, witnesses, pose), np.mean(gaps < 1), pose)
            mirrors = int(np.linalg.det(pose) < 0)
            best[mirrors] = max(best[mirrors], found, key=lambda option: option[:2])
        # A proper pose is never cut short by a mirrored one, which a symmetric object has too.
        if best[0].evidence > _OVERWHELMING and _MIRRORED * best[0].evidence > best[1].evidence:
            break
    return best


def _log_p_value(source: Surface, target: Surface, witnesses: Indices, pose: Floats) -> float:
    """The log chance that so many patches find their best likeness where some pose puts them.

    Planes and smooth bumps of unrelated scans do touch. But a patch on one is as like every other
    part of it, so its best likeness lies elsewhere.
    """
    places = motions.moved(pose, source.points[witnesses[:, 0]])
    partners = target.points[witnesses[:, 1]]
    hits = squares(places - partners) < _HIT**2
    count = len(np.unique(cells(partners[hits], _PATCH)))
    expected = KDTree(partners).query_ball_point(places, _HIT, return_length=True).mean()
    facing = source.normals[:: len(source.normals) // 300 + 1]
    planar = min(float(np.mean(abs(facing @ facing.T) > _PARALLEL)) / _BOXY, 1.0)
    free = 3 + round(planar * _CORNERS)
    return min(3 * math.log(len(places)) + log_poisson_tail(count - free, expected), 0.0)


def _nearest_pairs(places: Floats, target: Floats) -> tuple[Indices, Floats]:
    """Each target point with the nearest of the places that have it as their nearest."""
    tree = KDTree(target, balanced_tree=False, compact_nodes=False)
    distances, nearest = tree.query(places, distance_upper_bound=1.0)
    close = np.flatnonzero(distances < 1)
    close = close[np.argsort(distances[close])]
    kept = np.sort(close[np.unique(nearest[close], return_index=True)[1]])
    return np.column_stack([kept, nearest[kept]]), distances[kept]

"""The `match_points` function."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie.errors import InputError
from coterie.matching.points import motions
from coterie.matching.points.arguments import MAX_DEFORMABLE_POINTS, checked_motion, point_sets
from coterie.matching.points.candidates import Candidates
from coterie.matching.points.scene import Scene
from coterie.matching.points.search import Found, Search
from coterie.matching.results import Matching
from coterie.problem.arguments import finite_number, whole_number
from coterie.problem.arrays import Floats, Indices


def match_points(
    source: ArrayLike,
    target: ArrayLike,
    *,
    tolerance: float,
    motion: str = "rigid",
    candidates: ArrayLike | None = None,
    scores: ArrayLike | None = None,
    pinned: Any = (),
    forbidden: Any = (),
    mirror: bool = False,
    seed: int = 0,
) -> Matching:
    """Pair the points of two sets, each of which may have points that the other lacks.

    The best match is returned even between unrelated sets: check its `significant`.

    Parameters
    ----------
    source, target
        Points, both (n, 2) or both (n, 3), in any order.
    tolerance
        How far a true match may lie from its place, in the target's units: about three times the
        noise in a coordinate. Deformable motion widens it where the pairs show that it must.
    motion
        ``"translation"``; ``"rigid"``, which also rotates; ``"similarity"``, which also scales; or
        ``"deformable"``, a similarity with a smooth distortion.
    candidates
        (k, 2) indices into the source and the target: the only pairs that may match. By default
        any pair may.
    scores
        How alike each candidate's descriptors are; higher is better, and only the order counts.
        Without candidates, a table of shape (source points, target points).
    pinned, forbidden
        (k, 2) pairs that must be in the match, and pairs that must not.
    mirror
        Whether the target may be a mirror image.
    seed
        The same seed gives the same answer.

    Raises
    ------
    InputError
        For a malformed argument, or sets too large to match without candidates.
    InfeasibleError
        If a point is pinned twice, or a pair is both pinned and forbidden.
    """
    tolerance = finite_number(tolerance, "tolerance", positive=True)
    motion, seed = checked_motion(motion, mirror=mirror), whole_number(seed, "seed")
    first, second = point_sets({"source": source, "target": target}, tolerance)
    allowed = Candidates.checked(len(first), len(second), candidates, scores, pinned, forbidden)
    if motion == "deformable" and len(first) > MAX_DEFORMABLE_POINTS:
        raise InputError(
            f"source: {len(first):,} points is past deformable motion's limit of "
            f"{MAX_DEFORMABLE_POINTS:,}; keep only the points with the best candidates"
        )
    if not len(allowed):
        labels, note = (
            np.full(len(first), -1),
            motions.undetermined(first[:0], motion, mirror=mirror),
        )
        return Matching(labels=labels, residuals=np.zeros(0), p_value=1.0, note=note)

    scaled = ((points - points.mean(axis=0)) / tolerance for points in (first, second))
    scene = Scene(next(scaled), next(scaled), allowed, motion)
    found, flip = _search(scene, seed, mirror=mirror)
    match = found.match
    pairs = _with_pins(found, allowed)
    labels = np.full(len(first), -1)
    labels[pairs[:, 0]] = pairs[:, 1]
    transform, note = None, None
    if match.matrix is not None:
        note = motions.undetermined(match.places[match.pairs[:, 0]], motion, mirror=mirror)
        if note is None:
            transform = np.eye(scene.dimension + 1)
            transform[:-1, :-1] = matrix = match.matrix * flip
            centre = second.mean(axis=0) + tolerance * match.places.mean(axis=0)
            transform[:-1, -1] = centre - matrix @ first.mean(axis=0)
    return Matching(
        labels=labels,
        transform=transform,
        residuals=tolerance * scene.residuals(pairs, match.places),
        p_value=min(math.exp(found.log_p_value) * (2 if mirror else 1), 1.0),
        note=note,
    )


def _search(scene: Scene, seed: int, *, mirror: bool) -> tuple[Found, Floats]:
    """The best explanation, and the signs that the source's coordinates take in it."""
    found, flip = Search(scene, seed).run(), np.ones(scene.dimension)
    if mirror:
        signs = np.append(-1.0, flip[1:])
        other = Search(replace(scene, source=scene.source * signs), seed).run()
        if other.merit > (*found.merit[:2], found.match.value + 1e-6):
            return other, signs
    return found, flip


def _with_pins(found: Found, allowed: Candidates) -> Indices:
    """The match's pairs and the pinned pairs, even those that its motion does not fit."""
    if missed := len(allowed.pinned) - found.pins:
        logging.getLogger("coterie").warning(
            "%d of the pinned pairs do not fit the motion of the others. They stay in the match, "
            "with residuals over the tolerance.",
            missed,
        )
    return np.unique(np.vstack([found.match.pairs, allowed.pinned]), axis=0)

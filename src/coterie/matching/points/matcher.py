"""The `match_points` function."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie._base import limits
from coterie._base.arguments import finite_number, whole_number
from coterie._base.arrays import Floats
from coterie._base.errors import Argument
from coterie._base.warnings import warn
from coterie.matching.arguments import Sides
from coterie.matching.points import motions
from coterie.matching.points.arguments import MAX_DEFORMABLE_POINTS, checked_motion, point_sets
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.diagnostics import freer_motion, missed_pins
from coterie.matching.points.hypotheses import BestHypotheses, Hypothesis
from coterie.matching.points.search import PointSearch
from coterie.matching.points.sets import PointSets
from coterie.matching.results import Matching
from coterie.problem.labels import own_names

_ROUNDING = 1e-6


def match_points(
    source: ArrayLike,
    target: ArrayLike,
    *,
    tolerance: float,
    motion: str = "rigid",
    candidates: Any = None,
    scores: ArrayLike | None = None,
    pinned: Any = (),
    forbidden: Any = (),
    by: str | None = None,
    mirror: bool = False,
    seed: int = 0,
) -> Matching:
    """Pair the points of two sets, each of which may have points that the other lacks.

    The best match is returned even between unrelated sets: check its `significant`. Where a
    symmetric or repeated pattern allows a second, equally good match, `alternative` holds it.

    Parameters
    ----------
    source, target
        Points, both (n, 2) or both (n, 3), in any order. A data frame's index names its points.
    tolerance
        How far a true match may lie from its place, in the target's units: about three times the
        noise in a coordinate. Deformable motion widens it where the pairs show that it must.
    motion
        ``"translation"``; ``"rigid"``, which also rotates; ``"similarity"``, which also scales; or
        ``"deformable"``, a similarity with a smooth distortion.
    candidates
        Pairs of a source point and a target point, by name or by index: the only pairs that may
        match. By default any pair may.
    scores
        How alike each candidate's descriptors are; higher is better, and only the order counts.
        Without candidates, a table of shape (source points, target points).
    pinned, forbidden
        Such pairs that must be in the match, and pairs that must not.
    by
        ``"name"`` or ``"index"``: how to read numbers in those pairs. It is needed only where
        points are named by whole numbers, and both readings are possible but differ.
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
    names = own_names(source) or range(len(first)), own_names(target) or range(len(second))
    allowed = CandidatePairs.checked(
        Sides(names, "point", by), candidates, scores, pinned, forbidden
    )
    match = best_match(first, second, allowed, tolerance, motion, mirror=mirror, seed=seed)
    for warning in match.warnings:
        warn(*warning.parts)
    return match


def best_match(
    source: Floats,
    target: Floats,
    allowed: CandidatePairs,
    tolerance: float,
    motion: str,
    *,
    mirror: bool,
    seed: int,
) -> Matching:
    """`match_points` for checked arguments. It lists its warnings, and does not issue them."""
    if motion == "deformable":
        remedy = "keep only the points with the best candidates"
        limits.check(
            len(source), MAX_DEFORMABLE_POINTS, "deformable points", Argument("source"), remedy
        )
    if not len(allowed):
        note = motions.undetermined(source[:0], motion, mirror=mirror)
        labels, names = np.full(len(source), -1), allowed.sides.names_of(allowed.pinned)
        return Matching(labels=labels, residuals=np.zeros(0), p_value=1.0, names=names, note=note)

    centres = source.mean(axis=0), target.mean(axis=0)
    sets = PointSets(
        (source - centres[0]) / tolerance, (target - centres[1]) / tolerance, allowed, motion
    )
    hypotheses = BestHypotheses()
    for view in [sets, sets.in_mirror()] if mirror else [sets]:
        for found in PointSearch(view, seed).run():
            hypotheses.offer(found, _ROUNDING)
    best, other = hypotheses.outcome()
    return replace(
        _matching(best, centres, tolerance, mirror=mirror),
        alternative=_matching(other, centres, tolerance, mirror=mirror) if other else None,
        warnings=(*missed_pins(best), *freer_motion(best, mirror=mirror)),
    )


def _matching(
    found: Hypothesis, centres: tuple[Floats, Floats], tolerance: float, *, mirror: bool
) -> Matching:
    """A hypothesis in the caller's units. Pins are added, even if its motion does not fit them."""
    sets, match = found.sets, found.match
    pairs = np.unique(np.vstack([match.pairs, sets.candidates.pinned]), axis=0)
    labels = np.full(len(sets.source), -1)
    labels[pairs[:, 0]] = pairs[:, 1]
    transform, note = None, None
    if match.matrix is not None:
        note = motions.undetermined(match.places[match.pairs[:, 0]], sets.motion, mirror=mirror)
        if note is None:
            transform = np.eye(sets.dimension + 1)
            transform[:-1, :-1] = match.matrix
            transform[:-1, 0] *= -1 if sets.mirrored else 1
            centre = centres[1] + tolerance * match.places.mean(axis=0)
            transform[:-1, -1] = centre - transform[:-1, :-1] @ centres[0]
    return Matching(
        labels=labels,
        transform=transform,
        residuals=tolerance * sets.residuals(pairs, match.places),
        p_value=min(math.exp(found.log_p_value) * (2 if mirror else 1), 1.0),
        names=sets.candidates.sides.names_of(pairs),
        note=note,
    )

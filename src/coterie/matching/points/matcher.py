"""The `match_points` function."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie._base import clock, limits
from coterie._base.arguments import finite_number, whole_number
from coterie._base.errors import Argument
from coterie._base.warnings import warn
from coterie.matching.arguments import Sides
from coterie.matching.points import arguments, diagnostics, motions
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.features import Features
from coterie.matching.points.hypotheses import Hypothesis
from coterie.matching.points.stages import Outcome, PointProblem, search_in_stages
from coterie.matching.points.verdict import log_p_value
from coterie.matching.results import Matching
from coterie.problem.labels import own_names


def match_points(
    source: ArrayLike,
    target: ArrayLike,
    *,
    tolerance: float | None = None,
    motion: str = "rigid",
    priority: tuple[ArrayLike, ArrayLike] | None = None,
    features: tuple[ArrayLike, ArrayLike] | None = None,
    candidates: Any = None,
    scores: ArrayLike | None = None,
    pinned: Any = (),
    forbidden: Any = (),
    by: str | None = None,
    mirror: bool = False,
    time_limit: float | None = None,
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
        How far a true match may lie from its place, in the target's units: three to four times
        the noise in a coordinate. By default one is found, and the result reports it.
    motion
        ``"translation"``; ``"rigid"``, which also rotates; ``"similarity"``, which also scales;
        ``"affine"``, which also stretches and shears; ``"homography"``, a plane in perspective; or
        ``"deformable"``, a similarity with a smooth distortion.
    priority
        A number for each source point, and one for each target point, such as a star's flux.
        The points with the highest are matched first, and their motion is extended to the rest.
    features
        A number or a row for each source point, and likewise for each target point, such as its
        colour. Alike features count as evidence for a pair. Only the order in each column counts.
    candidates
        Pairs of a source point and a target point, by name or by index: the only pairs that may
        match. By default any pair may.
    scores
        How alike each candidate's descriptors are; higher is better, and only the order counts.
        Without candidates, a table of shape (source points, target points).
    pinned, forbidden
        Such pairs that must be in the match, and pairs that must not. A pin that fits no
        significant motion stays in the match with its large residual, and a warning lists it.
    by
        ``"name"`` or ``"index"``: how to read numbers in those pairs. It is needed only where
        points are named by whole numbers, and both readings are possible but differ.
    mirror
        Whether the target may be a mirror image.
    time_limit
        Seconds after which the search ends with the best so far. A deformable search uses them
        to restart for as long as it has not found its best match again.
    seed
        Without a time limit, the same seed gives the same answer.

    Raises
    ------
    InputError
        For a malformed argument, or sets too large to match without candidates.
    InfeasibleError
        If a point is pinned twice, or a pair is both pinned and forbidden.
    """
    if tolerance is not None:
        tolerance = finite_number(tolerance, "tolerance", positive=True)
    motion, seed = arguments.checked_motion(motion, mirror=mirror), whole_number(seed, "seed")
    first, second = arguments.point_sets({"source": source, "target": target}, tolerance)
    sizes = len(first), len(second)
    names = own_names(source) or range(sizes[0]), own_names(target) or range(sizes[1])
    allowed = CandidatePairs.checked(
        Sides(names, "point", by), candidates, scores, pinned, forbidden
    )
    if features is not None:
        tables = arguments.per_point(features, sizes, "features")
        allowed = replace(allowed, features=Features.of(*tables) if min(sizes) else None)
    job = PointProblem(first, second, allowed, tolerance, motion, mirror, seed)
    if priority is not None:
        job = replace(job, priority=arguments.per_point(priority, sizes, "priority"))
    elif allowed.listed is None:
        arguments.check_raw_size(*sizes, Argument("source"), " and ", Argument("target"))
    if time_limit is not None:
        seconds = finite_number(time_limit, "time_limit", positive=True)
        job = replace(job, deadline=clock.now() + seconds)
    match = best_match(job)
    if not (match.significant or match.warnings) and 0 < len(match.pairs) < max(sizes):
        match = replace(match, warnings=tuple(diagnostics.other_scale(job)))
    for warning in match.warnings:
        warn(*warning.parts)
    return match


def best_match(job: PointProblem) -> Matching:
    """`match_points` for checked arguments. It lists its warnings, and does not issue them."""
    if job.motion == "deformable":
        most, remedy = (
            arguments.MAX_DEFORMABLE_POINTS,
            "keep only the points with the best candidates",
        )
        limits.check(len(job.source), most, "deformable points", Argument("source"), remedy)
    if not len(job.allowed):
        return Matching(
            labels=np.full(len(job.source), -1),
            residuals=np.zeros(0),
            p_value=1.0,
            motion=job.motion,
            tolerance=job.tolerance,
            names=job.allowed.sides.names_of(job.allowed.pinned),
            note=motions.undetermined(job.source[:0], job.motion, mirror=job.mirror),
        )
    outcome = search_in_stages(job)
    best, other = outcome.best, outcome.alternative
    match = _matching(job, outcome, best, min(log_p_value(best), outcome.log_p_value))
    warnings = tuple(diagnostics.missed_pins(best))
    if not job.mirror and (mirrored := diagnostics.mirror_image(best)):
        return replace(match, p_value=1.0, warnings=(*warnings, mirrored))
    freer = diagnostics.freer_motion(best, estimated=job.tolerance is None)
    other = other if match.significant else None
    return replace(
        match,
        alternative=_matching(job, outcome, other, log_p_value(other)) if other else None,
        warnings=(*warnings, *freer),
    )


def _matching(job: PointProblem, outcome: Outcome, found: Hypothesis, log_p: float) -> Matching:
    """A hypothesis in the caller's units. Pins are added, even if its motion does not fit them."""
    sets, match, tolerance = found.sets, found.match, outcome.tolerance
    pairs = np.unique(np.vstack([match.pairs, sets.candidates.pinned]), axis=0)
    labels = np.full(len(sets.source), -1)
    labels[pairs[:, 0]] = pairs[:, 1]
    unit, signs = np.eye(sets.dimension), np.ones(sets.dimension)
    signs[0] = -1 if sets.mirrored else 1
    inward = motions.homogeneous(unit * signs / tolerance, -signs * job.centres[0] / tolerance)
    outward = motions.homogeneous(unit * tolerance, job.centres[1])
    transform = None
    note = motions.undetermined(match.places[match.pairs[:, 0]], sets.motion, mirror=job.mirror)
    if match.matrix is not None and note is None:
        transform = outward @ match.matrix @ inward
        transform /= transform[-1, -1] or 1.0
    return Matching(
        labels=labels,
        transform=transform,
        residuals=tolerance * sets.residuals(pairs, match.places),
        p_value=min(math.exp(log_p) * outcome.tests, 1.0),
        motion=sets.motion,
        tolerance=tolerance,
        names=sets.candidates.sides.names_of(pairs),
        note=None if match.field else note,
        _warp=match.field.between(inward, outward) if match.field else None,
    )

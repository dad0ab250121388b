"""Warnings about a match that meets its arguments, but suggests that they should be others."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from coterie._base.arrays import Indices
from coterie._base.errors import Argument, CoterieWarning
from coterie.matching.points.arguments import MAX_DEFORMABLE_POINTS, MOTIONS
from coterie.matching.points.growth import WarpGrowth
from coterie.matching.points.hypotheses import Hypothesis
from coterie.matching.points.refinement import extend
from coterie.matching.points.search import PointSearch
from coterie.matching.points.sets import Alignment, PointSets, radius, squares
from coterie.matching.points.significance import CERTAIN, NullModel
from coterie.matching.points.stages import PointProblem, probe
from coterie.matching.points.verdict import log_p_value
from coterie.matching.results import SIGNIFICANCE

_GROWTH, _MORE = 1.25, 5
"""Another motion is pointed out if it has so many times the pairs, and so many more."""

_CLOSER = 0.3
"""Or, where the tolerance was found, if it leaves at most this share of the residuals."""

_FEW, _CORRELATED = 30, 0.2
"""Past so many pairs, a misfit shows in neighbours' residuals, by at least this correlation."""

_OUTER, _SYMMETRIC = 6, 3.0
_WEAK, _MIRROR_EFFORT = math.log(1e-7), 0.005
_LISTED = 5


def missed_pins(found: Hypothesis) -> Iterator[CoterieWarning]:
    pinned, sides = found.sets.candidates.pinned, found.sets.candidates.sides
    if missed := pinned[~np.isin(pinned[:, 0], found.match.pairs[:, 0])].tolist():
        yield CoterieWarning(
            "Pinned pairs that do not fit the motion of the others stay in the match, with "
            f"residuals over the tolerance{'' if sides.named else '. By position from 0'}: "
            + ", ".join(map(sides.shown, missed[:_LISTED]))
            + ", ..." * (len(missed) > _LISTED)
        )


def mirror_image(found: Hypothesis) -> CoterieWarning | None:
    """A set matches its mirror image in whatever part happens to be symmetric, which is no match.

    That part's own symmetry shows the reflection that was left out. A small part may not,
    and gets a short search.
    """
    sets, count = found.sets, len(found.match.pairs)
    enough = count + 1 if count <= 2 * _MORE else _GROWTH * count
    if sets.motion == "translation" or enough > min(len(sets.source), len(sets.target)):
        return None
    for pairs in _mirrored_starts(found) if found.significant else ():
        other = _refitted(sets.in_mirror(), found.null, pairs)
        size = len(other.match.pairs)
        if size >= enough and other.log_p_value <= found.log_p_value + math.log(SIGNIFICANCE):
            return CoterieWarning(
                f"A mirror image has {size} pairs in place of {count}, and explains "
                "them. If a set is mirrored, or two of its axes are exchanged, pass ",
                Argument("mirror", True),
                ".",
            )
    return None


def _mirrored_starts(found: Hypothesis) -> Iterator[Indices]:
    yield from _reflected(found.sets, found.match)
    if found.log_p_value > _WEAK:
        search = PointSearch(found.sets.in_mirror(), 0, _MIRROR_EFFORT)
        if len(pairs := search.run(sweeps=1)[0].match.pairs) > len(found.match.pairs):
            yield pairs


def _reflected(sets: PointSets, match: Alignment) -> Iterator[Indices]:
    """For each reflection that maps most matched points to each other, the pairs that it makes."""
    points = sets.target[match.pairs[:, 1]]
    points = points - points.mean(axis=0)
    tree, radii = KDTree(points), np.sqrt(squares(points))
    # The mirror is across a principal axis, or halfway between two points equally far out.
    normals = list(np.linalg.eigh(points.T @ points)[1].T)
    outer = points[np.argsort(-radii)[:_OUTER]]
    normals += [
        a - b
        for a, b in itertools.combinations(outer, 2)
        if 0 < abs(a @ a - b @ b) < 2 * radii.max()
    ]
    flips = [np.eye(len(n)) - 2 * np.outer(n, n) / (n @ n) for n in normals]
    seen = set()
    for flip in [*flips, -np.eye(3)] if sets.dimension == 3 else flips:
        gaps, nearest = tree.query(points @ flip, distance_upper_bound=_SYMMETRIC)
        close = np.isfinite(gaps)
        if close.mean() >= 0.5 and (key := nearest.tobytes()) not in seen:
            seen.add(key)
            yield np.column_stack([match.pairs[close, 0], match.pairs[nearest[close], 1]])


def freer_motion(found: Hypothesis, *, estimated: bool) -> Iterator[CoterieWarning]:
    """Too strict a motion fits one patch significantly, or all at a wide `estimated` tolerance."""
    sets, match, count = found.sets, found.match, len(found.match.pairs)
    most, enough = min(len(sets.source), len(sets.target)), max(_GROWTH * count, count + _MORE)
    if count <= sets.dimension or not (estimated or enough <= most):
        return
    misfit = found.significant and _correlation(sets, match) > _CORRELATED
    best: tuple[str, Alignment] | None = None
    for motion in MOTIONS[MOTIONS.index(sets.motion) + 1 :] if misfit or count <= _FEW else ():
        if motion == "deformable" and not (misfit and len(sets.source) <= MAX_DEFORMABLE_POINTS):
            break
        start = best[1] if best else match
        other = _refitted(replace(sets, motion=motion), found.null, start.pairs)
        freer, size = other.match, len(start.pairs)
        more = len(freer.pairs) >= max(_GROWTH * size, size + _MORE)
        closer = estimated and len(freer.pairs) >= size > 2 * _MORE
        # A warp absorbs part of any noise.
        share = _CLOSER / 2 if freer.field else _CLOSER
        closer = closer and _residual(sets, freer) < share * _residual(sets, start)
        if (more or closer) and log_p_value(other) <= CERTAIN + (
            found.log_p_value if freer.field is None else 0
        ):
            best = motion, freer
            if _correlation(sets, freer) <= _CORRELATED:
                break
    if best:
        motion, freer = best
        gain = f"has {len(freer.pairs)} pairs in place of {count}"
        if len(freer.pairs) < enough:
            gain = f"leaves {_residual(sets, freer) / _residual(sets, match):.0%} of the residuals"
        if motion == "similarity":
            gain += f" at a scale of {radius(freer.places) / radius(sets.source):.5g}"
        yield CoterieWarning(
            "The match holds only " + ("roughly" if len(freer.pairs) < enough else "locally"),
            ". Try ",
            Argument("motion", motion),
            f", which {gain}.",
        )


def other_scale(job: PointProblem) -> Iterator[CoterieWarning]:
    """Under a large error of scale or angle nothing fits at all, so a short search is made."""
    if job.motion in ("translation", "rigid") and (
        found := probe(replace(job, motion="similarity"))
    ):
        scale = radius(found.match.places) / radius(found.sets.source)
        yield CoterieWarning(
            "Chance explains this match. Try ",
            Argument("motion", "similarity"),
            f", which has a significant one at a scale of {scale:.5g}.",
        )


def _refitted(sets: PointSets, null: NullModel, pairs: Indices) -> Hypothesis:
    """What some pairs lead to under the motion of `sets`."""
    null = null.of(sets)
    if sets.motion != "deformable":
        return Hypothesis(extend(sets, pairs), sets, null, null.log_p_value)
    growth = WarpGrowth(sets, null)
    return Hypothesis(growth.grow(pairs) or growth.fitted(pairs), sets, null, growth.log_p_value)


def _residual(sets: PointSets, match: Alignment) -> float:
    return math.sqrt(np.mean(sets.residuals(match.pairs, match.places) ** 2))


def _correlation(sets: PointSets, match: Alignment) -> float:
    """Between the residuals of neighbouring pairs. Noise has none."""
    places = match.places[match.pairs[:, 0]]
    misses = sets.target[match.pairs[:, 1]] - places
    nearest = KDTree(places).query(places, 2)[1][:, 1]
    return float(np.vdot(misses, misses[nearest]) / max(squares(misses).sum(), 1e-6 * len(misses)))

"""For each anchor (a supposed pair), the motion about it that most other pairs vote for.

A second pair, the base, fixes the scale and an axis. In the plane that is the whole motion; in
space a third pair fixes the roll about the axis. Frames are right-handed, so nothing is mirrored.
"""

import math

from coterie._base.arrays import Floats, Indices
from coterie._jit import inline, kernel
from coterie.matching.points.kernels.frames import (
    UPRIGHT,
    Frame,
    dot,
    frame_along,
    minus,
    put,
    row,
    write_motion,
)
from coterie.matching.points.kernels.layout import (
    SLACK,
    Freedom,
    Neighbourhood,
    PairBuffer,
    Partners,
    VoteBuffers,
)

_ROLLS = 8
"""How many voters are tried as the third pair."""

_WORK_AN_ANCHOR = 1_500_000
"""Reached only where the tolerance is so wide that nearly every pair fits."""


@kernel
def vote(
    around: Neighbourhood,
    pivots: Neighbourhood,
    partners: Partners,
    anchors: Indices,
    freedom: Freedom,
    scratch: VoteBuffers,
    votes: Floats,
    motions: Floats,
) -> int:
    """Fill `votes` and `motions` for one source point paired with each target point in `anchors`.

    Bases are drawn from the `pivots`. Returns the work done, in pairs looked at.
    """
    bases, work = scratch.bases, 0
    scan = len(around.points) * (4 if partners.listed else 2)
    for n in range(len(anchors)):
        anchor, votes[n], count, base_count = anchors[n], -1.0, 0, 0
        enough = work + _WORK_AN_ANCHOR
        if freedom.turns:
            leeway = math.inf if freedom.scales else SLACK
            base_count = _gather(pivots, partners, anchor, 1.0, leeway, 0.0, bases)
        # The first turn is for no rotation at all, which needs no base.
        for base in range(-1, base_count):
            if work > enough:
                break
            source, target, scale = UPRIGHT, UPRIGHT, 1.0
            if base >= 0:
                u, v = row(bases.source, base), row(bases.target, base)
                if dot(u, u) == 0 or dot(v, v) == 0:
                    continue
                scale = math.sqrt(dot(v, v) / dot(u, u)) if freedom.scales else 1.0
                source, target = frame_along(u, scale), frame_along(v, 1.0)
            if base < 0 or freedom.scales:
                count = _gather(
                    around, partners, anchor, scale, SLACK, freedom.stretch, scratch.companions
                )
                work += scan + 2 * count
            voters = _align(scratch.companions, count, source, target, scratch.voters)
            work += 20 + count + 2 * voters
            if voters <= votes[n]:
                continue
            rolls = base >= 0 and not partners.flat
            for third in range(0, max(voters, 1), voters // _ROLLS + 1 if rolls else voters + 1):
                cos, sin = _roll(scratch.voters, third) if rolls and voters else (1.0, 0.0)
                total = _count(scratch.voters, voters, cos, sin, scratch.credit)
                work += 2 * voters
                if total > votes[n]:
                    votes[n] = total
                    write_motion(motions[n], source, target, cos, sin)
    return work


@inline
def _gather(
    around: Neighbourhood,
    partners: Partners,
    anchor: int,
    scale: float,
    leeway: float,
    stretch: float,
    found: PairBuffer,
) -> int:
    """The pairs whose two distances from the anchor agree, at this scale."""
    origin, count, nearest = row(partners.target, anchor), 0, 0
    width = partners.radii.shape[1]
    for k in range(len(around.points)):
        point, radius = around.points[k], scale * around.radii[k]
        slack = leeway + stretch * radius
        low, high = max(radius - slack, 0.0), radius + slack
        if partners.listed:
            first, last = partners.candidates.starts[point], partners.candidates.starts[point + 1]
        else:
            while nearest < width and partners.radii[anchor, nearest] < low:
                nearest += 1
            first, last = nearest, width
        for slot in range(first, last):
            if partners.listed:
                partner = int(partners.candidates.columns[slot])
            elif partners.radii[anchor, slot] <= high:
                partner = partners.neighbours[anchor, slot]
            else:
                break
            offset = minus(row(partners.target, partner), origin)
            fits = not partners.listed or low * low <= dot(offset, offset) <= high * high
            if fits and partner != anchor and count < len(found.slack):
                put(found.source, count, row(around.offsets, k))
                put(found.target, count, offset)
                found.ends[count, 0], found.ends[count, 1] = point, partner
                found.slack[count] = slack
                count += 1
    return count


@inline
def _align(pairs: PairBuffer, count: int, source: Frame, target: Frame, voters: PairBuffer) -> int:
    """The pairs that agree along the first axis of the two frames."""
    kept = 0
    for k in range(count):
        u, v = row(pairs.source, k), row(pairs.target, k)
        along, along_target = dot(u, source[0]), dot(v, target[0])
        if abs(along - along_target) < pairs.slack[k]:
            put(voters.source, kept, (along, dot(u, source[1]), dot(u, source[2])))
            put(voters.target, kept, (along_target, dot(v, target[1]), dot(v, target[2])))
            voters.ends[kept, 0], voters.ends[kept, 1] = pairs.ends[k, 0], pairs.ends[k, 1]
            voters.slack[kept] = pairs.slack[k]
            kept += 1
    return kept


@inline
def _roll(voters: PairBuffer, k: int) -> tuple[float, float]:
    """The cosine and sine of the roll that brings a voter's two ends together."""
    u, v = row(voters.source, k), row(voters.target, k)
    cos, sin = u[1] * v[1] + u[2] * v[2], u[1] * v[2] - u[2] * v[1]
    length = math.sqrt(cos * cos + sin * sin)
    return (cos / length, sin / length) if length else (1.0, 0.0)


@inline
def _count(voters: PairBuffer, count: int, cos: float, sin: float, credit: Floats) -> float:
    """Each point votes once: 1 for a perfect fit, falling to 0 at its slack."""
    total, best, partner = 0.0, 0.0, 0
    for k in range(count):
        x, y, z = row(voters.source, k)
        miss = minus((x, cos * y - sin * z, sin * y + cos * z), row(voters.target, k))
        weight = 1 - dot(miss, miss) / (voters.slack[k] * voters.slack[k])
        if weight > best:
            best, partner = weight, voters.ends[k, 1]
        if best > 0 and (k + 1 == count or voters.ends[k + 1, 0] != voters.ends[k, 0]):
            total += max(best - credit[partner], 0.0)
            credit[partner], best = max(best, credit[partner]), 0.0
    for k in range(count):
        credit[voters.ends[k, 1]] = 0.0
    return total

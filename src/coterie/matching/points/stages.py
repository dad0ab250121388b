"""Searching in stages: points of high priority first, and at several tolerances if need be."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from coterie._base import clock
from coterie._base.arrays import Floats, Indices
from coterie.matching.points import motions, verdict
from coterie.matching.points.arguments import MAX_RAW_PAIRS
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.hypotheses import BestHypotheses, Hypothesis
from coterie.matching.points.search import PointSearch
from coterie.matching.points.sets import PointSets
from coterie.matching.points.significance import CERTAIN

_SIZES = [(30, 30), (30, 120), (120, 30), (120, 120), (30, 480), (480, 30), (480, 480)]
"""How many points of each set a stage takes. One set may cover far more ground than the other."""

_PARTIAL_EFFORT, _PROBE_EFFORT = 0.5, 0.03

_SPACINGS = {
    "partial": (0.06,),
    "all": (0.15, 0.04, 0.4),
    "warp": (0.3, 1.0, 0.1),
    "listed": (0.3, 2, 0.05),
}
"""The tolerances that are tried, in distances between neighbouring target points."""

_PER_MEDIAN = {2: 3.9, 3: 3.2}
"""So many medians of the closest residuals are about four deviations of Gaussian noise."""

_REFITS, _SETTLED, _FINEST = 6, 0.15, 1e-6
_ROUNDING, _PER_STEP = 1e-6, 1.8


@dataclass(frozen=True, eq=False)
class PointProblem:
    """The checked arguments of `match_points`."""

    source: Floats
    target: Floats
    allowed: CandidatePairs
    tolerance: float | None
    motion: str
    mirror: bool
    seed: int
    priority: Sequence[Floats] | None = None
    deadline: float = math.inf

    @cached_property
    def centres(self) -> tuple[Floats, Floats]:
        return self.source.mean(axis=0), self.target.mean(axis=0)

    @cached_property
    def spacing(self) -> float:
        """The median distance from a target point to the nearest that is elsewhere."""
        unit = float(np.abs(self.target - self.centres[1]).max()) or 1.0
        points = np.unique((self.target - self.centres[1]) / unit, axis=0)
        gaps = KDTree(points).query(points[:: len(points) // 2000 + 1], 2)[0][:, 1]
        return unit * float(np.median(gaps)) if len(points) > 1 else unit

    def sets(self, tolerance: float, *, mirrored: bool = False) -> PointSets:
        source, target = self.source - self.centres[0], self.target - self.centres[1]
        sets = PointSets(source / tolerance, target / tolerance, self.allowed, self.motion)
        return sets.in_mirror() if mirrored else sets


class Outcome(NamedTuple):
    best: Hypothesis
    alternative: Hypothesis | None
    tolerance: float
    log_p_value: float = 0.0
    """Of the stage that found the match, if that had only some of the points."""
    tests: int = 1
    """How many p-values could have been the least."""


class _Stage(NamedTuple):
    job: PointProblem
    tolerance: float
    rows: tuple[Indices, Indices] | None
    """Its points among those of the whole job, unless it has all."""


def search_in_stages(job: PointProblem) -> Outcome:
    stages, tried = _stages(job), []
    for stage in stages:
        effort = 1.0 if stage.rows is None else _PARTIAL_EFFORT
        hypotheses = BestHypotheses()
        for mirrored in (False, True)[: 1 + job.mirror]:
            sets = stage.job.sets(stage.tolerance, mirrored=mirrored)
            for found in PointSearch(sets, job.seed, effort, job.deadline).run():
                hypotheses.offer(found, _ROUNDING)
        outcome = Outcome(*hypotheses.outcome(), stage.tolerance)
        if job.tolerance is None:
            outcome = _with_fitted_tolerance(stage.job, outcome)
        log_p = verdict.log_p_value(outcome.best) if len(stages) > 1 else 0.0
        tried.append((log_p, stage, outcome))
        if log_p <= CERTAIN - math.log(len(stages)) or clock.now() >= job.deadline:
            break
    log_p, stage, outcome = min(
        tried, key=lambda entry: (entry[0], -len(entry[2].best.match.pairs))
    )
    if stage.rows is not None:
        extended = _refined(job, outcome, outcome.tolerance, stage.rows)
        outcome = extended or _first_guess(job, outcome)
        if job.tolerance is None:
            outcome = _with_fitted_tolerance(job, outcome)
        outcome = outcome._replace(log_p_value=log_p if extended else 0.0)
    tests = sum(1 + (stage.rows is not None) for stage in stages) * (1 + job.mirror)
    return outcome._replace(tests=tests * (_REFITS if job.tolerance is None else 1))


def probe(job: PointProblem) -> Hypothesis | None:
    """A match that is certain, if the first stage finds one with little effort."""
    part, tolerance, _ = _stages(job)[0]
    found = PointSearch(part.sets(tolerance), job.seed, _PROBE_EFFORT, job.deadline).run(sweeps=1)[
        0
    ]
    return found if verdict.log_p_value(found) <= CERTAIN else None


def _stages(job: PointProblem) -> list[_Stage]:
    sizes = len(job.source), len(job.target)
    parts: list[tuple[PointProblem, tuple[Indices, Indices] | None]] = []
    if job.priority is not None:
        orders = [np.argsort(-column[:, 0], kind="stable") for column in job.priority]
        for counts in dict.fromkeys(tuple(map(min, counts, sizes)) for counts in _SIZES):
            rows, columns = (
                np.union1d(orders[k][: counts[k]], job.allowed.pinned[:, k]) for k in (0, 1)
            )
            if counts != sizes and len(allowed := job.allowed.among(rows, columns)):
                part = replace(
                    job, source=job.source[rows], target=job.target[columns], allowed=allowed
                )
                parts.append((part, (rows, columns)))
    if not parts or job.allowed.listed is not None or math.prod(sizes) <= MAX_RAW_PAIRS:
        parts.append((job, None))
    if job.tolerance is not None:
        return [_Stage(part, job.tolerance, rows) for part, rows in parts]
    kind = "warp" if job.motion == "deformable" else "all"
    kind = kind if job.sets(job.spacing).few_candidates is None else "listed"
    return [
        _Stage(part, share * part.spacing, rows)
        for part, rows in parts
        for share in _SPACINGS["partial" if rows and kind == "all" else kind]
    ]


def _with_fitted_tolerance(job: PointProblem, outcome: Outcome) -> Outcome:
    """Take the tolerance from the residuals, and the pairs from the tolerance, until both stay."""
    least = max(_FINEST * job.spacing, 1e-12 * float(np.abs(job.target).max()))
    # Rounded coordinates often agree exactly, and yet true pairs may be one step apart.
    step = verdict.lattice_step(job.target, job.target.shape[1])
    least = max(least, _PER_STEP * step if 2 * _PER_STEP * step < job.spacing else 0.0)
    for _ in range(_REFITS - 1):
        if not outcome.best.informative or clock.now() >= job.deadline:
            break
        wanted = max(outcome.tolerance * _noise(outcome.best), least)
        if abs(math.log(wanted / outcome.tolerance)) < _SETTLED:
            break
        if (refitted := _refined(job, outcome, wanted)) is None:
            break
        if outcome.best.significant and not refitted.best.significant:
            break
        outcome = refitted
    return outcome


def _noise(found: Hypothesis) -> float:
    """The tolerance that a match's residuals suggest, in units of its own."""
    sets, match = found.sets, found.match
    residuals = np.sort(sets.residuals(match.pairs, match.places))
    if match.matrix is None:
        # A warp follows its pairs closely, and further points less so.
        return max(1.5 * _PER_MEDIAN[sets.dimension] * float(np.median(residuals)), 0.7)
    # The pairs that only lower the significance are there by chance.
    count = found.null.by_residuals(match)[1]
    spare = count - 1 - motions.freedom(sets.motion, sets.dimension) / sets.dimension
    if spare <= 0:
        return 1.0
    # A few residuals may all be small by luck.
    allowance = math.sqrt(count / spare) * (1 + 2 / spare)
    return _PER_MEDIAN[sets.dimension] * allowance * float(np.median(residuals[:count]))


def _refined(
    job: PointProblem,
    outcome: Outcome,
    tolerance: float,
    rows: tuple[Indices, Indices] | None = None,
) -> Outcome | None:
    """The outcome at another tolerance, or extended from some `rows` to all the points."""
    hypotheses = BestHypotheses()
    for found in filter(None, outcome[:2]):
        assert isinstance(found, Hypothesis)
        pairs = found.match.pairs
        if found.match.matrix is not None:
            # The closest pairs give the motion, so that chance ones cannot bias it.
            closest = np.argsort(found.sets.residuals(pairs, found.match.places))
            pairs = pairs[np.sort(closest[: found.null.by_residuals(found.match)[1]])]
        if rows is not None:
            pairs = np.column_stack([rows[0][pairs[:, 0]], rows[1][pairs[:, 1]]])
        search = PointSearch(job.sets(tolerance, mirrored=found.sets.mirrored), job.seed)
        if carried := search.improved(pairs):
            hypotheses.offer(carried, _ROUNDING)
    return Outcome(*hypotheses.outcome(), tolerance) if hypotheses.best else None


def _first_guess(job: PointProblem, outcome: Outcome) -> Outcome:
    """Where not even one pair carries over to all the points: a search that stops at once."""
    search = PointSearch(job.sets(outcome.tolerance), job.seed, deadline=-math.inf)
    return Outcome(search.run()[0], None, outcome.tolerance)

"""The steps of point matching, each against an independent way to the same result."""

import itertools

import numpy as np
import pytest

from coterie import match_points
from coterie.matching import assignments
from coterie.matching.arguments import Sides
from coterie.matching.points import motions
from coterie.matching.points.anchors import Sweep, load_kernels
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.kernels.votes import vote
from coterie.matching.points.sets import PointSets
from coterie.matching.points.warp import WarpFitter
from planting import plant


def sets_of(case, motion, listed=None):
    sides = Sides((range(len(case.source)), range(len(case.target))), "point")
    candidates = CandidatePairs.checked(sides, listed, None, (), ())
    return PointSets(case.source / 0.005, case.target / 0.005, candidates, motion)


@pytest.mark.parametrize("dense_cells", [0, 100])
@pytest.mark.parametrize("seed", range(10))
def test_assignment_against_brute_force(seed, dense_cells, monkeypatch):
    monkeypatch.setattr(assignments, "_DENSE_CELLS", dense_cells)
    random = np.random.default_rng(seed)
    pairs, gains = np.unique(random.integers(5, size=(10, 2)), axis=0), random.normal(1, 1, 10)

    def value(rows):
        valid = all(len(set(side)) == len(rows) for side in pairs[list(rows)].T)
        return gains[list(rows)].sum() if valid else -np.inf

    subsets = (itertools.combinations(range(len(pairs)), size) for size in range(6))
    best = max(map(value, itertools.chain(*subsets)))
    assert value(assignments.assign(pairs, gains[: len(pairs)])) == pytest.approx(best)


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("motion", ["translation", "rigid", "similarity"])
def test_every_shared_point_votes_for_the_true_motion(motion, dimension, listed):
    case = plant(0, 15, 3, dimension, motion=motion)
    sets = sets_of(case, motion, case.pairs if listed else None)
    sweep = Sweep(sets, 18, np.random.default_rng(0))
    guess = next(sweep.guesses(0, sets.candidates.of(0), 1))
    assert (guess.anchor, guess.votes) == ((0, case.truth[0]), pytest.approx(14))
    assert guess.matrix == pytest.approx(case.transform[:-1, :-1])


def test_a_fit_never_mirrors():
    case = plant(0, 10, 0, 3, mirror=True)
    matrix, _ = motions.fit(case.source, case.target[case.truth], "rigid")
    assert np.linalg.det(matrix) == pytest.approx(1)


def test_a_forecast_is_the_fit_without_the_pair():
    case = plant(0, 60, 0, 2, 0.002, motion="deformable")
    warps = WarpFitter(sets_of(case, "deformable"))
    full, without = warps.fit(case.pairs), warps.fit(case.pairs[1:])
    assert full.forecasts[0] == pytest.approx(without.places[0], abs=0.1)
    assert full.variances[0].sum() == pytest.approx(without.variances[0].sum(), rel=0.1)


def test_loading_the_kernels_leaves_nothing_to_compile():
    load_kernels()
    for dimension, motion in [(2, "translation"), (3, "similarity"), (2, "deformable")]:
        case = plant(0, 12, 2, dimension, motion=motion)
        for listed in (None, case.pairs):
            match_points(*case[:2], tolerance=0.01, motion=motion, candidates=listed)
    assert len(vote.signatures) == 1

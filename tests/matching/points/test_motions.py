"""Affine motions and homographies, `apply`, found tolerances, priorities and features."""

import itertools
import pickle

import cv2
import numpy as np
import pytest

from coterie import InputError, match_graphs, match_points
from coterie.matching.points import motions
from planting import plant

SLANT = np.array([[1.3, 0.4, 2], [-0.2, 0.9, 1], [0.3, 0.1, 1]])


def projected(matrix, points):
    places = np.c_[points, np.ones(len(points))] @ matrix.T
    return places[:, :-1] / places[:, -1:]


def test_fits_agree_with_least_squares_and_with_opencv():
    random = np.random.default_rng(0)
    source = 100 * random.random((30, 2))
    target = 100 * projected(SLANT, source / 100) + random.normal(0, 0.5, source.shape)
    affine = np.linalg.lstsq(np.c_[source, np.ones(30)], target)[0].T
    assert motions.transform(source, target, "affine")[:2] == pytest.approx(affine)
    ours, theirs = (
        motions.transform(source, target, "homography"),
        cv2.findHomography(source, target),
    )
    assert projected(ours, source) == pytest.approx(projected(theirs[0], source), abs=0.01)


@pytest.mark.parametrize(
    ("motion", "matrix"),
    [
        ("homography", SLANT),
        ("affine", np.array([[2.2, 0.3, 5], [0, 1, 0], [0, 0, 1]])),
        ("affine", np.diag([1, 1, 2.0, 1])),
    ],
)
def test_freer_motions_are_found_among_outliers(motion, matrix):
    random = np.random.default_rng(0)
    world = random.random((42, len(matrix) - 1))
    target = projected(matrix, world[6:]) + random.normal(0, 0.0005, world[6:].shape)
    match = match_points(world[:36], target, tolerance=0.003, motion=motion)
    assert match.labels.tolist() == [-1] * 6 + list(range(30))
    assert (match.significant, match.motion) == (True, motion)
    assert match.apply(world) == pytest.approx(projected(matrix, world), abs=0.003)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_warp_moves_further_points(mirror):
    case = plant(2, 60, 0, 2, 0.001, motion="deformable", mirror=mirror)
    match = match_points(
        case.source[5:], case.target, tolerance=0.008, motion="deformable", mirror=mirror
    )
    match = pickle.loads(pickle.dumps(match))
    misses = np.linalg.norm(match.apply(case.source) - case.target[case.truth], axis=1)
    assert misses[5:][match.pairs[:, 0]] == pytest.approx(match.residuals)
    assert misses[:5].max() < 0.015
    assert match.apply(case.source[0]).shape == (2,)


def test_what_cannot_be_moved():
    case = plant(0, 8, 0)
    with pytest.raises(InputError, match=r"points: expected shape \(n, 2\)"):
        match_points(*case[:2], tolerance=0.01).apply(np.ones((4, 3)))
    with pytest.raises(InputError, match="only one pair matches"):
        match_points([[0, 0]], [[1, 1]], tolerance=1).apply([0, 0])
    with pytest.raises(InputError, match="graphs have no motion"):
        match_graphs([[0]], [[0]]).apply([0, 0])


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("noise", [1e-6, 1e-4, 4e-3])
def test_the_tolerance_that_is_found_follows_the_noise(noise, dimension):
    case = plant(1, 30, 10, dimension, noise)
    match = match_points(1000 * case.source, 1000 * case.target)
    assert case.right(match) >= 29 and match.significant
    assert 3000 * noise < match.tolerance < 6500 * noise


def test_a_found_tolerance_is_paid_for():
    case = plant(1, 9, 5, 2, 0.002)
    found = match_points(*case[:2])
    assert found.p_value > 10 * match_points(*case[:2], tolerance=found.tolerance).p_value > 0


def test_a_photo_of_a_tenth_of_a_catalogue_with_many_fainter_stars():
    random = np.random.default_rng(0)
    sky, flux = random.random((20_000, 2)), random.pareto(1.5, 20_000)
    listed, seen = np.argsort(-flux)[:400], np.flatnonzero((abs(sky - 0.4) < 0.17).all(axis=1))
    photo = sky[seen] @ [[0, 2000], [-2000, 0]] + random.normal(0, 0.3, (len(seen), 2))
    priority = flux[listed], flux[seen] * random.lognormal(0, 0.2, len(seen))
    match = match_points(sky[listed], photo, motion="similarity", priority=priority)
    assert match.significant
    assert (listed[match.pairs[:, 0]] == seen[match.pairs[:, 1]]).sum() == np.isin(
        listed, seen
    ).sum()


@pytest.mark.parametrize("motion", ["rigid", "deformable"])
def test_features_tell_close_points_apart(motion):
    random = np.random.default_rng(0)
    source, colours = random.random((15, 2)).repeat(2, axis=0), random.normal(size=(30, 4))
    source, target = source + random.normal(0, 0.002, (2, 30, 2))
    features = colours, 5 * colours + 3 + random.normal(size=(30, 4))
    plain, coloured = (
        match_points(source, target, tolerance=0.015, motion=motion, features=own)
        for own in (None, features)
    )
    assert (
        (plain.labels == np.arange(30)).sum() < 24 < 27 < (coloured.labels == np.arange(30)).sum()
    )


def test_pairs_do_not_slide_along_an_outline():
    angles = np.arange(60) * np.pi / 30
    radii = 1 + 0.15 * np.cos(2 * angles) + 0.1 * np.cos(3 * angles + 1)
    source = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    target = (source + 0.12 * np.sin(1.5 * source[:, ::-1] + [1, 4])) @ [[0, 1], [-1, 0]]
    match = match_points(source, target, tolerance=0.03, motion="deformable")
    assert match.labels.tolist() == list(range(60))


def test_a_time_limit_ends_the_search(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("coterie._base.clock.now", lambda: next(ticks))
    match = match_points(*plant(0, 0, 60)[:2], motion="deformable", time_limit=3)
    assert not match.significant
    assert next(ticks) < 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"priority": [1, 2, 3]}, "priority: expected two arrays"),
        ({"priority": ([1, 2], [1, 2, 3])}, "each of the source's 3 points"),
        ({"priority": (np.eye(3), np.eye(3))}, "one number a point"),
        ({"priority": ([1, 2, np.nan], [1, 2, 3])}, r"priority of the source\[2\]"),
        ({"features": (np.eye(3), [1, 2, 3])}, "equally many numbers"),
        ({"features": (list("abc"), [1, 2, 3])}, "finite number"),
        ({"time_limit": 0}, "time_limit: expected a positive"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(InputError, match=message):
        match_points(np.eye(3), np.eye(3), **change)


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_cells_of_a_crowded_grid_are_not_significant(seed):
    cells, random = np.indices((10, 10)).reshape(2, -1).T, np.random.default_rng(seed)
    assert not match_points(*(random.permutation(cells)[:80] for _ in range(2))).significant


def test_the_tolerance_that_is_found_keeps_pairs_that_are_one_pixel_apart():
    random = np.random.default_rng(0)
    places = 500 * random.random((60, 2))
    first, second = np.rint(places + random.normal(0, 0.1, (2, 60, 2)))
    assert match_points(first, second + 7).labels.tolist() == list(range(60))

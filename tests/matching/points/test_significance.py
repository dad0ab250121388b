"""Calibration: between unrelated sets, a p-value of at most p has a chance of at most p."""

import numpy as np
import pytest

from coterie import match_points


def clusters(random, count):
    return random.random((4, 2))[random.integers(4, size=count)] + random.normal(
        0, 0.04, (count, 2)
    )


SHAPES = {
    "square": lambda random, count: random.random((count, 2)),
    "cube": lambda random, count: random.random((count, 3)),
    "clusters": clusters,
    "line": lambda random, count: random.random((count, 1)) * [0.6, 0.8],
    "plane": lambda random, count: random.random((count, 3)) * [1, 1, 0],
    "twins": lambda random, count: random.random((count // 2, 2)).repeat(2, axis=0),
    "pixels": lambda random, count: random.integers(50, size=(count, 2)) * 0.012,
}


def p_values(shape, trials, count, **options):
    random = np.random.default_rng(0)
    draws = [(SHAPES[shape](random, count), SHAPES[shape](random, count)) for _ in range(trials)]
    return np.array([match_points(*sets, tolerance=0.012, **options).p_value for sets in draws])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("motion", ["translation", "rigid"])
def test_unrelated_sets(shape, motion):
    found = p_values(shape, 20, 16, motion=motion)
    assert (found <= 0.01).sum() <= 1
    assert (found <= 0.2).sum() <= 5


@pytest.mark.parametrize(("motion", "trials"), [("similarity", 20), ("deformable", 5)])
def test_freer_motions(motion, trials):
    assert p_values("square", trials, 12, motion=motion).min() > 0.01


def test_random_candidates():
    candidates = np.arange(150).repeat(2).reshape(-1, 2)
    assert p_values("clusters", 15, 150, candidates=candidates).min() > 0.01


def test_more_shared_points_are_more_significant():
    source, target = np.random.default_rng(1).random((2, 20, 2))
    found = []
    for shared in (2, 6, 8, 12):
        mixed = np.vstack([source[:shared], target[shared:]])
        found.append(match_points(source, mixed, tolerance=0.012).p_value)
    assert found[0] > 0.01 > found[1] > found[2] > found[3]


@pytest.mark.parametrize("turn", [np.eye(2), [[0.8, 0.6], [-0.6, 0.8]]])
def test_whole_numbers_coincide_by_chance(turn):
    for source, target in np.random.default_rng(0).integers(30, size=(3, 2, 40, 2)):
        assert not match_points(source, target @ turn, tolerance=0.01).significant
    assert match_points(source[:25], source[10:] @ turn + 3, tolerance=0.01).significant


@pytest.mark.filterwarnings("ignore:A mirror image")
def test_a_set_is_no_match_for_its_mirror_image():
    random = np.random.default_rng(0)
    for points in random.random((8, 20, 3)):
        target = points * [-1, 1, 1] + random.normal(0, 0.002, points.shape)
        assert not match_points(points, target, tolerance=0.008).significant


@pytest.mark.filterwarnings("ignore:The match holds")
def test_unrelated_hills_on_one_raster():
    ground = np.indices((9, 9)).reshape(2, -1).T / 9
    hills = [np.c_[ground, 0.06 * np.sin(ground @ wave)] for wave in ([4, 1], [2, -5])]
    assert not match_points(*hills, tolerance=0.03).significant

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

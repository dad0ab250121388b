import itertools

import numpy as np
import pytest
from scipy.stats import special_ortho_group

from coterie import CoterieWarning, match_many, match_points
from coterie.matching.points import motions
from planting import apply, plant


def grid(*shape):
    return np.indices(shape).reshape(len(shape), -1).T / max(shape)


def ring(count):
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles)]) / 2


def seen(points, degrees=None, seed=0):
    """Turned, by default at random, and shifted, with noise. The rows keep their order."""
    random = np.random.default_rng(seed)
    rotation = special_ortho_group.rvs(points.shape[1], random_state=random)
    if degrees is not None:
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        rotation = np.array([[cosine, sine], [-sine, cosine]])
    return points @ rotation + 3 + random.normal(0, 0.001, points.shape)


CLOUD = np.random.default_rng(0).random((40, 2))
MOTIF = CLOUD[:10] / 3
TWICE = np.vstack([MOTIF, MOTIF + 0.5, CLOUD[10:]])
REFLECTED = np.vstack([MOTIF, MOTIF * [-1, 1]])


@pytest.mark.parametrize(
    ("source", "target", "options", "count"),
    [
        (ring(3), ring(3), {}, 3),
        (ring(12), ring(12), {"motion": "similarity"}, 12),
        (grid(2, 2, 2), grid(2, 2, 2), {}, 8),
        (grid(7, 4), grid(7, 4), {}, 28),
        (grid(3, 3) / 2, grid(6, 6), {}, 9),
        (MOTIF, TWICE, {}, 10),
        (TWICE, MOTIF, {}, 10),
        (REFLECTED, REFLECTED, {"mirror": True}, 20),
    ],
)
def test_a_symmetric_or_repeated_pattern_has_one(source, target, options, count):
    target = seen(target)
    match = match_points(source, target, tolerance=0.005, **options)
    assert match.alternative.alternative is None
    assert np.mean(match.labels != match.alternative.labels) * len(source) >= count / 2
    for one in (match, match.alternative):
        misses = apply(one.transform, source)[one.pairs[:, 0]] - target[one.pairs[:, 1]]
        assert len(set(one.pairs[:, 1])) == count
        assert one.residuals == pytest.approx(np.linalg.norm(misses, axis=1))
        assert one.residuals.max() <= 0.005


def test_under_the_other_motions():
    shifted = match_points(MOTIF, seen(TWICE, 0), tolerance=0.005, motion="translation")
    assert {shifted.labels[0], shifted.alternative.labels[0]} == {0, 10}
    points = np.vstack([CLOUD[:15] - 0.5, 0.5 - CLOUD[:15]])
    bent = match_points(points, seen(points), tolerance=0.005, motion="deformable")
    assert np.mean(np.abs(bent.labels - bent.alternative.labels) == 15) >= 0.9


@pytest.mark.parametrize(
    ("points", "options"),
    [
        (np.vstack([ring(4), [0.2, 0.1]]), {}),
        (grid(6, 6)[1:], {}),
        (REFLECTED, {}),
        (grid(5, 5), {"pinned": [(0, 0)]}),
        (ring(8), {"scores": np.eye(8)}),
    ],
)
def test_one_point_a_pin_or_scores_settle_it(points, options):
    match = match_points(points, seen(points), tolerance=0.005, **options)
    assert (match.labels.tolist(), match.alternative) == (list(range(len(points))), None)


def test_twins_are_not_another_match():
    points = np.vstack([CLOUD[:10]] * 2)
    assert match_points(points, seen(points), tolerance=0.005).alternative is None


@pytest.mark.parametrize("shared", [0, 10, 30])
@pytest.mark.parametrize("dimension", [2, 3])
def test_random_clouds_have_none(shared, dimension):
    for seed in range(5):
        case = plant(seed, shared, 30 - shared, dimension, 0.004)
        assert match_points(case.source, case.target, tolerance=0.012).alternative is None


@pytest.mark.parametrize(("shape", "degrees"), [((6, 6), 2), ((6, 6), -40), ((9, 5), 80)])
@pytest.mark.parametrize("seed", range(2))
def test_a_tie_goes_to_the_smallest_turn(shape, degrees, seed):
    points = grid(*shape)
    match = match_points(points, seen(points, degrees, seed), tolerance=0.005, seed=seed)
    assert match.labels.tolist() == list(range(len(points)))


def test_many_sets_without_symmetry_have_no_warning():
    sets = [seen(CLOUD[:8], seed=seed) for seed in range(3)]
    assert match_many(sets, tolerance=0.006).warnings == ()


@pytest.mark.parametrize("pattern", [ring(12), grid(4, 4)])
@pytest.mark.parametrize("first", [0, 5, 10])
def test_the_labels_of_symmetric_sets_follow_one_motion_between_any_two(pattern, first):
    sets = [seen(pattern, seed=first + k) for k in range(5)]
    with pytest.warns(CoterieWarning, match="lets sets 0 and 1, among others, match in another"):
        found = match_many(sets, tolerance=0.006)
    assert len(found.warnings) == 1
    for i, j in itertools.combinations(range(5), 2):
        own, other = (sets[k][ends] for k, ends in zip((i, j), found.pairs(i, j).T, strict=True))
        matrix, shift = motions.fit(own, other, "rigid")
        assert len(own) == len(pattern)
        assert own @ matrix.T + shift == pytest.approx(other, abs=0.006)

import itertools

import numpy as np
import pytest
from scipy.stats import special_ortho_group

from coterie import CoterieWarning, InputError, match_many


def views(count, landmarks=14, seen=11, extra=3):
    """Sets that each see some landmarks and some points of their own (id -1), with the ids."""
    random = np.random.default_rng(0)
    world, sets, ids = random.random((landmarks, 3)), [], []
    for _ in range(count):
        own = random.permutation(np.r_[random.permutation(landmarks)[:seen], [-1] * extra])
        points = np.where(own[:, None] < 0, random.random((len(own), 3)), world[own])
        rotation = special_ortho_group.rvs(3, random_state=random)
        sets.append(points @ rotation + random.normal(0, 0.0005, points.shape))
        ids.append(own)
    return sets, ids


@pytest.mark.parametrize("count", [5, 18])
def test_equal_labels_are_the_same_landmark(count):
    sets, ids = views(count)
    found = match_many(iter(sets), tolerance=0.005)
    for first, second in itertools.combinations(range(count), 2):
        true = np.argwhere((ids[first][:, None] == ids[second]) & (ids[second] >= 0))
        assert found.pairs(first, second).tolist() == true.tolist()
    assert all((labels[own < 0] == -1).all() for labels, own in zip(found.labels, ids, strict=True))


def test_sets_that_share_too_little_are_joined_through_another():
    world = np.random.default_rng(1).random((17, 2))
    found = match_many([world[:9], world[8:] + 3, world - 1], tolerance=0.002)
    assert found.pairs(0, 1).tolist() == [[8, 0]]


def test_an_unrelated_or_empty_set_gets_no_labels():
    sets = [*views(2)[0], np.random.default_rng(5).random((12, 3)), []]
    with pytest.warns(CoterieWarning, match="get no labels: 2$"):
        labels = match_many(sets, tolerance=0.005).labels
    assert (labels[0] >= 0).sum() >= 8
    assert (labels[2].tolist(), labels[3].tolist()) == ([-1] * 12, [])


def test_no_sets_and_one_set():
    assert match_many([], tolerance=1).labels == []
    assert match_many([[[0, 0], [1, 1]]], tolerance=1).labels[0].tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([np.ones((3, 2)), np.ones((3, 3))], r"point_sets\[1\]: expected 2 coordinates"),
        (np.ones((3, 2)), r"point_sets\[0\]: expected points"),
        (7, "point_sets: expected a list of point sets"),
        (np.zeros((3, 20_000, 2)), "with candidates"),
        (np.zeros((1000, 100, 2)), "match fewer sets at a time"),
    ],
)
def test_bad_sets_are_named(sets, message):
    with pytest.raises(InputError, match=message):
        match_many(sets, tolerance=0.1)


def test_pairs_of_a_set_that_is_not_there():
    with pytest.raises(InputError, match="target: set 2 is out of range for 2 sets"):
        match_many([[], []], tolerance=1).pairs(0, 2)

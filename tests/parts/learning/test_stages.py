from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import minimize

from coterie import CoterieWarning, InputError
from coterie.parts import Dataset, PartDetector
from coterie.parts.creatures import creatures
from coterie.parts.learning import svm
from coterie.parts.learning.cliques import Parts, PatchGraph, find_parts
from coterie.parts.learning.components import components
from coterie.parts.learning.flips import align_flips
from coterie.parts.learning.patches import Patches, unit_rows
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.learning.salient import salient_parts, spanning_tree
from coterie.parts.learning.whitening import Whitener
from coterie.parts.workers import Workers


@pytest.fixture(scope="module")
def job():
    return prepare(creatures(4, 0), PRESETS["default"], Workers(1), 0)[0]


def test_ctrl_c_in_a_search_ends_the_learning(job, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    patches = random_patches(4, 5)
    parts = find_parts(job, patches)
    monkeypatch.setattr("coterie.search.routes.engines", interrupted)
    with pytest.raises(KeyboardInterrupt):
        salient_parts(replace(job, recipe=replace(job.recipe, part_distance=8)), patches, parts)


def random_patches(objects, each):
    random = np.random.default_rng(0)
    vectors = unit_rows(random.random((objects * each, 6), np.float32) ** 3)
    places = random.uniform(-1.2, 1.2, (objects * each, 2))
    return Patches(np.arange(objects + 1) * each, vectors, places, np.full((objects, 2), 10.0))


@pytest.mark.parametrize(("preset", "share"), [("default", 0.9999), ("paper", 0.85)])
def test_each_part_is_the_best_clique_of_its_anchor_or_near_it(job, preset, share):
    patches = random_patches(4, 5)
    near = np.linalg.norm(patches.places[:, None] - patches.places, axis=2) <= 2
    affinity = patches.vectors @ patches.vectors.T * near * (1 - np.eye(20))
    recipe = replace(PRESETS[preset], references=1, anchor_stride=1)
    parts = find_parts(replace(job, recipe=recipe), patches)
    assert parts.members[:, 0].tolist() == list(range(5))
    for members, weight in zip(*parts, strict=True):
        cliques = product(members[:1], *np.arange(5, 20).reshape(3, 5))
        best = max(affinity[np.ix_(clique, clique)].sum() for clique in cliques)
        assert weight >= share * best
        assert affinity[np.ix_(members, members)].sum() == pytest.approx(weight, rel=1e-5)


def test_a_shortlist_has_the_likest_near_patches_or_else_the_nearest():
    patches = random_patches(3, 30)
    patches.places[60:] += 50
    (items,) = PatchGraph(patches, stretched=False).shortlists(np.array([4]), 2)
    distances = np.linalg.norm(patches.places - patches.places[4], axis=1)
    similarity = np.where(distances <= 2, patches.vectors @ patches.vectors[4], -1)
    expected = {4, *30 + np.argsort(-similarity[30:60])[:2], *60 + np.argsort(distances[60:])[:2]}
    assert set(items) == expected


@pytest.mark.parametrize("preset", PRESETS)
def test_salient_parts_are_the_heaviest_that_keep_apart(job, preset):
    patches, weights = random_patches(1, 12), np.random.default_rng(1).random(12)
    recipe = replace(PRESETS[preset], parts=3, part_distance=1.1 * job.unit)
    chosen = salient_parts(
        replace(job, recipe=recipe), patches, Parts(np.arange(12)[:, None], weights)
    )
    allowed = [
        three
        for three in combinations(range(12), 3)
        if weights.argmax() in three
        and all(
            np.linalg.norm(a - b) > 1.1 for a, b in combinations(patches.places[list(three)], 2)
        )
    ]
    assert set(chosen[:, 0]) == set(max(allowed, key=lambda three: weights[list(three)].sum()))


def test_the_tree_joins_neighbours_even_at_distance_zero():
    places = np.array([[0, 0], [9, 0], [0, 0], [4, 0.0]])[:, None]
    edges = {tuple(edge) for edge in spanning_tree(places).tolist()}
    assert edges in ({(0, 2), (0, 3), (1, 3)}, {(0, 2), (2, 3), (1, 3)})


def test_objects_and_their_mirror_images_get_opposite_sides():
    drawn = creatures(2, 3)
    images = drawn.images + [image[:, ::-1] for image in drawn.images]
    boxes = drawn.boxes() + [
        [320, 0] * 2 + box[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] for box in drawn.boxes()
    ]
    (job,) = prepare(Dataset(images, boxes), PRESETS["default"], Workers(1), 0)
    sides = align_flips(job, job.examples, Whitener.fit(job))
    assert (sides[:2] != sides[2:]).all()


def test_fewer_components_than_were_asked_for_are_reported(job):
    asking = replace(job, recipe=replace(job.recipe, components=6))
    with pytest.warns(CoterieWarning) as issued:
        made = len(components(asking, Whitener.fit(job)))
    assert f'Only {made} of 6 components of "creature"' in str(issued[0].message)


def test_the_svm_reaches_the_optimum_of_its_dual():
    random = np.random.default_rng(0)
    signs = random.choice([-1.0, 1.0], 60)
    samples = (random.normal(size=(60, 70)) + 0.2 * signs[:, None]).astype(np.float32)
    costs, margins = random.uniform(0.001, 0.05, 60), random.uniform(0.5, 1.5, 60)
    weights, slack = svm.train(samples, signs, costs, margins, random)
    signed = signs[:, None] * samples
    dual = minimize(
        lambda a: (np.square(a @ signed).sum() / 2 - a @ margins, signed @ (a @ signed) - margins),
        np.zeros(60),
        jac=True,
        bounds=[(0, cost) for cost in costs],
    )
    assert weights @ weights / 2 + costs @ slack.clip(0) == pytest.approx(-dual.fun, rel=0.02)


def test_a_misspelt_class_is_named_with_its_photo():
    image, classes = np.zeros((60, 60, 3), np.uint8), ["washer"] * 3 + ["wahser"]
    with pytest.raises(InputError, match=r'found 1 \(in .*3.*; is it "washer"\?'):
        PartDetector().fit([image] * 4, [[5, 5, 50, 50]] * 4, classes)

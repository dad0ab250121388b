import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from coterie import InputError
from coterie.matching.labeling import METHODS, label_sites
from coterie.matching.structures import Structure, match_structures


def planar(seed, count=14, outliers=2):
    random = np.random.default_rng(seed)
    model, truth = 100 * random.random((count, 2)), random.permutation(count)
    scene = model[truth] + random.normal(0, 0.5, (count, 2))
    scene[:outliers], truth[:outliers] = 200 + 100 * random.random((outliers, 2)), -1
    return Structure.from_points(scene), Structure.from_points(model), truth


def test_annealing_beats_icm_and_the_default_beats_all():
    energies = {method: [] for method in METHODS}
    for seed in range(8):
        scene, model, truth = planar(seed)
        for method in METHODS:
            found = match_structures(scene, model, relation_noise=1, method=method, seed=seed)
            energies[method].append(found.energy)
            assert method != "auto" or (found.labels == truth).all()
    assert np.mean(energies["annealed-icm"]) < np.mean(energies["icm"])
    assert np.mean(energies["annealed-relaxation"]) < np.mean(energies["relaxation"])
    assert energies["auto"] == pytest.approx(np.min(list(energies.values()), axis=0))


@pytest.mark.parametrize("cap", [None, 3.0, np.inf])
def test_costs_are_gaussian(cap):
    random = np.random.default_rng(0)
    sizes, points = random.random((2, 5, 2)), random.random((2, 5, 2))
    scene, model = map(Structure.from_points, points, sizes)
    unary = (((sizes[0][:, None] - sizes[1]) / [0.3, 0.6]) ** 2 / 2).sum(axis=2)
    binary = np.subtract.outer(scene.relations[..., 0], model.relations[..., 0]) ** 2 / 0.02
    expected = label_sites(unary, np.minimum(binary, cap or 8), null_site=4, null_pair=2)
    found = match_structures(
        scene, model, property_noise=[0.3, 0.6], relation_noise=0.1, pair_cap=cap
    )
    assert found.energy == pytest.approx(expected.energy)


def test_angles_wrap_and_labels_may_be_shared():
    scene, model = Structure([359, 2, 90]), Structure([180, 1])
    noise = {"property_noise": 2, "one_to_one": False}
    assert match_structures(scene, model, **noise).labels.tolist() == [-1, 1, -1]
    assert match_structures(scene, model, **noise, property_period=360).labels.tolist() == [
        1,
        1,
        -1,
    ]


def test_neighbourhoods_let_parts_move_apart():
    model = 10 * np.random.default_rng(0).random((12, 2))
    scene = Structure.from_points(model + 100 * (np.arange(12)[:, None] >= 6))
    near = scene.relations[..., 0] < 20
    found = match_structures(
        scene, Structure.from_points(model), relation_noise=0.01, neighbours=near
    )
    assert found.labels.tolist() == list(range(12))


def test_directed_relations():
    heights = np.array([0.0, 1, 2, 3])
    scene, model = (Structure(relations=h[:, None] - h) for h in (heights[::-1], heights))
    assert match_structures(scene, model, relation_noise=0.1).labels.tolist() == [3, 2, 1, 0]


def test_empty_structures():
    none, some = Structure.from_points(np.zeros((0, 2))), Structure.from_points(np.eye(2))
    assert match_structures(none, some, relation_noise=1).labels.tolist() == []
    assert match_structures(some, none, relation_noise=1).labels.tolist() == [-1, -1]


def test_distances_do_not_overflow():
    far = Structure.from_points([[0, 0], [3e200, 4e200]])
    assert far.relations[0, 1, 0] == pytest.approx(5e200)


SMALL, LARGE = Structure.from_points(np.eye(3)), Structure.from_points(np.arange(300))
HUGE = Structure(np.arange(100_000))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Structure(), "properties, relations or both"),
        (lambda: Structure([1, 2], np.zeros((3, 3))), "expected 2 rows and columns"),
        (lambda: Structure([1, np.nan]), r"properties\[1\]"),
        (lambda: match_structures(np.eye(3), SMALL), "scene: expected a Structure"),
        (lambda: match_structures(SMALL, SMALL), "relation_noise"),
        (lambda: match_structures(SMALL, SMALL, relation_noise=0), "positive"),
        (lambda: match_structures(SMALL, SMALL, relation_noise=[1, 2]), "one number or 1"),
        (lambda: match_structures(SMALL, Structure([1]), relation_noise=1), "components"),
        (lambda: match_structures(LARGE, LARGE, relation_noise=1), "pass fewer neighbours"),
        (lambda: match_structures(HUGE, HUGE, property_noise=1), "4,000,000 site costs"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("one_to_one", [True, False])
def test_properties_alone_are_an_exact_assignment(one_to_one):
    scene, model = np.random.default_rng(0).random((2, 600))
    found = match_structures(
        Structure(scene), Structure(model), property_noise=0.002, one_to_one=one_to_one
    )
    costs = np.minimum((np.subtract.outer(scene, model) / 0.002) ** 2 / 2, 2)
    least = costs[linear_sum_assignment(costs)] if one_to_one else costs.min(axis=1)
    assert found.energy == pytest.approx(least.sum())
    assert (np.bincount(found.labels[found.labels >= 0]).max() == 1) == one_to_one

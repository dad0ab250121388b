import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from coterie import match_points
from planting import apply, plant

GLOBAL = ["translation", "rigid", "similarity"]


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("motion", GLOBAL)
def test_pairs_transform_and_residuals(motion, dimension):
    case = plant(1, 14, 10, dimension, 0.001, motion=motion)
    before = case.source.copy(), case.target.copy()
    match = match_points(case.source, case.target, tolerance=0.005, motion=motion)
    assert match.labels.tolist() == case.truth.tolist()
    assert match.transform == pytest.approx(case.transform, abs=0.005)
    misses = apply(match.transform, case.source[:14]) - case.target[match.labels[:14]]
    assert match.residuals == pytest.approx(np.linalg.norm(misses, axis=1))
    assert (match.significant, match.note) == (True, None)
    assert np.array_equal(before, (case.source, case.target))


@pytest.mark.parametrize("dimension", [2, 3])
def test_ten_points_among_thirty_outliers(dimension):
    good = significant = 0
    for seed in range(20):
        case = plant(seed, 10, 30, dimension, 0.004)
        match = match_points(case.source, case.target, tolerance=0.012)
        good += case.right(match) >= 8 and case.wrong(match) <= 2
        significant += match.significant
    assert min(good, significant) >= 18


@pytest.mark.parametrize("dimension", [2, 3])
def test_five_hundred_points_in_little_memory(dimension):
    case = plant(0, 350, 150, dimension, 0.001)
    match_points(case.source[:5], case.target[:5], tolerance=0.004)
    tracemalloc.start()
    match = match_points(case.source, case.target, tolerance=0.004)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert case.right(match) >= 0.97 * max(350, len(match.pairs))
    assert peak < 50e6


@pytest.mark.parametrize(("shared", "dimension"), [(40, 2), (40, 3), (200, 2)])
def test_deformable(shared, dimension):
    case = plant(2, shared, shared // 4, dimension, 0.002, motion="deformable")
    match = match_points(case.source, case.target, tolerance=0.008, motion="deformable")
    assert case.right(match) >= 0.95 * max(shared, len(match.pairs))
    assert (match.transform, match.significant) == (None, True)
    assert match.residuals.max() <= 0.008


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("motion", ["rigid", "similarity"])
@pytest.mark.filterwarnings("ignore:A mirror image")
def test_mirror_images_match_only_when_asked(motion, dimension):
    case = plant(3, 12, 3, dimension, 0.001, motion=motion, mirror=True)
    proper = match_points(case.source, case.target, tolerance=0.005, motion=motion)
    assert case.right(proper) <= 5
    assert proper.transform is None or np.linalg.det(proper.transform) > 0
    match = match_points(case.source, case.target, tolerance=0.005, motion=motion, mirror=True)
    assert match.labels.tolist() == case.truth.tolist()
    assert match.transform == pytest.approx(case.transform, abs=0.01)


@pytest.mark.parametrize("motion", ["rigid", "deformable"])
def test_allowing_a_mirror_does_not_force_one(motion):
    case = plant(4, 15, 2, 2, 0.001, motion=motion)
    match = match_points(case.source, case.target, tolerance=0.01, motion=motion, mirror=True)
    assert match.labels.tolist() == case.truth.tolist()


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e12, 0), (1, 5e6)])
def test_units_and_origin_do_not_matter(unit, origin):
    case = plant(5, 12, 8, 2, 0.001)
    source, target = unit * case.source + origin, unit * case.target - origin
    match = match_points(source, target, tolerance=0.005 * unit)
    assert match.labels.tolist() == case.truth.tolist()
    assert (
        np.abs(apply(match.transform, source[:12]) - target[case.truth[:12]]).max() < 0.005 * unit
    )


def test_a_small_pattern_in_a_large_set_either_way():
    case = plant(6, 300, 0, 2, 0.001)
    forward = match_points(case.source[:12], case.target, tolerance=0.004)
    backward = match_points(case.target, case.source[:12], tolerance=0.004)
    assert forward.labels.tolist() == case.truth[:12].tolist()
    assert backward.labels[case.truth[:12]].tolist() == list(range(12))


@pytest.mark.parametrize("shape", [(6, 4), (22, 14)])
def test_a_grid_is_matched_whole(shape):
    grid = np.indices(shape).reshape(2, -1).T
    target = np.random.default_rng(0).permutation(grid) @ [[0.8, 0.6], [-0.6, 0.8]]
    assert len(match_points(grid, target, tolerance=0.05).pairs) == len(grid)


def test_a_seed_gives_one_answer():
    case = plant(7, 0, 25)
    first, second = (match_points(case.source, case.target, tolerance=0.02) for _ in range(2))
    assert (first.labels.tolist(), first.p_value) == (second.labels.tolist(), second.p_value)


def test_ctrl_c_in_one_step_ends_the_whole_match(monkeypatch):
    stopped = SimpleNamespace(stop_reason="interrupted")
    monkeypatch.setattr("coterie.search.solver.solve", lambda *_, **__: stopped)
    with pytest.raises(KeyboardInterrupt):
        match_points(*plant(0, 10, 0)[:2], tolerance=0.01)

import warnings

import numpy as np
import pytest

from coterie import CoterieWarning, match_many, match_points
from planting import plant

POINTS = np.random.default_rng(1).random((100, 2))


@pytest.mark.parametrize(
    ("motion", "matrix", "advice"),
    [
        ("rigid", np.eye(2) * 1.01, '"similarity", which has 100 pairs'),
        ("translation", np.eye(2) * 1.01, "at a scale of 1.01."),
        ("translation", [[1, 0.01], [-0.01, 1]], '"rigid", which has 100 pairs'),
    ],
)
def test_too_strict_a_motion_is_pointed_out(motion, matrix, advice):
    with pytest.warns(CoterieWarning, match=advice):
        match = match_points(POINTS, POINTS @ matrix, tolerance=0.002, motion=motion)
    assert match.significant
    assert len(match.pairs) < 40
    assert advice in str(match.warnings[0])


def test_a_small_shared_part_is_not():
    case = plant(0, 15, 45, 2, 0.001)
    match = match_points(case.source, case.target, tolerance=0.004)
    assert (match.significant, match.warnings) == (True, ())


def test_exchanged_axes_of_a_nearly_level_survey_are_pointed_out():
    survey = np.random.default_rng(0).random((40, 3)) * [200, 200, 0.3]
    with pytest.warns(CoterieWarning, match="A mirror image has 40 pairs.*mirror=True"):
        match = match_points(survey, survey[:, [1, 0, 2]], tolerance=0.03)
    assert not match.significant and len(match.pairs) < 20


def test_a_filter_can_escalate_a_warning_but_not_hide_it_from_the_result():
    with warnings.catch_warnings(action="error"), pytest.raises(CoterieWarning):
        match_points(POINTS, POINTS * 1.01, tolerance=0.002)
    with warnings.catch_warnings(action="ignore"):
        assert len(match_points(POINTS, POINTS * 1.01, tolerance=0.002).warnings) == 1


def test_many_sets_say_which_two_and_say_it_once():
    with pytest.warns(CoterieWarning, match="Sets 0 and 2: The match holds only locally"):
        found = match_many([POINTS, POINTS + 1, POINTS * 1.01], tolerance=0.002)
    assert len(found.warnings) == 1


@pytest.mark.parametrize(("tolerance", "advice"), [(1.5, "has 150 pairs"), (None, "")])
def test_a_stretched_axis_is_pointed_out(tolerance, advice):
    random = np.random.default_rng(0)
    beads = random.random((150, 3)) * [500, 500, 200]
    target = beads * [1, 1, 1.1] + random.normal(0, 0.3, beads.shape)
    with pytest.warns(CoterieWarning, match=f'"affine", which {advice}'):
        match_points(beads, target, tolerance=tolerance)


def test_a_bend_is_pointed_out():
    with pytest.warns(CoterieWarning, match='"deformable"'):
        match_points(POINTS, POINTS + 0.01 * np.sin(7 * POINTS[:, ::-1]), tolerance=0.006)


def test_another_unit_is_pointed_out():
    with pytest.warns(CoterieWarning, match="similarity.*scale of 25.4"):
        assert not match_points(POINTS[:20], 25.4 * POINTS[:20], tolerance=0.01).significant

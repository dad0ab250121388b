import numpy as np
import pytest

from coterie import match_points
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
def test_too_strict_a_motion_is_pointed_out(motion, matrix, advice, caplog):
    match = match_points(POINTS, POINTS @ matrix, tolerance=0.002, motion=motion)
    assert match.significant
    assert len(match.pairs) < 40
    assert advice in caplog.text


def test_a_small_shared_part_is_not(caplog):
    case = plant(0, 15, 45, 2, 0.001)
    assert match_points(case.source, case.target, tolerance=0.004).significant
    assert "locally" not in caplog.text


def test_exchanged_axes_of_a_nearly_level_survey_are_pointed_out(caplog):
    survey = np.random.default_rng(0).random((40, 3)) * [200, 200, 0.3]
    match = match_points(survey, survey[:, [1, 0, 2]], tolerance=0.03)
    assert match.significant and len(match.pairs) < 20
    assert "A mirror image has 40 pairs" in caplog.text

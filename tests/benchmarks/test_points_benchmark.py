import numpy as np
import pytest

from benchmarks.points import cases


def test_planted_partners_keep_their_distances():
    case = cases.planted(0, 10, 30, 3, 0.0)
    pairs = np.column_stack([np.arange(40), case.truth])[case.truth >= 0]
    ours, theirs = case.source[pairs[:, 0]], case.target[pairs[:, 1]]
    assert (case.tally(pairs), len(case.target)) == ((10, 0, 10), 40)
    lengths = [np.linalg.norm(points[:, None] - points, axis=2) for points in (ours, theirs)]
    assert lengths[0] == pytest.approx(lengths[1])


def test_each_house_frame_lacks_its_own_landmarks():
    case = cases.house([np.arange(60).reshape(30, 2)] * 2, 0, 1, 5)
    shared = case.truth >= 0
    assert (len(case.source), len(case.target), shared.sum()) == (25, 25, 20)
    assert (case.source[shared] == case.target[case.truth[shared]]).all()

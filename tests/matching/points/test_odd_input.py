import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from coterie import InputError, match_points

POINTS = np.array([[0, 0], [4, 0], [1, 3.0]])
MOTIONS = ["translation", "rigid", "similarity", "affine", "homography", "deformable"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"target": np.ones((3, 3))}, "target: expected 2 coordinates a point as in source"),
        ({"source": [[0, 0], [1, np.nan]]}, r"source\[1, 1\]: expected a finite number"),
        ({"source": np.ones((2, 9))}, "transpose it"),
        ({"source": [1, 2]}, r"source: expected points of shape \(n, 2\) or \(n, 3\)"),
        ({"source": [[0, 0], [1]]}, "source: expected rows of equal length"),
        ({"target": [["a", "b"]]}, r"target\[0, 0\]: expected a finite number"),
        *(({"tolerance": bad}, "tolerance: expected a positive") for bad in (0, -1, np.nan, "1")),
        ({"tolerance": 1e-300}, "tolerance: 1e-300 is lost in rounding"),
        ({"target": [[1e308, 0]] * 2}, "target: expected coordinates up to 1e"),
        ({"motion": "elastic"}, "motion: expected one of translation, rigid"),
        ({"motion": "translation", "mirror": True}, "mirror: a translation cannot"),
        ({"candidates": [(0, 3)]}, r"candidates, in the target: index 3 is out of range"),
        ({"candidates": [0, 1]}, "candidates: expected .source, target. pairs"),
        ({"pinned": [(0.5, 1)]}, "pinned, in the source: expected item indices"),
        ({"candidates": [(0, 0)], "scores": [1, 2]}, "scores: expected 1 numbers"),
        ({"scores": [1, 2, 3]}, r"scores: without candidates, expected shape \(3, 3\)"),
        ({"source": np.zeros((20_000, 2)), "target": np.zeros((20_000, 2))}, "with candidates"),
        (
            {"source": np.zeros((100_001, 2)), "motion": "deformable"},
            "deformable points is past the limit",
        ),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(InputError, match=message):
        match_points(**{"source": POINTS, "target": POINTS, "tolerance": 0.1, **change})


@pytest.mark.parametrize(
    "change", [{"source": []}, {"target": np.zeros((0, 2))}, {"candidates": []}]
)
def test_nothing_to_match(change):
    arguments = {"source": POINTS, "target": POINTS, **change}
    match = match_points(**arguments, tolerance=0.1)
    assert match.labels.tolist() == [-1] * len(arguments["source"])
    assert (match.pairs.shape, match.transform, match.significant) == ((0, 2), None, False)
    assert "no points match" in match.note


def test_one_point_fixes_a_translation_only():
    shifted = match_points([[1, 2]], [[4, 6]], tolerance=0.1, motion="translation")
    assert (shifted.transform[:2, 2].tolist(), shifted.significant) == ([3, 4], False)
    turned = match_points([[1, 2]], [[4, 6]], tolerance=0.1)
    assert (turned.labels.tolist(), turned.transform) == ([0], None)
    assert "only one pair" in turned.note


def test_collinear_points_fix_a_motion_in_the_plane_but_not_in_space():
    steps = np.array([[0], [1], [3], [7], [12.0]])
    flat = match_points(steps * [1, 0], steps * [0.6, 0.8], tolerance=0.01)
    assert flat.transform[:2, :2] == pytest.approx(np.array([[0.6, -0.8], [0.8, 0.6]]))
    spatial = match_points(steps * [1, 0, 0], steps * [0, 0, 1], tolerance=0.01)
    assert (spatial.labels.tolist(), spatial.transform) == ([0, 1, 2, 3, 4], None)
    assert "collinear" in spatial.note


def test_duplicates_are_matched_once_each_and_prove_nothing():
    match = match_points(np.ones((12, 2)), np.zeros((9, 2)), tolerance=0.1)
    assert (len(match.pairs), match.transform, match.significant) == (9, None, False)
    assert "at one place" in match.note


@st.composite
def jobs(draw):
    dimension = draw(st.sampled_from([2, 3]))
    shapes = st.tuples(st.integers(1, 7), st.just(dimension))
    source, target = (draw(arrays(float, shapes, elements=st.integers(-3, 3))) for _ in range(2))
    pair = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    pinned = draw(st.lists(pair, max_size=3, unique_by=(lambda p: p[0], lambda p: p[1])))
    motion = draw(st.sampled_from(MOTIONS))
    return {
        "source": source,
        "target": target,
        "tolerance": draw(st.sampled_from([None, 1e-9, 0.01, 0.7, 2, 1e9])),
        "motion": motion,
        "mirror": motion != "translation" and draw(st.booleans()),
        "candidates": draw(st.none() | st.lists(pair, max_size=12)),
        "priority": draw(st.sampled_from([None, (source[:, 0], target[:, 1])])),
        "features": draw(st.sampled_from([None, (source, target)])),
        "pinned": pinned,
        "forbidden": [p for p in draw(st.lists(pair, max_size=4)) if p not in pinned],
    }


@settings(max_examples=80)
@given(jobs())
@pytest.mark.filterwarnings("error", "ignore::coterie.CoterieWarning")
def test_every_answer_keeps_the_rules(job):
    match = match_points(**job)
    for one in filter(None, (match, match.alternative)):
        check_rules(one, job)


def check_rules(match, job):
    pairs = list(map(tuple, match.pairs.tolist()))
    free = np.array([pair not in job["pinned"] for pair in pairs], bool)
    assert len({target for _, target in pairs}) == len(pairs)
    assert set(job["pinned"]) <= set(pairs)
    assert set(job["forbidden"]).isdisjoint(pairs)
    assert job["candidates"] is None or set(pairs) <= {*job["candidates"], *job["pinned"]}
    assert (match.residuals[free] <= (match.tolerance or 0) * (1 + 1e-9)).all()
    assert 0 <= match.p_value <= 1
    if match.transform is None:
        assert match.note or job["motion"] == "deformable"
    else:
        misses = match.apply(job["source"][match.pairs[:, 0]])
        misses -= job["target"][match.pairs[:, 1]]
        assert match.residuals == pytest.approx(np.linalg.norm(misses, axis=1), abs=1e-5)
        assert job["mirror"] or np.linalg.det(match.transform) > 0 or job["motion"] == "homography"


def test_data_frames_go_by_their_titles():
    source = pd.DataFrame(np.random.default_rng(0).random((8, 2)), columns=["x", "y"])
    match = match_points(source, source[["y", "x"]], tolerance=0.001)
    assert match.transform == pytest.approx(np.eye(3))

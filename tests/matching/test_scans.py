import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from coterie import CoterieWarning, InputError, match_scans
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle

TURN = Rotation.from_rotvec([2, -1, 0.5]).as_matrix()


def landscape(seed, west=0.0, height=0.03):
    """Each `west` gives other samples of the seed's hills."""
    random = np.random.default_rng(seed)
    waves, phases = random.normal(0, 6, (2, 12)), 6 * random.random(12)
    ground = np.random.default_rng([seed, int(100 * west)]).random((3000, 2)) + np.array([west, 0])
    return np.c_[ground, height * np.sin(ground @ waves + phases).sum(axis=1)]


def test_a_pose_with_gaps_and_map_coordinates():
    source, target = landscape(0, 0.3), landscape(0) + 5e6
    moved = source @ TURN - 100
    moved[::10], target[5] = np.nan, np.inf
    match = match_scans(moved, target)
    assert np.nanmax(np.abs(match.apply(moved) - source - 5e6)) < 0.003
    assert (match.significant, match.overlap) == (True, pytest.approx(0.65, abs=0.1))
    misses = match.apply(moved[match.pairs[:, 0]]) - target[match.pairs[:, 1]]
    assert match.residuals == pytest.approx(np.linalg.norm(misses, axis=1), abs=1e-6)
    assert len(set(match.pairs[:, 1])) == len(match.pairs) > 1000


@pytest.mark.parametrize("height", [0.0, 0.003, 0.03])
def test_unrelated_surfaces(height):
    assert not match_scans(landscape(1, 0, height), landscape(2, 0, height)).significant


def test_a_mirror_image_is_no_match():
    with pytest.warns(CoterieWarning, match="mirror image"):
        assert not match_scans(landscape(0, 0.1) * [-1, 1, 1], landscape(0)).significant


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": np.ones((50, 2))}, r"source: expected a scan of shape \(n, 3\)"),
        ({"target": np.full((50, 3), np.nan)}, "target: expected a scan of at least 30 points"),
        ({"source": np.ones((50, 3))}, "source thins to 1 points"),
        ({"target": 1000 * landscape(0)}, "check that the scans have one unit"),
        ({"voxel": -1}, "voxel: expected a positive"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        match_scans(**{"source": landscape(0), "target": landscape(0), **change})


def test_lidar(data):
    source, target = (
        read_points(data / f"points/lidar/{side}.ply", TableStyle(), scan=True).points
        for side in ("source", "target")
    )
    pose, match = np.loadtxt(data / "points/lidar/pose.txt"), match_scans(source @ TURN, target)
    misses = match.apply(source @ TURN) - source @ pose[:3, :3].T - pose[:3, 3]
    assert match.significant
    assert np.median(np.linalg.norm(misses, axis=1)) < 0.1

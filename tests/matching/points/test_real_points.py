import numpy as np
import pytest

from coterie import match_many, match_points
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle


def points(path):
    return read_points(path, TableStyle()).points


def degrees_between(first, second):
    return np.degrees(np.arccos(min((np.trace(first @ second.T) - 1) / 2, 1)))


def row_by_row(source, target, **options):
    candidates = np.arange(len(source)).repeat(2).reshape(-1, 2)
    return match_points(source, target, candidates=candidates, **options)


@pytest.mark.parametrize(("removed", "share"), [(0, 0.98), (5, 0.93)])
def test_house(data, removed, share):
    random, right, found = np.random.default_rng(0), 0, 0
    for gap in range(10, 100, 10):
        ids = random.permutation(30)
        ours, theirs = ids[removed:], random.permutation(ids[: 30 - removed])
        source, target = (points(data / f"points/house/house{k}.txt") for k in (8, 8 + gap))
        match = match_points(source[ours], target[theirs], tolerance=10, motion="deformable")
        right += (ours[match.pairs[:, 0]] == theirs[match.pairs[:, 1]]).sum()
        found += len(match.pairs)
        assert match.significant
    assert right >= share * max(found, 9 * (30 - 2 * removed))


def test_house_frames_share_labels(data):
    orders = [np.random.default_rng(k).permutation(30) for k in range(5)]
    frames = [points(data / f"points/house/house{1 + 22 * k}.txt")[orders[k]] for k in range(5)]
    labels = match_many(frames, tolerance=10, motion="deformable").labels
    by_landmark = np.array([labels[k][np.argsort(orders[k])] for k in range(5)])
    assert ((by_landmark == by_landmark[0]) & (by_landmark >= 0)).mean() >= 0.98


def test_indoor_scan(data):
    rows = np.loadtxt(data / "points/indoor-scan/correspondences.txt")
    pose = np.loadtxt(data / "points/indoor-scan/pose.txt")
    match = row_by_row(rows[:, :3], rows[:, 3:], tolerance=0.1)
    assert degrees_between(match.transform[:3, :3], pose[:3, :3]) < 6
    assert np.linalg.norm(match.transform[:3, 3] - pose[:3, 3]) < 0.15
    assert match.significant


@pytest.mark.parametrize("number", range(1, 7))
def test_similarity(data, number):
    folder = data / f"points/similarity/benchmark_{number}"
    tolerance = float((folder / "parameters.txt").read_text().split()[-1])
    sets = points(folder / "src.ply"), points(folder / "dst.ply")
    transform = row_by_row(*sets, tolerance=tolerance, motion="similarity").transform
    scale, rotation = (
        np.linalg.norm(transform[0, :3]),
        np.loadtxt(folder / "R_ref.csv", delimiter=","),
    )
    assert scale == pytest.approx(np.loadtxt(folder / "s_ref.csv"), rel=0.01)
    assert degrees_between(transform[:3, :3] / scale, rotation) < 1
    assert transform[:3, 3] == pytest.approx(np.loadtxt(folder / "t_ref.csv"), abs=0.02)

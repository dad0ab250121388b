"""Star fields, scans, neurons and an outline, with default settings."""

import json
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

import coterie
from benchmarks.solver.markdown import duration, table
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle
from coterie.matching.points.motions import moved

_POSES, _SEEDS = 4, 10


def timed(function, *arguments, **settings):
    began = time.process_time()
    with warnings.catch_warnings(action="ignore", category=coterie.CoterieWarning):
        return function(*arguments, **settings), time.process_time() - began


def _peer(python, **arrays):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "job.npz", **arrays)
        command = [python, "-I", Path(__file__).with_name("outside.py"), path]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
    matrix, seconds = json.loads(printed.splitlines()[-1])
    return matrix and np.array(matrix), seconds


def _miss(matrix, points, places):
    return (
        np.inf
        if matrix is None
        else np.median(np.linalg.norm(moved(matrix, points) - places, axis=1))
    )


def stars(data, python):
    def read(*names):
        return [pd.read_csv(data / f"points/{name}.csv") for name in names]

    sky, photo, truth = read("dipper/tycho", "dipper/photo", "dipper/truth_pairs")
    sky["flux"] = -sky.mag
    ends = sky.loc[truth.tycho_row], photo.loc[truth.photo_row]
    jobs = {
        f"dipper, {cut} degrees": (sky[np.hypot(sky.x, sky.y) < cut], photo, *ends)
        for cut in (20, 30, 60)
    }
    old, new, truth = read("m44/plate1910", "m44/plate1975", "m44/truth_pairs")
    jobs["m44"] = old, new, old.loc[truth.row1910], new.loc[truth.row1975]
    rows = []
    for name, frames in jobs.items():
        source, target, *ends = (frame[["x", "y"]].to_numpy() for frame in frames)
        fluxes = frames[0].flux, frames[1].flux
        match, seconds = timed(
            coterie.match_points, source, target, motion="similarity", priority=fluxes
        )
        matrix, took = _peer(python, source=source, target=target)
        ours = [len(match.pairs), f"{match.tolerance:.1f}", "yes" if match.significant else "no"]
        ours += [f"{_miss(match.transform, *ends):.2f}", duration(seconds)]
        theirs = "fails" if matrix is None else f"{_miss(matrix, *ends):.2f}"
        rows.append([name, f"{len(source):,} and {len(target):,}", *ours, theirs, duration(took)])
    header = ["Field", "Stars", "Pairs", "Tolerance found", "Significant", "Error", "Time"]
    return table("Star fields", [*header, "astroalign's error", "Time"], rows)


def scans(data, python):
    rows, random = [], np.random.default_rng(100)
    for name, suffix in (("bunny-scans", "xyz"), ("lidar", "ply")):
        folder = data / "points" / name
        source, target = (
            read_points(folder / f"{side}.{suffix}", TableStyle(), scan=True).points
            for side in ("source", "target")
        )
        places, runs = moved(np.loadtxt(folder / "pose.txt"), source), []
        coterie.match_scans(source[::50], target[::50])  # Loads the kernels.
        for _ in range(_POSES):
            start = Rotation.random(rng=random).apply(source) + random.normal(
                0, 5 * source.std(), 3
            )
            match, seconds = timed(coterie.match_scans, start, target)
            matrix, took = _peer(python, source=start, target=target, voxel=match.tolerance)
            misses = [1000 * _miss(own, start, places) for own in (match.transform, matrix)]
            runs.append([*misses, seconds, took, match.significant])
        ours, theirs, seconds, took, significant = np.transpose(runs)
        rows.append([name, f"{significant.sum():.0f} of {_POSES}", f"{match.overlap:.0%}"])
        for errors, times in ((ours, seconds), (theirs, took)):
            rows[-1] += [f"{errors.max():.2g} mm", duration(np.median(times))]
    header = ["Scans", "Significant", "Overlap", "Worst error", "Time", "Open3D's worst", "Time"]
    return table("Raw scans", header, rows)


def _hills(random):
    ground, waves = random.random((8000, 2)), random.normal(0, random.uniform(2, 8), (2, 8))
    return np.c_[ground, 0.03 * np.sin(ground @ waves + 6 * random.random(8)).sum(axis=1)]


def _pebble(random):
    points = random.normal(size=(8000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    bumps = np.sin(points @ random.normal(0, 2, (3, 6)) + 6 * random.random(6)).sum(axis=1)
    return points * (1 + random.uniform(0, 0.1) * bumps[:, None]) * random.uniform(1, 1.3, 3)


def _room(random):
    def box(count, size):
        points = random.random((count, 3))
        points[np.arange(count), random.integers(3, size=count)] = random.integers(2, size=count)
        return points * size + random.normal(0, 0.004, points.shape)

    things = [
        box(1500, random.uniform(0.5, 1.5, 3)) + random.random(3) * [3, 3, 0] for _ in range(4)
    ]
    return np.vstack([box(15_000, [*random.uniform(4, 6, 2), 2.5]), *things])


def unrelated_scans():
    rows, random = [], np.random.default_rng(100)
    for name, draw in {
        "Hills": _hills,
        "Pebbles": _pebble,
        "Rooms of one height, with four boxes": _room,
    }.items():
        found = [timed(coterie.match_scans, draw(random), draw(random))[0] for _ in range(20)]
        overlap = np.median([match.overlap for match in found])
        rows.append([name, len(found), f"{overlap:.0%}", sum(match.significant for match in found)])
    return table("Unrelated scans", ["Surfaces", "Pairs", "Median overlap", "Significant"], rows)


def deformed(data):
    worms = [pd.read_csv(data / f"points/neurons/{side}.csv") for side in ("source", "target")]
    cells, colours = ([worm.iloc[:, part] for worm in worms] for part in (slice(1, 4), slice(4, 8)))
    same = worms[0].neuron.to_numpy(object)[:, None] == worms[1].neuron.to_numpy(object)
    fish = [np.loadtxt(data / f"points/fish/{side}.txt") for side in ("source", "target")]
    rows = []
    for name, sets, truth, seeds, settings in [
        ("neurons, tolerance 3", cells, same, _SEEDS, {"tolerance": 3}),
        ("neurons, no tolerance", cells, same, 2, {}),
        ("neurons, tolerance 3, colours", cells, same, 2, {"tolerance": 3, "features": colours}),
        ("fish, tolerance 0.05", fish, np.eye(91, dtype=bool), _SEEDS, {"tolerance": 0.05}),
    ]:
        runs = [
            timed(coterie.match_points, *sets, motion="deformable", seed=k, **settings)
            for k in range(seeds)
        ]
        right = ", ".join(str(truth[tuple(match.pairs.T)].sum()) for match, _ in runs)
        significant = f"{sum(match.significant for match, _ in runs)} of {seeds}"
        rows.append(
            [name, truth.sum(), right, significant, duration(np.median([s for _, s in runs]))]
        )
    return table(
        "Deformed sets", ["Points", "Known pairs", "Right, by seed", "Significant", "Time"], rows
    )

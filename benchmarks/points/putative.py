"""Poses from putative matches in space."""

import time

import numpy as np

import coterie
from benchmarks.points.cases import pose_error
from benchmarks.solver.markdown import duration, table
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle


def poses(data):
    matches = np.loadtxt(data / "points/indoor-scan/correspondences.txt")
    pose = np.loadtxt(data / "points/indoor-scan/pose.txt")
    rows = [_row("indoor-scan", matches[:, :3], matches[:, 3:], pose, 0.1, "rigid")]
    for folder in sorted((data / "points/similarity").iterdir()):
        sets = [read_points(folder / name, TableStyle()).points for name in ("src.ply", "dst.ply")]
        rotation, scale, shift = (np.loadtxt(folder / f"{k}_ref.csv", delimiter=",") for k in "Rst")
        pose = np.column_stack([scale * rotation, shift])
        bound = float((folder / "parameters.txt").read_text().split()[-1])
        rows.append(_row(f"similarity/{folder.name}", *sets, pose, bound, "similarity"))
    header = ["Case", "Candidates", "Significant", "Degrees", "Shift", "Scale", "Time"]
    return table("Pose errors from putative matches, the worst of 20 seeds", header, rows)


def _row(name, source, target, pose, tolerance, motion):
    candidates, runs = np.arange(len(source)).repeat(2).reshape(-1, 2), []
    for seed in range(20):
        started = time.process_time()
        match = coterie.match_points(
            source, target, tolerance=tolerance, motion=motion, candidates=candidates, seed=seed
        )
        seconds = time.process_time() - started
        runs.append([*pose_error(match.transform, pose), seconds, not match.significant])
    angle, shift, scale, seconds, doubted = np.max(runs, axis=0)
    errors = f"{angle:.2f}", f"{shift:.3f}", f"{scale:.1%}"
    return [name, f"{len(source):,}", "no" if doubted else "yes", *errors, duration(seconds)]

"""The Oxford photos, beside OpenCV's MAGSAC."""

import time

import cv2
import numpy as np

import coterie
from benchmarks.points.real import timed
from benchmarks.solver.markdown import duration, table
from coterie._base.images import read_image
from coterie.matching.photos import keypoints
from coterie.matching.points.motions import moved

_TRUE = 3.0
_LEDGE = 515
"""Below this row of graf's first view, the wall leaves the plane of the true homography."""


def oxford(data):
    rows, planar = [], []
    for name, first, second, errors in _pairs(data):
        ours, usual = keypoints(first, second), _ratio_test(first, second)
        runs = [_coterie(ours._asdict()), _magsac(usual), _magsac(_best(ours)), _coterie(usual)]
        cells = [_cell(errors(*ends)) for *ends, _ in runs]
        rows.append([name, *cells, duration(runs[0][2]), duration(runs[1][2])])
        if name in ("graf 1-3", "graf 1-4"):
            above = [errors(source, target)[source[:, 1] < _LEDGE] for source, target, _ in runs]
            planar.append([name, *map(_cell, above)])
    header = ["Views", "Coterie, deformable", "MAGSAC", "MAGSAC, Coterie's keypoints"]
    header.append("Coterie, MAGSAC's candidates")
    times = ["Coterie's time", "MAGSAC's time"]
    whole = table("Photos: true matches (precision)", header + times, rows)
    return whole + "\n" + table("The same above graf's ledge", header, planar)


def homographies(data):
    rows = []
    for scene, views in {"wall": (4, 5, 6), "graf": (2, 3, 4, 5), "boat": (2, 4, 6)}.items():
        folder = data / "images/oxford" / scene
        for view in views:
            photos = read_image(folder / "img1.jpg"), read_image(folder / f"img{view}.jpg")
            grid = np.indices(photos[0].shape[1::-1], float)[:, ::10, ::10].reshape(2, -1).T
            places = moved(np.loadtxt(folder / f"H1to{view}p"), grid)
            seen = ((places >= 0) & (places < photos[1].shape[1::-1])).all(axis=1)
            match, seconds = timed(coterie.match_photos, *photos)
            theirs, took = timed(_usual_homography, photos)
            errors = [
                np.linalg.norm(own - places, axis=1)[seen].mean()
                for own in (match.apply(grid), moved(theirs, grid))
            ]
            cells = [f"{error:.3f}" if error < 100 else "fails" for error in errors]
            rows.append(
                [
                    f"{scene} 1-{view}",
                    match.motion,
                    cells[0],
                    duration(seconds),
                    cells[1],
                    duration(took),
                ]
            )
    header = ["Views", "Motion chosen", "`match_photos`", "Time", "SIFT and MAGSAC", "Time"]
    return table("Homographies: mean error over the overlap, in pixels", header, rows)


def _usual_homography(photos):
    job = _ratio_test(*photos)
    ends = _ends(job, job["candidates"])
    return cv2.findHomography(*ends, cv2.USAC_MAGSAC, _TRUE, maxIters=100_000, confidence=0.9999)[0]


def _pairs(data):
    for scene in ("graf", "boat"):
        folder = data / "images/oxford" / scene
        first = read_image(folder / "img1.jpg")
        for view in (2, 3, 4):
            truth = np.loadtxt(folder / f"H1to{view}p")

            def errors(source, target, truth=truth):
                return np.hypot(*(cv2.perspectiveTransform(source[None], truth)[0] - target).T)

            yield f"{scene} 1-{view}", first, read_image(folder / f"img{view}.jpg"), errors
        pixels = np.indices(first.shape[1::-1]).transpose(2, 1, 0)
        warped = cv2.remap(first, _origin(pixels).astype(np.float32), None, cv2.INTER_LINEAR)
        yield f"{scene}, warped", first, warped, lambda s, t: np.hypot(*(_origin(t) - s).T)


def _origin(points):
    """Where a pixel of the warped photo comes from."""
    return points + 25 * np.sin(points[..., ::-1] * 2 * np.pi / 400)


def _ratio_test(*photos):
    """OpenCV's usual recipe: default SIFT, and Lowe's ratio of 0.8."""
    greys = [cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) for photo in photos]
    found, descriptors = zip(
        *(cv2.SIFT.create().detectAndCompute(g, None) for g in greys), strict=True
    )
    source, target = (np.array([point.pt for point in points]) for points in found)
    nearest = cv2.BFMatcher().knnMatch(*descriptors, k=2)
    scores = np.array([1 - best.distance / second.distance for best, second in nearest])
    candidates = np.array([(best.queryIdx, best.trainIdx) for best, _ in nearest])[scores > 0.2]
    job = {"source": source, "target": target, "tolerance": _TRUE}
    return job | {"candidates": candidates, "scores": scores[scores > 0.2]}


def _best(found):
    """Coterie's candidates at a ratio of 0.9, which spares MAGSAC most of the wrong ones."""
    candidates = np.unique(found.candidates[found.scores > 0.1], axis=0)
    return found._asdict() | {"candidates": candidates}


def _ends(job, pairs):
    return job["source"][pairs[:, 0]], job["target"][pairs[:, 1]]


def _coterie(job):
    started = time.process_time()
    match = coterie.match_points(**job, motion="deformable")
    return *_ends(job, match.pairs), time.process_time() - started


def _magsac(job):
    started = time.process_time()
    ends = _ends(job, job["candidates"])
    _, kept = cv2.findHomography(*ends, cv2.USAC_MAGSAC, _TRUE, maxIters=100_000, confidence=0.9999)
    return *_ends(job, job["candidates"][kept.ravel() > 0]), time.process_time() - started


def _cell(errors):
    return f"{(errors < _TRUE).sum():,} ({np.mean(errors < _TRUE):.1%})"

"""Time to detect beside dlib, and time to learn as the data grows."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.detector.dlib_peer import WINDOW, Dlib
from benchmarks.detector.jobs import learn, split
from benchmarks.solver.markdown import duration, table
from coterie.formats.annotations import coco
from coterie.images import read_image
from coterie.parts import PartDetector

_IMAGES, _REPEATS = 40, 3


def detection(data: Path, jobs: tuple[str, ...] = ("giraffes", "bottles")) -> str:
    """Both seek objects from the same size up, at about four scales an octave, on one thread."""
    rows = []
    for job in jobs:
        train = split(data, job, "train")
        images = [read_image(image) for image in split(data, job, "test").images[::4][:_IMAGES]]
        peer = Dlib(train, 5, flips=False)
        for orientations in 1, 2:
            detector = PartDetector(mirror=orientations == 2).fit(train)
            for upsamplings in 0, 1:
                size = WINDOW >> upsamplings
                ours, theirs = _race(
                    images,
                    partial(detector.detect, threshold=0, min_size=size),
                    partial(peer.run, upsamplings=upsamplings, orientations=orientations),
                )
                times = duration(ours), duration(theirs), f"{ours / theirs:.2f}"
                rows.append([job, f"{size} px", orientations, *times])
    header = ["Job", "Smallest object", "Orientations", "Coterie", "dlib", "Ratio"]
    return table("Time to detect in one image", header, rows)


def _race(images: list[np.ndarray], *runners: Callable[[np.ndarray], object]) -> np.ndarray:
    """The mean over images of each runner's best time. They take turns, to share any noise."""
    threads, seconds = cv2.getNumThreads(), np.zeros((_REPEATS, len(images), len(runners)))
    cv2.setNumThreads(1)
    for repeat, image, runner in np.ndindex(seconds.shape):
        began = time.perf_counter()
        runners[runner](images[image])
        seconds[repeat, image, runner] = time.perf_counter() - began
    cv2.setNumThreads(threads)
    return seconds.min(axis=0).mean(axis=0)


def growth(data: Path) -> str:
    train, rows = split(data.resolve(), "pedestrians", "train"), []
    with tempfile.TemporaryDirectory() as folder:
        for stride in 10, 4, 2, 1:
            some, path = train[::stride], Path(folder) / "some.json"
            coco.write(path, some, list(map(str, some.images)))
            learned = learn(path)
            rows.append([len(some), duration(learned.seconds), f"{learned.megabytes:.0f} MB"])
    return table("Time to learn pedestrians", ["Images", "Time", "Peak memory"], rows)

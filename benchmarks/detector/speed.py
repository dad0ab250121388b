"""Time and memory, to learn and to detect. Run these on an idle machine."""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.detector.dlib_peer import WINDOW, Dlib
from benchmarks.detector.jobs import annotations, split
from benchmarks.detector.rival import Rival
from benchmarks.detector.sizes import mixed_sizes
from benchmarks.solver.figures.command import run
from benchmarks.solver.markdown import duration, table
from coterie._base.images import read_image
from coterie.formats import read_dataset
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

_IMAGES, _REPEATS = 40, 3
_TIMED = ("bccd", "cube", "aerial", "neu", "raccoons")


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


def learning(data: Path) -> str:
    """On two threads: the whole command with its estimate; `detect` an image; and `detect_all`.

    The rival's time is that of its call alone, without start-up.
    """
    for descriptor in "hog", "deep":  # Compiling is not timed.
        PartDetector(parts=2, descriptor=descriptor).fit(creatures(4, 0))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model, sets = Path(folder, "model"), {"8 to 600 px": mixed_sizes(Path(folder))}
        for job in _TIMED:
            sets[job] = annotations(data, job, "train"), annotations(data, job, "test")
        for job, (train, test) in sets.items():
            images = read_dataset(test).images[:16]
            for descriptor in "hog", "deep":
                call = run("learn", train, "-o", model, "--threads", 2, "--descriptor", descriptor)
                detector = PartDetector.load(model, threads=2)
                each, began = _each(detector.detect, images), time.perf_counter()
                count = len(list(detector.detect_all(images)))
                batched = duration((time.perf_counter() - began) / count)
                learned = duration(call.seconds), f"{call.megabytes:,.0f} MB"
                rows.append([job, descriptor, *learned, each, batched])
                print(*rows[-1], call.messages, file=sys.stderr, flush=True)
            began = time.perf_counter()
            rival = Rival(read_dataset(train), 0)
            trained = duration(time.perf_counter() - began)
            rows.append([job, "rival", trained, "", _each(rival.detect, images), ""])
    header = ["Job", "System", "To learn", "Peak memory", "One image", "An image of many"]
    return table("Time", header, rows)


def _each(detect: Callable[[object], object], images: Sequence[object]) -> str:
    detect(images[0])
    began = time.perf_counter()
    for image in images:
        detect(image)
    return duration((time.perf_counter() - began) / len(images))


def streaming(data: Path) -> str:
    """``coterie detect`` on folders of copies of the same eight photos."""
    photos, rows = split(data, "raccoons", "test").images[:8], []
    for descriptor, counts in ("hog", (1, 80, 800)), ("deep", (1, 8, 80)):
        with tempfile.TemporaryDirectory() as scratch:
            model, folder = Path(scratch, "model"), Path(scratch, "photos")
            PartDetector(descriptor=descriptor).fit(split(data, "raccoons", "train")).save(model)
            folder.mkdir()
            for count in counts:
                for k in range(count):
                    (folder / f"{k}.jpg").write_bytes(photos[k % len(photos)].read_bytes())
                call = run("detect", model, folder, "-o", Path(scratch, "out.json"), "--threads", 2)
                rows.append(
                    [descriptor, count, f"{call.seconds:.1f} s", f"{call.megabytes:.0f} MB"]
                )
    return table(
        "Time to detect in a folder", ["Descriptor", "Images", "Time", "Peak memory"], rows
    )

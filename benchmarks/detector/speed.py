"""Time and memory, to learn and to detect. Run these on an idle machine."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.detector.dlib_peer import BEST, WINDOW, Dlib
from benchmarks.detector.jobs import annotations, split
from benchmarks.solver.figures.command import run
from benchmarks.solver.markdown import duration, table
from coterie._base.images import read_image
from coterie.formats.annotations import coco
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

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


def learning(data: Path) -> str:
    """The whole command, with its start-up and its estimate of AP."""
    for options in {}, {"preset": "paper"}, {"descriptor": "dinov2"}:  # Compiling is not timed.
        PartDetector(parts=2, **options).fit(creatures(4, 0))
    giraffes, rows = annotations(data, "giraffes", "train"), []
    with tempfile.TemporaryDirectory() as folder:
        cases = [
            ("giraffes, 86 images", giraffes, []),
            ("giraffes, 86 images", giraffes, ["--no-estimate"]),
            ("giraffes, 86 images", giraffes, ["--preset", "paper"]),
            (
                "raccoons, 40 images",
                annotations(data, "raccoons", "train"),
                ["--descriptor", "dinov2"],
            ),
        ]
        for stride in 10, 3, 1:
            some, path = (
                split(data, "pedestrians", "train")[::stride],
                Path(folder, f"{stride}.json"),
            )
            coco.write(path, some, list(map(str, some.images)))
            cases.append((f"pedestrians, {len(some)} images", path, []))
        for name, path, flags in cases:
            call = run("learn", path, "-o", Path(folder, "model"), "--threads", 2, *flags)
            rows.append(
                [name, " ".join(flags), duration(call.seconds), f"{call.megabytes:,.0f} MB"]
            )
    began = time.perf_counter()
    Dlib(split(data, "giraffes", "train"), *BEST["giraffes"][:2])
    rows.append(["giraffes, 86 images", "dlib", duration(time.perf_counter() - began), ""])
    return table("Time to learn", ["Job", "Flags", "Time", "Peak memory"], rows)


def streaming(data: Path) -> str:
    """``coterie detect`` on folders of copies of the same eight photos."""
    photos, rows = split(data, "raccoons", "test").images[:8], []
    for descriptor, counts in ("hog", (1, 80, 800)), ("dinov2", (1, 8, 80)):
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

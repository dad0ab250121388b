"""Drawn photos whose objects are anything from 8 to 600 pixels across."""

from pathlib import Path

import cv2
import numpy as np

from coterie.formats.annotations import coco
from coterie.parts import Dataset, boxes

_WIDTH, _HEIGHT, _PHOTOS, _OBJECTS = 1024, 768, 40, 4


def mixed_sizes(folder: Path) -> tuple[Path, Path]:
    """Write a training set and a test set of road signs among blobs, and return their files."""
    random = np.random.default_rng(0)
    for part in "train", "test":
        names = [f"{part}-{k}.png" for k in range(_PHOTOS)]
        images, found = zip(*(_photo(random) for _ in names), strict=True)
        for name, image in zip(names, images, strict=True):
            cv2.imwrite(str(folder / name), image)
        dataset = Dataset([folder / name for name in names], found, "sign")
        coco.write(folder / f"{part}.json", dataset, names)
    return folder / "train.json", folder / "test.json"


def _photo(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    image = cv2.resize(random.integers(60, 200, (24, 32, 3), np.uint8), (_WIDTH, _HEIGHT))
    for x, y, radius in random.integers(3, [_WIDTH, _HEIGHT, 60], (40, 3)).tolist():
        cv2.circle(image, (x, y), radius, random.integers(256, size=3).tolist(), -1, cv2.LINE_AA)
    found = np.zeros((0, 4))
    for radius in np.sort(np.exp(random.uniform(np.log(4), np.log(300), _OBJECTS)))[::-1]:
        r = round(radius)
        x, y = random.integers(r, [_WIDTH - r, _HEIGHT - r]).tolist()
        box = np.array([[x - r, y - r, x + r, y + r]], float)
        if not boxes.intersections(box, found).any():
            cv2.circle(image, (x, y), r, (30, 30, 210), -1, cv2.LINE_AA)
            cv2.line(image, (x - r // 2, y), (x + r // 2, y), (255, 255, 255), max(r // 3, 1))
            found = np.vstack([found, box])
    return image, found

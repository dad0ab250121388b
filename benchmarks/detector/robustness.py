"""Test images made harder, in the ways that the paper says its detector withstands."""

import cv2
import numpy as np

from coterie._base.images import read_image
from coterie.parts import Dataset, boxes


def covered(test: Dataset) -> Dataset:
    """A random quadrant of each box is painted over in the image's mean colour."""
    random, images = np.random.default_rng(0), []
    for image, found in zip(test.images, test.boxes(), strict=True):
        pixels = read_image(image).copy()
        colour = pixels.mean(axis=(0, 1))
        for box in found:
            half = boxes.sizes(box) / 2
            corner = box[:2] + half * random.integers(2, size=2)
            x1, y1, x2, y2 = np.append(corner, corner + half).round().clip(0).astype(int)
            pixels[y1:y2, x1:x2] = colour
        images.append(pixels)
    return Dataset(images, test.boxes(), str(test.class_names[0]))


def scaled(test: Dataset, zoom: float) -> Dataset:
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    images = [
        cv2.resize(read_image(image), None, fx=zoom, fy=zoom, interpolation=how)
        for image in test.images
    ]
    return Dataset(images, [zoom * found for found in test.boxes()], str(test.class_names[0]))


def distant(test: Dataset) -> Dataset:
    """Half scale in a photo of the same size, so the objects are smaller against it too."""
    small = scaled(test, 0.5)
    images = [
        np.pad(pixels, [(0, pixels.shape[0]), (0, pixels.shape[1]), (0, 0)], "edge")
        for pixels in map(read_image, small.images)
    ]
    return Dataset(images, small.boxes(), str(test.class_names[0]))


def mirrored(test: Dataset) -> Dataset:
    images = [read_image(image)[:, ::-1] for image in test.images]
    flipped = [
        found[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [pixels.shape[1], 0] * 2
        for pixels, found in zip(images, test.boxes(), strict=True)
    ]
    return Dataset(images, flipped, str(test.class_names[0]))


CHANGES = {
    "Unchanged": lambda test: test,
    "A quarter covered": covered,
    "Half scale": lambda test: scaled(test, 0.5),
    "Half scale, same canvas": distant,
    "Double scale": lambda test: scaled(test, 2),
    "Mirrored": mirrored,
}


def turned(test: Dataset, degrees: float) -> Dataset:
    """On a canvas that holds the whole image. A box becomes the one that holds its corners."""
    images, found = [], []
    for image, upright in zip(test.images, test.boxes(), strict=True):
        pixels = read_image(image)
        size = np.array(pixels.shape[1::-1])
        matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
        canvas = np.round(abs(matrix[:, :2]) @ size).astype(int)
        matrix[:, 2] = canvas / 2 - matrix[:, :2] @ size / 2
        images.append(cv2.warpAffine(pixels, matrix, canvas))
        corners = upright[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] @ matrix[:, :2].T + matrix[:, 2]
        found.append(np.hstack([corners.min(axis=1), corners.max(axis=1)]))
    return Dataset(images, found, str(test.class_names[0]))

"""dlib's HOG detector, with the help that it needs to do its best on these jobs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import dlib
import numpy as np

from coterie._base.images import Pixels, read_image
from coterie.parts import Dataset, Detections, boxes

WINDOW = 80


class Settings(NamedTuple):
    cost: float
    flips: bool
    reach: float
    """The smallest object sought, as a share of the smallest in training."""


GRID = [Settings(c, flips, reach) for c in (5, 50) for flips in (False, True) for reach in (0.7, 1)]

BEST = {
    "giraffes": Settings(50, False, 1),
    "swans": Settings(50, False, 1),
    "mugs": Settings(50, False, 1),
    "bottles": Settings(5, True, 0.7),
    "applelogos": Settings(50, False, 0.7),
    "pedestrians": Settings(5, True, 1),
    "raccoons": Settings(5, True, 1),
}
"""Of the grid, as found by `tune_dlib`."""


class Dlib:
    """It refuses mixed shapes and small boxes, so boxes get one shape and images are enlarged."""

    def __init__(self, train: Dataset, cost: float, flips: bool, threads: int = 2) -> None:
        sizes = boxes.sizes(np.concatenate(train.boxes()))
        aspect = np.exp(np.log(sizes[:, 0] / sizes[:, 1]).mean())
        self.smallest, self.name = float(np.sqrt(sizes.prod(axis=1)).min()), train.class_names[0]
        zoom = max(1.0, 1.05 * WINDOW / self.smallest)
        images, rectangles = [], []
        for image, found in zip(train.images, train.boxes(), strict=True):
            shape = np.sqrt(boxes.areas(found)[:, None] * [aspect, 1 / aspect])
            alike = zoom * boxes.around(boxes.centres(found), shape)
            images.append(_zoomed(read_image(image), zoom))
            rectangles.append([dlib.rectangle(*map(round, box)) for box in alike])
        options = dlib.simple_object_detector_training_options()
        options.C, options.add_left_right_image_flips, options.num_threads = cost, flips, threads
        options.detection_window_size = WINDOW**2
        self.detector = dlib.train_simple_object_detector(images, rectangles, options)

    def run(self, pixels: Pixels, upsamplings: int = 0, orientations: int = 1) -> Any:
        """Two filters over one pyramid cost what its cheapest search of both orientations does."""
        detectors = [self.detector] * orientations
        return dlib.fhog_object_detector.run_multiple(detectors, pixels, upsamplings, -1.0)

    def detect_all(self, test: Dataset, reach: float) -> Iterator[Detections]:
        zoom = WINDOW / (reach * self.smallest)
        for image in test.images:
            pixels = read_image(image)
            found, scores, _ = self.run(_zoomed(pixels, zoom))
            corners = [(r.left(), r.top(), r.right() + 1, r.bottom() + 1) for r in found]
            where = boxes.clipped(np.reshape(corners, (-1, 4)) / zoom, *pixels.shape[1::-1])
            names, parts = np.full(len(where), self.name), np.zeros((len(where), 0, 4))
            yield Detections(where, np.array(scores, float), names, parts, np.zeros(len(where)))


def _zoomed(pixels: Pixels, zoom: float) -> Pixels:
    return cv2.resize(pixels, None, fx=zoom, fy=zoom)

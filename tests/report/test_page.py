import copy

import numpy as np

from coterie.parts import Detections, evaluate
from coterie.parts.creatures import creatures
from coterie.report import drawing
from coterie.report.page import report_page


def test_a_close_up_fills_the_picture_and_can_leave_the_object_uncovered():
    pixels, box = np.zeros((900, 1200, 3), np.uint8), np.array([[1140.0, 400, 1200, 460]])
    pixels[400:460, 1140:] = 200
    found = Detections(box, np.ones(1), np.array(["a"]), box[None], np.zeros(1))
    for parts in False, True:
        picture = np.asarray(drawing.draw_close_up(pixels, found, box[:0], box, parts=parts))
        assert (picture == 200).all(axis=2).mean() > 0.35
        assert (picture[100:380, 180:460] == 200).all() != parts


def test_models_of_one_class_share_a_section(creature_detector):
    dataset = creatures(2, seed=2)
    found = list(creature_detector.detect_all(dataset.images, threshold=0))
    doubled = copy.copy(creature_detector)
    doubled._learned = copy.copy(creature_detector._learned)
    doubled._learned.models = [*creature_detector._learned.models] * 2
    page = report_page("", doubled, dataset, found, evaluate(found, dataset)).decode()
    assert (page.count("<h2>"), page.count("Worst misses"), page.count("Part tree")) == (1, 1, 2)

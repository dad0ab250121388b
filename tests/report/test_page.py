import copy
import re
from dataclasses import replace

import numpy as np

from coterie.parts import Dataset, evaluate
from coterie.parts.creatures import creatures
from coterie.parts.ensemble import Ensemble
from coterie.parts.evaluation import scored_against
from coterie.report.page import report_page
from detecting import detections


def with_models(detector, models):
    changed = copy.copy(detector)
    changed._learned = Ensemble(detector._learned.descriptor, models)
    return changed


def test_models_of_one_class_share_a_section(creature_detector):
    dataset = creatures(2, seed=2)
    found = list(creature_detector.detect_all(dataset.images, threshold=0))
    doubled = with_models(creature_detector, [*creature_detector._learned.models] * 2)
    page = report_page("", doubled, dataset, found, evaluate(found, dataset)).decode()
    assert [page.count(text) for text in ("<h2 id", "Worst misses", "Part tree")] == [1, 1, 2]


def test_the_summary_the_matrix_and_the_pictures_tell_one_story(creature_detector):
    model = creature_detector._learned.models[0]
    detector = with_models(creature_detector, [replace(model, name=n) for n in ("<i>", "dog")])
    places = [[30 * k, 20, 30 * k + 20, 40] for k in range(5)]
    dataset = Dataset([np.zeros((60, 150, 3), np.uint8)], [places[:4]], [["<i>"] * 2 + ["dog"] * 2])
    found = [detections(places, [0.7, 0.9, 0.8, 0.6, 0.9], ["<i>", "dog", "dog", "dog", "dog"])]
    evaluation = scored_against(found, dataset, 0.7)
    page = report_page("", detector, dataset, found, evaluation).decode()
    assert "<i>" not in page
    assert re.findall("<h2[^>]*>(.*?)<", page)[0] == "Summary"
    assert "Of 4 objects in 1 image, the detector found 2, took 1 for another class, and m" in page
    matrix = page.split('<table class="matrix')[1].split("</table>")[0]
    assert re.findall(r">(\d+)</td>", matrix) == list("11001101")
    assert re.findall(r"<figcaption>images\[0\]: (.*?)<", page) == [
        "&lt;i&gt; 1 (true: 2), dog 3 (true: 2)",
        "taken for dog",
        "found, but below the threshold",
        "really &lt;i&gt;",
        "no object here",
    ]


def test_a_run_without_detections(creature_detector):
    dataset, found = creatures(1, seed=2), [detections([], [], [])]
    page = report_page("", creature_detector, dataset, found, evaluate(found, dataset)).decode()
    assert "the detector found 0" in page

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from coterie import CoterieWarning, InputError
from coterie.parts import Dataset, evaluate
from detecting import detections


def records(image, boxes, classes, **columns):
    return [
        {"image_id": image, "category_id": int(classes[k]), "bbox": [x, y, u - x, v - y]}
        | {"area": (u - x) * (v - y)}
        | {key: values[k].item() for key, values in columns.items()}
        for k, (x, y, u, v) in enumerate(boxes.tolist())
    ]


@pytest.mark.parametrize("seed", range(15))
def test_agrees_with_pycocotools(seed):
    """With crowds, tied scores and overlaps, empty images, and over 100 detections in one."""
    random, truth, results, rows, found = np.random.default_rng(seed), [], [], [], []
    for image in range(8):
        count = random.integers(7) if image else 6
        corners = random.integers(0, 12, (count, 2))
        boxes = np.hstack([corners, corners + random.integers(8, 16, (count, 2))])
        classes, crowd = random.integers(1, 3, count), random.random(count) < 0.2
        copied = random.integers(count + 1, size=random.choice([0, 5, 12, 260]) if image else 9)
        guesses = np.vstack([boxes, [0, 0, 9, 9]])[copied] + random.integers(
            -2, 3, (len(copied), 4)
        )
        scores, guessed = random.random(len(copied)).round(1), random.integers(1, 3, len(copied))
        rows.append(("unread.png", boxes, classes, crowd))
        found.append(detections(guesses, scores, guessed))
        truth += records(image, boxes, classes, iscrowd=crowd)
        results += records(image, guesses, guessed, score=scores)
    coco = COCO()
    coco.dataset = {
        "info": {},
        "images": [{"id": k} for k in range(8)],
        "categories": [{"id": 1}, {"id": 2}],
        "annotations": [record | {"id": k} for k, record in enumerate(truth, start=1)],
    }
    coco.createIndex()
    oracle = COCOeval(coco, coco.loadRes(results), "bbox")
    oracle.evaluate(), oracle.accumulate(), oracle.summarize()
    ours = evaluate(found, Dataset(*zip(*rows, strict=True)))
    assert (ours.ap, ours.ap50) == pytest.approx(tuple(oracle.stats[:2]), abs=1e-9)


def test_the_curve_and_a_point_on_it():
    dataset = Dataset(["a.png"], [[[0, 0, 10, 10], [20, 0, 30, 10]]], ignore=[[[50, 0, 90, 90]]])
    boxes = [[0, 0, 10, 10], [60, 0, 70, 10], [0, 0, 10, 11], [20, 0, 30, 10]]
    found = detections(boxes, [0.9, 0.8, 0.7, 0.2], ["object"] * 4)
    curve = evaluate([found], dataset).classes["object"]
    assert curve.recall.tolist() == [0.5, 0.5, 1]
    assert curve.precision.tolist() == [1, 0.5, 2 / 3]
    assert (curve.at(0.5), curve.at(0.95)) == ((0.5, 0.5), (0, 0))


def test_a_crowd_of_over_100_can_be_found_in_full():
    boxes = [[10 * k, 0, 10 * k + 9, 9] for k in range(300)]
    found = detections(boxes, [0.9] * 300, ["object"] * 300)
    curve = evaluate([found], Dataset(["a.png"], [boxes])).classes["object"]
    assert (curve.ap50, curve.at(0.5)) == (1, (1, 1))


def test_no_detections_score_zero_and_no_boxes_are_refused():
    nothing = [detections([], [], [])]
    assert evaluate(nothing, Dataset(["a.png"], [[0, 0, 5, 5]])).ap == 0
    with pytest.raises(InputError, match="found none"):
        evaluate(nothing, Dataset(["a.png"], [[]]))
    with pytest.raises(InputError, match="expected 1 Detections"):
        evaluate(nothing * 2, Dataset(["a.png"], [[0, 0, 5, 5]]))


@pytest.mark.parametrize("found", [["cat"], ["bird"], ["cat", "Dog"]])
def test_classes_that_go_by_other_names_are_refused(found):
    dataset = Dataset(["a.jpg"], [[[0, 0, 9, 9]] * 2], [["Cat", "Dog"]])
    with pytest.raises(InputError, match=f"of 'Cat', but the detections of '{found[0]}'"):
        evaluate([detections([[0, 0, 9, 9]] * len(found), [0.4] * len(found), found)], dataset)


def test_a_curve_cut_short_by_the_threshold_says_so():
    dataset = Dataset(["a.jpg"], [[[0, 0, 9, 9], [20, 0, 29, 9]]])
    with pytest.warns(CoterieWarning, match="threshold=0"):
        assert evaluate([detections([0, 0, 9, 9], [0.9], ["object"])], dataset).warnings
    assert not evaluate([detections([0, 0, 9, 9], [0.1], ["object"])], dataset).warnings

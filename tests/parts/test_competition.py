import cv2
import numpy as np
import pytest

from coterie.parts import Dataset, PartDetector, boxes, evaluate
from coterie.parts.competition import Candidates, Competition, StarSearch, gather
from coterie.parts.head.votes import Votes
from coterie.parts.learning.thresholds import count_thresholds, star_weight
from detecting import detections

COLOURS = {"green": (40, 190, 60), "orange": (240, 140, 30), "red": (215, 35, 45)}


def pills(count, seed):
    """Photos of twelve pills at any angle, whose classes differ only in colour."""
    random, images, found, classes = np.random.default_rng(seed), [], [], []
    for _ in range(count):
        images.append(random.integers(90, 140, (150, 200, 3), np.uint8))
        classes.append(random.choice(list(COLOURS), 12).tolist())
        found.append([])
        for k, name in enumerate(classes[-1]):
            middle = np.array([k % 4, k // 4]) * 48 + 27 + random.integers(-4, 5, 2)
            outline = cv2.ellipse2Poly(middle, (18, 10), int(random.integers(180)), 0, 360, 10)
            cv2.fillPoly(images[-1], [outline], COLOURS[name])
            found[-1].append([*outline.min(axis=0), *outline.max(axis=0)])
    return Dataset(images, found, classes)


def test_a_crowd_of_colours_at_any_angle_is_named_and_counted(monkeypatch):
    monkeypatch.setattr("coterie.parts.learning.fusion.steps_for", lambda *_: 120)
    monkeypatch.setattr("coterie.parts.learning.fusion.may_search", lambda _: False)
    detector, new = PartDetector(parts=4).fit(pills(10, seed=0)), pills(4, seed=1)
    found = list(detector.detect_all(new.images, threshold=0))
    scored = evaluate(found, new)
    assert scored.ap50 > 0.95
    assert scored.count_mae < 0.2
    for one in found:
        likely = one.above(0.1).boxes
        assert np.triu(boxes.iou(likely, likely), 1).max() <= 0.55
        assert one.scores.max() < 0.995
        assert boxes.holding(one.boxes[:1], boxes.centres(one.parts[0])).mean() >= 0.5
    assert len(detector.detect(np.tile(new.images[0], (6, 6, 1)), min_size=28)) == 36 * 12


def test_one_label_wins_and_stars_count_only_where_they_search():
    large, small = [0, 0, 50, 50], [100, 0, 110, 10]
    votes = Votes(np.array([large, small], float), np.array([[0.6, 0.5], [0, 0.6]]))
    stars = {1: StarSearch(detections([large, [200, 0, 250, 50]], [0.9, 0.001], ["b", "b"]), 40)}
    weighed = Competition(np.array([0, 0.5]), np.zeros(2), 1.0)
    alone = weighed.winners(gather(votes, {}))
    assert alone.labels.tolist() == [0, 1, 1]
    assert alone.margins[2] < np.log(1 / 9) < alone.margins[1]
    won = weighed.winners(gather(votes, stars))
    assert won.labels[:3].tolist() == [1, 1, 0]
    assert np.allclose(won.boxes[:2], [large, small])
    expected = [(np.log(0.5**3) + np.log(9)) / 2, np.log(0.6**3)]
    assert won.margins[:2] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("probability", "right"), [(1.0, 55), (0.2, 50)])
def test_the_head_moves_a_stars_box_only_as_far_as_it_is_sure(probability, right):
    votes = Votes(np.array([[0, 0, 60, 50.0]]), np.array([[probability]]))
    stars = {0: StarSearch(detections([[0, 0, 50, 50]], [0.9], ["a"]), 40)}
    won = Competition(np.array([0.5]), np.zeros(1), 1.0).winners(gather(votes, stars))
    assert won.boxes[0, 2] == pytest.approx(right, abs=0.1)


def test_a_round_object_keeps_its_upright_box_and_a_turned_one_its_angle():
    def view(angle, *votes):
        found, probabilities = zip(*votes, strict=True)
        return gather(Votes(np.array(found, float), np.array(probabilities)[:, None]), {}, angle)

    upright = view(0.0, ([20, 20, 60, 60], 0.8), ([200, 0, 240, 80], 0.3))
    turned = view(np.pi / 4, ([9, 9, 71, 71], 0.9), ([180, 0, 260, 80], 0.8))
    won = Competition(np.zeros(1), np.zeros(1), 0.7).winners(Candidates.join([upright, turned]))
    assert np.allclose(won.boxes, [[20, 20, 60, 60], [180, 0, 260, 80]])
    assert won.angles.tolist() == [0, np.pi / 4]


def test_thresholds_give_the_right_counts_and_lie_within_a_gap():
    random = np.random.default_rng(0)
    mixed = np.append(random.normal(0.5, 1, 400), random.normal(-2, 1, 1500))
    apart = np.append(random.uniform(-2, 0, 30), random.uniform(-7, -4, 200))
    labels = np.repeat([0, 1], [len(mixed), len(apart)])
    hits = np.append(np.arange(1900) < 400, np.arange(230) < 30)
    objects = np.array([420, 31, 0])
    first, second, unseen = count_thresholds(labels, np.append(mixed, apart), hits, objects)
    assert np.count_nonzero(mixed >= first) == pytest.approx(420, rel=0.03)
    assert -4 < second < -1.8
    assert unseen == pytest.approx(first, abs=0.3)


def test_the_better_judge_gets_the_weight():
    random, hits = np.random.default_rng(0), np.arange(2000) < 300
    keen, blind = 4 * hits - 3 + random.normal(size=2000), random.normal(size=2000)
    assert (star_weight(keen, blind, hits), star_weight(blind, keen, hits) > 0.85) == (0, True)

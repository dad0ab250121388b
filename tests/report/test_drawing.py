import numpy as np
import pytest

from coterie.parts import boxes
from coterie.report import drawing, labels
from coterie.report.colours import class_colours
from coterie.report.placement import place_labels
from detecting import detections

COLOURS = class_colours(["a", "b"])
GREY = np.full((200, 300, 3), 128, np.uint8)


def drawn(found, pixels=GREY, **how):
    return np.asarray(drawing.draw_detections(pixels, found, COLOURS, **how))


def test_a_class_has_its_colour_whatever_else_is_found():
    both = detections([[20, 50, 80, 150], [150, 50, 250, 150]], [0.9, 0.8], ["a", "b"])
    assert [tuple(drawn(both)[100, x]) for x in (20, 150)] == list(COLOURS.values())
    assert tuple(drawn(both[1])[100, 150]) == COLOURS["b"]


def test_colours_differ_and_follow_names_that_are_colours():
    colours = class_colours(["Red", "red", "cat", "Blue", *range(80)])
    assert len(set(colours.values())) == 84
    assert (np.argmax(colours["Red"]), np.argmax(colours["Blue"])) == (0, 2)


def test_parts_can_be_left_out_or_be_absent():
    whole, bare = (detections([50, 50, 250, 150], [0.9], ["a"], parts) for parts in (2, 0))
    assert not np.array_equal(drawn(whole), drawn(bare))
    assert np.array_equal(drawn(whole, parts=False), drawn(bare))
    whole.parts[:] = np.nan
    assert np.array_equal(drawn(whole), drawn(bare))


@pytest.mark.parametrize(("count", "least"), [(12, 12), (60, 45), (600, 20)])
def test_labels_in_a_crowd_touch_their_boxes_and_not_each_other(count, least):
    corners = np.random.default_rng(count).uniform(0, (370, 270), (count, 2))
    objects = np.hstack([corners, corners + 30])
    places = place_labels(objects, [(34, 12)] * count, (400, 300), np.zeros((0, 4)))
    labelled = [k for k, place in enumerate(places) if place is not None]
    placed = np.array([places[k] for k in labelled])
    assert len(placed) >= least
    assert not np.triu(boxes.intersections(placed, placed), 1).any()
    assert np.array_equal(placed, boxes.clipped(placed, 400, 300))
    assert boxes.intersections(placed, objects[labelled] + [-1, -1, 1, 1]).diagonal().all()


def test_a_crowd_gets_scores_and_a_legend(monkeypatch):
    texts = []
    monkeypatch.setattr(labels.ImageDraw.ImageDraw, "text", lambda *given: texts.append(given[2]))
    crowd = [[x, y, x + 30, y + 30] for x in range(60, 270, 30) for y in range(50, 170, 30)]
    found = detections(crowd, [0.9] * 28, ["a"] * 27 + ["b"])
    drawn(found[0])
    drawn(found)
    assert (texts[:3], set(texts[3:])) == (["a 0.90", "a: 27", "b: 1"], {"0.90"})


def test_a_picture_too_small_for_a_label_still_has_the_box():
    assert tuple(drawn(detections([0, 0, 6, 6], [1], ["a"]), GREY[:6, :6])[0, 0]) == COLOURS["a"]


def test_a_close_up_fills_the_picture_and_can_leave_the_object_uncovered():
    pixels, box = np.zeros((900, 1200, 3), np.uint8), np.array([[1140.0, 400, 1200, 460]])
    pixels[400:460, 1140:] = 200
    found = detections(box, [1], ["a"], parts=1)
    for parts in False, True:
        picture = drawing.draw_close_up(pixels, found, box[:0], box, COLOURS, parts=parts)
        picture = np.asarray(picture)
        assert (picture == 200).all(axis=2).mean() > 0.35
        assert (picture[130:380, 180:460] == 200).all() != parts

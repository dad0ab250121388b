import cv2
import numpy as np
import pytest

from coterie import CoterieWarning, InputError
from coterie.formats import read_dataset
from coterie.parts import Dataset, PartDetector, boxes, evaluate
from coterie.parts.creatures import creatures
from coterie.parts.learning import image_cache

NEW = creatures(10, seed=2)


def scored(detector, dataset):
    return evaluate(detector.detect_all(dataset.images, threshold=0), dataset)


def test_new_creatures_are_found_at_the_default_threshold(creature_detector):
    curve = scored(creature_detector, NEW).classes["creature"]
    assert curve.ap50 > 0.95
    assert curve.ap > 0.65
    assert min(curve.at(0.5)) > 0.85


def test_a_mirrored_image_gives_mirrored_boxes_and_the_same_parts(creature_detector):
    plain, flipped = (creature_detector.detect(NEW.images[0][:, ::step])[0] for step in (1, -1))
    assert np.allclose(320 - flipped.boxes[:, [2, 0]], plain.boxes[:, [0, 2]], atol=5)
    assert np.allclose(320 - flipped.parts[..., [2, 0]], plain.parts[..., [0, 2]], atol=8)
    assert plain.parts.shape == (1, 16, 4)


@pytest.mark.parametrize("zoom", [0.5, 2])
def test_other_scales_are_searched(creature_detector, zoom):
    found = creature_detector.detect(cv2.resize(NEW.images[1], None, fx=zoom, fy=zoom))
    assert boxes.iou(found.boxes[:1], zoom * NEW.boxes()[1]) > 0.7


@pytest.mark.parametrize("shape", [(1, 1), (12, 14), (3, 900), (900, 3)])
def test_an_image_smaller_than_the_model_has_no_detections(creature_detector, shape):
    found = creature_detector.detect(np.zeros(shape, np.uint8), threshold=0)
    assert (found.boxes.shape, found.parts.shape, len(found.classes)) == ((0, 4), (0, 16, 4), 0)


def test_a_blank_image_has_none_at_the_threshold(creature_detector):
    assert not len(creature_detector.detect(np.full((200, 300), 128, np.uint8)))


def test_a_crowd_is_found_whole(creature_detector):
    x1, y1, x2, y2 = NEW.boxes()[0][0].round().astype(int)
    tile = cv2.resize(
        np.pad(NEW.images[0][y1:y2, x1:x2], [(25, 25), (25, 25), (0, 0)], "edge"), (110, 110)
    )
    found = creature_detector.detect(np.tile(tile, (13, 13, 1)), min_size=60)
    assert len(np.unique(boxes.centres(found.boxes[:169]) // 110, axis=0)) == 169
    assert np.count_nonzero(found.scores > 0.75) == 169


def test_threads_memory_floats_and_the_estimate_do_not_change_the_model(hasty, monkeypatch):
    train = creatures(8, seed=1)
    plain = PartDetector(parts=4, threads=2).fit(train)
    monkeypatch.setattr(image_cache, "_KEPT_BYTES", 500_000)
    floats = [image / 255 for image in train.images]
    again = PartDetector(parts=4, threads=1).fit(floats, train.boxes(), "creature", estimate=True)
    ours, theirs = (one.detect(NEW.images[0], threshold=0) for one in (again, plain))
    assert len(ours)
    assert np.array_equal(ours.scores, theirs.scores)
    assert plain.estimate is None
    assert again.estimate.ap50 > 0.8


def test_the_papers_preset_learns_six_parts(monkeypatch):
    monkeypatch.setattr("coterie.parts.learning.pipeline.MATCHED", 3)
    drawn = creatures(12, 5, directions=(1,))
    detector = PartDetector("paper", part_distance=45).fit(drawn[:7])
    assert detector.detect(drawn.images[8], threshold=0).parts.shape[1:] == (6, 4)
    assert scored(detector, drawn[7:]).ap50 > 0.7


def test_tiles_change_nothing(creature_detector, monkeypatch):
    whole = creature_detector.detect(NEW.images[4], threshold=0.2)
    monkeypatch.setattr("coterie.parts.ensemble._TILE", 25)
    monkeypatch.setattr("coterie.parts.head.model._TILE", 6)
    tiled = creature_detector.detect(NEW.images[4], threshold=0.2)
    assert len(whole) == len(tiled) > 0
    assert np.allclose(whole.boxes, tiled.boxes, atol=0.5)


def test_blank_photos_teach_nothing(hasty):
    with pytest.raises(InputError, match="nothing could be learned"):
        PartDetector(parts=4).fit([np.zeros((90, 90), np.uint8)] * 3, [[20, 20, 70, 70]] * 3)


@pytest.mark.parametrize(("degrees", "most"), [(30, 45), (-100, None), (180, None)])
def test_turned_objects_are_found_with_their_angle(creature_detector, degrees, most):
    image, (box,) = np.pad(NEW.images[1], [(40, 40), (0, 0), (0, 0)], "edge"), NEW.boxes()[1]
    upright = creature_detector.detect(image)[0]
    matrix = cv2.getRotationMatrix2D(boxes.centres(box) + np.array([0, 40]), degrees, 1)
    matrix[:, 2] += 160 - boxes.centres(box) - [0, 40]
    turned = cv2.warpAffine(image, matrix, (320, 320), borderMode=cv2.BORDER_REFLECT)
    found = creature_detector.detect(turned, rotations=True, max_angle=most, min_size=80)
    found = found[int(abs(boxes.centres(found.boxes) - 160).sum(axis=1).argmin())]
    assert abs((found.angles[0] - degrees + 180) % 360 - 180) < 10
    extent = abs(matrix[:, :2]) @ boxes.sizes(box)
    assert boxes.iou(found.boxes, boxes.around(np.full((1, 2), 160.0), extent)) > 0.7
    parts = boxes.centres(upright.parts[0]) @ matrix[:, :2].T + matrix[:, 2]
    assert np.median(np.linalg.norm(boxes.centres(found.parts[0]) - parts, axis=1)) < 10
    assert not upright.angles.any()


def squeezed(dataset, width, height):
    images = [cv2.resize(image, None, fx=width, fy=height) for image in dataset.images]
    return images, [found * ([width, height] * 2) for found in dataset.boxes()]


def test_mixed_shapes_become_components(creature_detector, tmp_path):
    def mixed(seed):
        wide, tall = (
            squeezed(creatures(7, seed), 1.3, 0.5),
            squeezed(creatures(7, 9 + seed), 0.5, 1.3),
        )
        return Dataset(wide[0] + tall[0], wide[1] + tall[1])

    learned = PartDetector(parts=8).fit(mixed(1), estimate=True)
    assert learned.estimate.ap50 > 0.8, "photos that are sorted by shape still give a fair estimate"
    learned.save(tmp_path / "m")
    detector = PartDetector.load(tmp_path / "m")
    shapes = sorted(np.divide(*model.scales.size) for model in detector._learned.models)
    assert (len(shapes), detector.class_names) == (2, ["object"])
    assert shapes[0] < 0.5 < 2 < shapes[1]
    assert scored(detector, mixed(2)).ap50 > 0.9
    assert len(creature_detector._learned.models) == 1


def test_a_group_of_boxes_on_nothing_does_not_spoil_the_class():
    drawn, blank = creatures(7, seed=1), [np.full((120, 320, 3), 99, np.uint8)] * 5
    mixed = Dataset(drawn.images + blank, drawn.boxes() + [[[20, 40, 170, 70]]] * 5, "creature")
    with pytest.warns(CoterieWarning, match="Leaving out 5 of") as issued:
        detector = PartDetector("paper", descriptor="hog", components=2, parts=4).fit(mixed)
    assert detector.warnings == tuple(one.message for one in issued)
    assert scored(detector, drawn[:2]).ap50 > 0.8


def test_the_estimate_is_not_fooled_by_memory():
    clutter = creatures(40, seed=3)[2::5]
    learned = PartDetector(parts=8).fit(clutter.images, [[90, 60, 210, 180]] * 8, estimate=True)
    assert scored(learned, Dataset(clutter.images, [[90, 60, 210, 180]] * 8)).ap50 > 0.9
    assert learned.estimate.ap50 < 0.5


def test_classes_are_told_apart_and_keep_their_type(hasty):
    drawn = creatures(8, seed=4)
    images = drawn.images + [image[::-1] for image in drawn.images]
    found = drawn.boxes() + [
        [0, 240] * 2 + box[:, [0, 3, 2, 1]] * [1, -1, 1, -1] for box in drawn.boxes()
    ]
    detector = PartDetector(parts=8).fit(images, found, [7] * 8 + [3] * 8)
    assert detector.class_names == [3, 7]
    assert detector.detect(NEW.images[0]).classes[0] == 7
    assert detector.detect(NEW.images[0][::-1]).classes[0] == 3


def test_real_swans(data):
    detector = PartDetector().fit(read_dataset(data / "images/swans-train.json")[::2])
    assert scored(detector, read_dataset(data / "images/swans-train.json")[1::2]).ap50 > 0.8


def test_every_fault_is_named_before_learning(tmp_path):
    image, stages = NEW.images[0], set()
    images = [image, tmp_path / "gone.jpg", image, image, image * 1.0, image]
    found = [
        [[0, 0, 50, 50], [9, 9, 9, 30]],
        [],
        [400, 0, 450, 50],
        [300, 0, 400, 50],
        [],
        [0, 0, np.nan, 5],
    ]
    with pytest.raises(InputError) as error:
        PartDetector().fit(images, found, progress=lambda stage, *_: stages.add(stage))
    expected = [
        "images[0], box 2 (9, 9, 9, 30): the box is empty",
        "gone.jpg: cannot read",
        "images[2], box 1 (400, 0, 450, 50): the box lies outside the image, which is 320 x 240",
        "images[3], box 1 (300, 0, 400, 50): the box lies mostly outside",
        "images[4]: expected floats from 0 to 1",
        "images[5], box 1 (0, 0, nan, 5): expected finite",
    ]
    lines = str(error.value).splitlines()
    assert all(part in line for part, line in zip(expected, lines, strict=True))
    assert stages == {"Reading images"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((NEW.images[:2], NEW.boxes()[:2]), "at least 3 boxes, found 2"),
        ((NEW.images, [[]] * 10), "found none"),
        (([], []), "found none"),
        ((NEW.images, [box / 320 for box in NEW.boxes()]), "in pixels"),
        ((NEW.images, NEW.boxes(), None, [[True] * len(b) for b in NEW.boxes()]), "found none"),
        ((NEW.images, NEW.boxes()[:3]), "boxes: expected 10 entries"),
        ((NEW.images,), "boxes: expected a list"),
        (("a.jpg", [[]]), "read_dataset reads boxes"),
        ((["a.jpg"], [[1, 2, 3]]), r"boxes\[0\]: expected rows"),
        ((["a.jpg"], [[1, 2, 3, 4]], [["a", "b"]]), r"classes\[0\]: expected 1 classes"),
        ((["a.jpg"] * 2, [[1, 2, 3, 4]] * 2, ["a", 1]), "found both"),
        ((["a.jpg"], [[1, 2, 3, 4]], None, [[True, False]]), r"ignore\[0\]: expected 1 flags"),
        ((NEW, []), "has its own boxes"),
    ],
)
def test_bad_data_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        PartDetector().fit(*arguments)


@pytest.mark.parametrize(
    "setting",
    [{"preset": "x"}, {"descriptor": 3}, {"parts": 0}, {"parts": 65}, {"part_distance": -1},
     {"box_height": 5}, {"mirror": "no"}, {"seed": -1}, {"threads": 0}, {"components": 7},
     {"max_angle": 200}, {"rotations": "yes"}],
)  # fmt: skip
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=f"^{next(iter(setting))}: expected"):
        PartDetector(**setting)


def test_misuse_is_explained(creature_detector):
    with pytest.raises(InputError, match="not learned yet"):
        PartDetector().detect(NEW.images[0])
    with pytest.raises(InputError, match="threshold: expected a number from 0 to 1"):
        creature_detector.detect(NEW.images[0], threshold=50)
    with pytest.raises(InputError, match="expected a list of images, found one ndarray"):
        creature_detector.detect_all(NEW.images[0])
    with pytest.raises(InputError, match="device: only the deep"):
        PartDetector(device="cuda").fit(NEW)
    with pytest.raises(InputError, match='no box is of the class "cat"'):
        Dataset(NEW.images, NEW.boxes()).with_classes(["cat"])

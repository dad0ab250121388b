import cv2
import numpy as np
import pytest

from coterie.parts import Dataset, boxes
from coterie.parts.head.inputs import SIZE
from coterie.parts.learning.head import crops, scenes
from coterie.parts.learning.head.symmetry import Symmetry, symmetry_of
from coterie.parts.learning.head.training import HeadTraining
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.workers import Workers

SQUARE = [20, 20, 60, 60]


def prepared(dataset):
    jobs = prepare(dataset, PRESETS["default"], Workers(1), 0)
    return jobs[0], scenes.joined(jobs)


def arrow(degrees, random, tip=0.5):
    image = random.integers(90, 110, (80, 80, 3), np.uint8)
    turn = np.radians(degrees + random.normal(0, 3))
    reach = np.round(18 * np.array([np.cos(turn), np.sin(turn)])).astype(int)
    middle = random.integers(37, 43, 2)
    return cv2.arrowedLine(image, middle - reach, middle + reach, (250, 250, 250), 3, tipLength=tip)


@pytest.mark.parametrize(
    ("angles", "tip", "expected"),
    [
        ([[270]], 0.5, Symmetry(mirror=True, half_turn=False, any_turn=False)),
        ([range(0, 360, 17)], 0.5, Symmetry(mirror=True, half_turn=True, any_turn=True)),
        ([[0], [180]], 0.5, Symmetry(mirror=False, half_turn=False, any_turn=False)),
        ([[0], [90]], 0.001, Symmetry(mirror=True, half_turn=True, any_turn=False)),
    ],
    ids=["upright", "every way", "left and right arrows", "lying and standing bars"],
)
def test_objects_are_turned_and_flipped_only_as_their_classes_allow(angles, tip, expected):
    random = np.random.default_rng(0)
    images = [arrow(some[k % len(some)], random, tip) for some in angles for k in range(21)]
    labels = np.repeat(range(len(angles)), 21).tolist()
    job, joined = prepared(Dataset(images, [SQUARE] * len(images), labels))
    assert symmetry_of(joined, job) == expected


@pytest.mark.parametrize("turning", [False, True])
def test_targets_lie_on_their_objects_under_every_distortion(turning):
    image = np.zeros((200, 300, 3), np.uint8)
    image[30:60, 40:100], image[120:170, 200:230] = (255, 0, 0), (0, 255, 0)
    found = [[40, 30, 100, 60], [200, 120, 230, 170]]
    _, joined = prepared(Dataset([image] * 3, [found] * 3, [["a red", "b green"]] * 3))
    sought = scenes.head_range(joined, turning).scales
    cropper = crops.Cropper(joined, 2, sought, Symmetry(True, turning, turning))
    random = np.random.default_rng(0)
    batches = [cropper.batch(random) for _ in range(8)]
    redness = np.concatenate([batch.inputs[:, 17::20].mean(axis=1) for batch in batches])
    targets = np.vstack([batch.targets for batch in batches])
    assert redness[targets[:, 0] > 0.7].min() > 1 > -1 > redness[targets[:, 1] > 0.7].max()
    own = np.vstack([batch.boxes for batch in batches])[targets.max(axis=1) > 0.7]
    assert boxes.holding(own, np.zeros((1, 2))).all()
    assert (abs(np.log2(np.sqrt(boxes.areas(own)) / SIZE)) < 1).all()


def test_ignored_regions_teach_nothing():
    image = np.zeros((80, 80, 3), np.uint8)
    _, joined = prepared(Dataset([image] * 3, [SQUARE] * 3, ignore=[[[0, 0, 80, 80]]] * 3))
    sought = scenes.head_range(joined, False).scales
    cropper = crops.Cropper(joined, 1, sought, Symmetry(True, False, False))
    targets = cropper.batch(np.random.default_rng(0)).targets
    assert np.isnan(targets).any()
    assert np.nanmin(targets) >= 0.1


def test_a_few_tiny_boxes_do_not_set_the_cost_but_a_tiny_class_does():
    image, sizes = np.zeros((750, 1000, 3), np.uint8), np.geomspace(8, 600, 30)
    found = [[[0, 0, size, size]] for size in sizes]

    def smallest(classes):
        sought = scenes.head_range(prepared(Dataset([image] * 30, found, classes))[1], False)
        return sought.scales.finest(1000, 750) * 2 * SIZE, sought.token_side(1000, 750)

    assert smallest("thing") == (pytest.approx(27.6, abs=0.1), 24)
    assert smallest(["speck"] * 5 + ["thing"] * 25)[0] < 12


def test_photos_that_do_not_fit_in_memory_are_still_learned_from(monkeypatch):
    monkeypatch.setattr(scenes, "_KEPT_BYTES", 60_000)
    random = np.random.default_rng(0)
    job, joined = prepared(Dataset([arrow(0, random) for _ in range(14)], [SQUARE] * 14))
    training = HeadTraining.of(job, joined, 1)
    assert sum(scene.kept for scene in training.scenes) == 2
    assert len({id(scene) for _ in range(9) for scene in training._drawn(range(14))}) == 14

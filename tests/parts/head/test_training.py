import cv2
import numpy as np
import pytest

from coterie import CoterieWarning
from coterie.parts import Dataset, PartDetector, boxes
from coterie.parts.head.inputs import SIZE
from coterie.parts.learning.head import crops, scenes
from coterie.parts.learning.head.symmetry import Symmetry, symmetry_of
from coterie.parts.learning.head.training import HeadTraining
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.photo import Photo
from coterie.parts.scales import SearchRange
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
        ([[0]], 0.001, Symmetry(mirror=True, half_turn=True, any_turn=False)),
    ],
    ids=["upright", "every way", "left and right arrows", "lying and standing bars", "lying bars"],
)
def test_objects_are_turned_and_flipped_only_as_their_classes_allow(angles, tip, expected):
    random = np.random.default_rng(0)
    images = [arrow(some[k % len(some)], random, tip) for some in angles for k in range(21)]
    labels = np.repeat(range(len(angles)), 21).tolist()
    job, joined = prepared(Dataset(images, [SQUARE] * len(images), labels))
    assert symmetry_of(joined, job) == expected


def test_a_class_that_lies_every_way_is_turned_among_upright_ones():
    random = np.random.default_rng(0)
    images = [arrow(17 * k, random) for k in range(21)]
    images += [arrow(270, random) * np.uint8([1, 0, 0]) for _ in range(21)]
    job, joined = prepared(Dataset(images, [SQUARE] * 42, [0] * 21 + [1] * 21))
    assert symmetry_of(joined, job) == Symmetry(True, False, False, turning=(0,))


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
    monkeypatch.setattr("coterie.parts.learning.head.training._READ_A_ROUND", 4)
    rounds = [training._drawn(range(14)) for _ in range(20)]
    assert len({id(scene.photo) for some in rounds for scene in some}) == 14
    cropper = crops.Cropper(rounds[0], 1, training.range.scales, training.symmetry)
    drawn = [rounds[0][cropper._place(random)[0]].kept for _ in range(2000)]
    assert np.mean(drawn) == pytest.approx(2 / 14, abs=0.03)


def test_objects_of_like_sizes_are_all_sought_in_a_huge_photo():
    image = np.zeros((3000, 4000, 3), np.uint8)
    found = [[0, 0, size, size] for size in np.linspace(30, 100, 30)]
    sought = scenes.head_range(prepared(Dataset([image], [found]))[1], False)
    assert sought.scales.finest(4000, 3000) * 2 * SIZE < 35


def test_large_objects_are_also_sought_smaller_than_in_training():
    image = np.zeros((480, 640, 3), np.uint8)
    sought = scenes.head_range(prepared(Dataset([image] * 3, [[0, 0, 130, 130]] * 3))[1], False)
    assert sought.scales.finest(640, 480) * 2 * SIZE == pytest.approx(91)


def test_many_objects_that_are_not_sought_are_announced():
    found = [[0, 0, size, size] for size in np.geomspace(8, 600, 30)]
    job, joined = prepared(Dataset([np.zeros((750, 1000, 3), np.uint8)], [found]))
    with pytest.warns(CoterieWarning, match="5 of the 30 boxes .* min_size 9"):
        HeadTraining.of(job, joined, 1)


def test_an_object_as_long_as_a_narrow_photo_is_sought():
    image = np.zeros((40, 600, 3), np.uint8)
    sought = scenes.head_range(prepared(Dataset([image] * 3, [[50, 5, 550, 35]] * 3))[1], False)
    cells = [500 / frame.step[0] for frame, _ in sought.tiles(Photo(image), SearchRange())]
    assert min(abs(np.log2(np.divide(cells, 1.5 * SIZE)))) < 0.3


def test_a_mirror_image_is_no_object_if_the_user_says_so(monkeypatch):
    monkeypatch.setattr("coterie.parts.learning.fusion.steps_for", lambda *_: 80)
    monkeypatch.setattr("coterie.parts.learning.fusion.may_search", lambda _: False)
    random = np.random.default_rng(0)
    *images, new = (arrow(0, random) for _ in range(15))
    detector = PartDetector(mirror=False, parts=2).fit(images, [SQUARE] * 14)
    assert (len(detector.detect(new)), len(detector.detect(new[:, ::-1]))) == (1, 0)

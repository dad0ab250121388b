import numpy as np
import pytest
from PIL import Image

from coterie.parts import Dataset, Detections
from coterie.parts.learning import estimate
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.workers import Workers

BLANK, BOX = np.zeros((20, 20, 3), np.uint8), [0, 0, 20, 20]
NOTHING = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0), np.zeros((0, 0, 4)), np.zeros(0))


@pytest.fixture
def estimated(monkeypatch):
    """Gives the estimate, and each round's positions of the photos taught and scored."""

    def run(dataset):
        jobs, rounds = prepare(dataset, PRESETS["default"], Workers(1), 0), []
        position = {scene.photo: k for k, scene in enumerate(jobs[0].scenes)}

        def detect(taught, scored):
            rounds.append([{position[s.photo] for s in one} for one in (taught[0].scenes, scored)])
            return [NOTHING] * len(scored)

        monkeypatch.setattr(estimate, "_detect", detect)
        return estimate.held_out(jobs, dataset), rounds

    return run


def test_neighbours_stay_together_and_every_photo_is_scored_unseen(estimated):
    _, rounds = estimated(Dataset([BLANK] * 12, [[BOX]] * 12))
    early, late = set(range(6)), set(range(6, 12))
    assert rounds == [[early, late], [late, early]]


def test_a_few_objects_among_many_empty_photos_are_all_scored(estimated):
    found, _ = estimated(Dataset([BLANK] * 1006, [[BOX]] * 6 + [[]] * 1000))
    assert found.classes["object"].objects == 6


def test_copies_of_a_photo_stay_on_one_side(estimated, tmp_path):
    paths = [tmp_path / f"{k % 5}_jpg.rf.{k:032x}.png" for k in range(15)]
    for path in paths:
        Image.fromarray(BLANK).save(path)
    _, (one, _) = estimated(Dataset(paths, [[BOX]] * 15))
    assert [{k % 5 for k in half} for half in one] == [{0, 1}, {2, 3, 4}]

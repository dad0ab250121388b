"""Handing detections on: to scoring, to files and to supervision."""

import csv
import json

import numpy as np
import pytest

from coterie import InputError
from coterie.formats.annotations.results import CocoResults, CsvResults, Searched
from coterie.formats.cells import as_text, as_typed
from coterie.parts import Dataset, Detections, detections, evaluate

FOUND = Detections(
    np.array([[10.0, 20, 50, 60], [5, 5, 15, 25]]),
    np.array([0.9, 0.6]),
    np.array(["dog", "=cat"]),
    np.ones((2, 3, 4)),
    np.array([-30.0, 0]),
)


def test_supervision_gets_every_column():
    supervision = pytest.importorskip("supervision")
    theirs = FOUND.to_supervision(["ant", "dog", "=cat"])
    assert np.array_equal(theirs.xyxy, FOUND.boxes)
    assert (theirs.confidence.tolist(), theirs.class_id.tolist()) == ([0.9, 0.6], [1, 2])
    best = theirs[theirs.confidence > 0.7]
    assert (best["class_name"].tolist(), best["angle"].tolist()) == (["dog"], [-30])
    for some in FOUND, FOUND[:0]:
        scene = supervision.BoxAnnotator().annotate(
            np.zeros((70, 70, 3), np.uint8), some.to_supervision()
        )
        assert scene.any() == bool(len(some))
    with pytest.raises(InputError, match='"=cat" was found, but'):
        FOUND.to_supervision(["dog"])


def test_a_missing_supervision_names_the_install_command(monkeypatch):
    monkeypatch.setattr(detections, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pip install supervision"):
        FOUND.to_supervision()


@pytest.mark.parametrize("angles", [False, True])
@pytest.mark.parametrize("count", [0, 2])
def test_angles_are_written_if_they_were_sought(angles, count):
    coco, table = [], []
    ids = {"dog": 1, "=cat": 2}
    for writer in CocoResults(coco.append, ids, angles), CsvResults(table.append, angles):
        writer.add(Searched("a.jpg", 1, (70, 70), FOUND[:count]))
        writer.finish()
    for records in json.loads("".join(coco)), list(csv.DictReader(table)):
        assert len(records) == count
        assert [float(r["angle"]) for r in records if "angle" in r] == [-30, 0][: count * angles]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", "\t=1", "'=1", "'tis", "007", "a=b"])
def test_names_stay_text_in_spreadsheets_and_read_back(name):
    assert as_text(name).strip()[0] not in "=+-@"
    assert as_typed(as_text(name)) == name


def test_scoring_refuses_the_usual_slips(creature_detector):
    dataset = Dataset(["a.jpg"], [[[10, 20, 50, 60], [0, 0, 9, 9]]], "dog")
    with pytest.raises(InputError, match=r"detect_all.*found a PartDetector"):
        evaluate(creature_detector, dataset)
    with pytest.raises(InputError, match="found fractions"):
        evaluate([FOUND], Dataset(["a.jpg"], [[[0.1, 0.2, 0.5, 0.6]]], "dog"))

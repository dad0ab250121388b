import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from coterie import extras
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures


@pytest.fixture
def photos(folder, creature_detector):
    """A model, and five photos in a COCO file with ids and names of its own."""
    creature_detector.save("model")
    drawn = creatures(5, seed=2)
    Path("photos").mkdir()
    names = ["photos/<b>&amp;.png", *(f"photos/{k}.png" for k in range(1, 5))]
    for name, image in zip(names, drawn.images, strict=True):
        Image.fromarray(image).save(name)
    found = [(k, box) for k, boxes in enumerate(drawn.boxes()) for box in boxes.tolist()]
    document = {
        "info": {},
        "images": [{"id": 50 - k, "file_name": name} for k, name in enumerate(names)],
        "categories": [{"id": 2, "name": "dummy"}, {"id": 9, "name": "Creature"}],
        "annotations": [
            {"id": n, "image_id": 50 - k, "category_id": 9, "bbox": [x, y, u - x, v - y]}
            | {"area": 1, "iscrowd": 0}
            for n, (k, (x, y, u, v)) in enumerate(found, start=1)
        ],
    }
    Path("boxes.json").write_text(json.dumps(document))
    return document


def test_the_demo_learns_detects_and_reports(run):
    ran = run("demo")
    assert ran.code == 0
    assert float(re.search(r"creature +\d+ +(\S+)", ran.out)[1]) > 0.95
    page = Path("coterie-demo/report.html").read_text()
    assert {source[:11] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/"}
    assert all(heading in page for heading in ("Worst misses", "Worst false alarms", "Part tree"))
    assert run("demo", "-o", "examples").code == 2


def test_detect_and_evaluate_agree_with_pycocotools(run, photos):
    assert run("detect", "model", "boxes.json", "-o", "results.json").code == 0
    truth = COCO("boxes.json")
    oracle = COCOeval(truth, truth.loadRes("results.json"), "bbox")
    oracle.evaluate(), oracle.accumulate(), oracle.summarize()
    ours = json.loads(run("evaluate", "model", "boxes.json", "--json").out.splitlines()[-1])
    assert (ours["ap"], ours["ap50"]) == pytest.approx(tuple(oracle.stats[:2]))
    assert ours["ap50"] > 0.9
    results = json.loads(Path("results.json").read_text())
    assert min(record["score"] for record in results) < 0.5
    assert json.loads(run("detect", "model", "boxes.json").out) == results


def test_the_report_shows_mistakes_and_keeps_names_as_text(run, photos):
    photos["annotations"][0]["bbox"] = [0, 0, 20, 20]
    Path("boxes.json").write_text(json.dumps(photos))
    assert run("evaluate", "model", "boxes.json", "--report", "page.html").code == 0
    page = Path("page.html").read_text()
    assert "<b>" not in page
    misses, alarms = page.split("Worst misses")[1].split("Worst false alarms")
    assert "&lt;b&gt;&amp;amp;.png: nothing found here" in misses
    assert "&lt;b&gt;&amp;amp;.png: " in alarms


def test_detect_passes_over_a_broken_image_and_draws_the_rest(run, photos):
    Path("photos/broken.jpg").write_text("no")
    for _ in range(2):
        ran = run("detect", "model", "photos", "--draw", "photos/drawn")
        assert (ran.code, ran.errors[-1]) == (0, "coterie: 1 of 6 images could not be read")
    assert "photos/2.png: nothing found" in ran.out
    assert re.search(r"photos/1.png: creature \d\.\d\d at \d+ \d+ \d+ \d+", ran.out)
    changed = [
        not np.array_equal(Image.open(f"photos/{k}.png"), Image.open(f"photos/drawn/{k}.png"))
        for k in (1, 2)
    ]
    assert changed == [True, False]
    ran = run("detect", "model", "photos/1.png", "photos/broken.jpg", "-o", "kept.json")
    assert ran.code == 2
    assert json.loads(Path("kept.json").read_text())[0]["file_name"] == "photos/1.png"


def test_learn_names_every_fault_or_leaves_them_out(run, photos):
    photos["images"] += [{"id": 1, "file_name": "gone.png"}]
    photos["images"][2] |= {"width": 240, "height": 320}
    Path("boxes.json").write_text(json.dumps(photos))
    ran = run("learn", "boxes.json", "-o", "new")
    assert ran.code == 2
    for line, words in zip(ran.errors, ["EXIF", "gone.png", "2 of 6 images"], strict=True):
        assert words in line
    assert not Path("new").exists()
    ran = run("learn", "boxes.json", "-o", "new", "--skip-bad", "--class", "CREATURE", "--parts", 3)
    assert "Creature: 3 parts" in ran.out
    assert PartDetector.load("new").class_names == ["Creature"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn boxes.json -o boxes.json", "it is an input"),
        ("learn boxes.json -o nowhere/model", "its folder is missing"),
        ("learn boxes.json -o m --class cat", "the classes are Creature"),
        ("learn boxes.json -o m --part-distance 0", "--part-distance: expected a positive"),
        ("learn photos -o m", "expected a COCO"),
        ("detect boxes.json photos", "not a Coterie model"),
        ("detect model photos --draw photos", "is an input"),
        ("detect model photos -o photos/1.png", "it is an input"),
        ("detect model photos boxes.json", "the only input"),
        ("detect model gone.png", "no such file"),
        ("detect model examples", "found none"),
        ("detect model photos --threshold 7", "--threshold: expected"),
        ("evaluate model boxes.json --min-size -3", "--min-size: expected"),
        ("evaluate model boxes.json --report model", "it is an input"),
    ],
)
def test_bad_input_gets_one_line(run, photos, arguments, message):
    ran = run(*arguments.split())
    assert (ran.code, ran.out, len(ran.errors)) == (2, "", 1)
    assert message in ran.errors[0]


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r'pip install "\.\[vision\]"'):
        extras.require("vision", "The detector")

import csv
import gzip
import json
import os
import re
import shutil
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from coterie._base import extras
from coterie.formats import read_dataset
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures
from coterie.parts.fused import FusedEnsemble
from coterie.parts.searching import ImageSearch


@pytest.fixture
def photos(folder, creature_detector, hasty):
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
    assert {source[:11] for source in re.findall(r'(?:src|href)="([^"#]+)', page)} == {
        "data:image/"
    }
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
    for line, words in zip(ran.errors, ["gone.png", "EXIF", "2 of 6 images"], strict=True):
        assert words in line
    assert not Path("new").exists()
    ran = run("learn", "boxes.json", "-o", "new", "--skip-bad", "--class", "CREATURE", "--parts", 3)
    assert "Creature: 3 parts" in ran.out
    assert PartDetector.load("new").class_names == ["Creature"]


@pytest.mark.parametrize("command", ["learn -o new --parts 2 --no-estimate", "evaluate model"])
def test_a_broken_annotation_file_is_a_fault_of_its_image(run, photos, command):
    assert run("detect", "model", "photos", "-o", "photos/").code == 0
    Path("photos/3.txt").write_text("0 0.5 0.5 0.2")
    ran = run(*command.split(), "photos")
    assert ran.code == 2
    assert "photos/3.txt, line 1: expected a class number" in ran.errors[0]
    assert "faults in 1 of 5 images" in ran.errors[1]
    ran = run(*command.split(), "photos", "--skip-bad")
    assert (ran.code, ran.errors[1]) == (0, "coterie: Leaving out 1 of 5 images.")


def rewrite(document, **changes):
    Path("boxes.json").write_text(json.dumps(document | changes))


def test_each_format_of_results_reads_back_as_the_same_boxes(run, photos):
    Path("photos/1.png").rename("photos/=1+1.png")
    os.chdir("photos")
    for flags in "-o ../a.json.gz", "-o a.csv", "-o labels/":
        assert run("detect", "../model", ".", *flags.split()).code == 0
    expected = {}
    for record in json.loads(gzip.decompress(Path("../a.json.gz").read_bytes())):
        x, y, width, height = record["bbox"]
        expected.setdefault(record["file_name"], []).append([x, y, x + width, y + height])
    assert "=1+1.png" in expected
    for dataset in read_dataset("a.csv"), read_dataset("labels"):
        found = {str(i): b for i, b in zip(dataset.images, dataset.boxes(), strict=True) if len(b)}
        assert (found.keys(), dataset.class_names) == (expected.keys(), ["creature"])
        assert all(np.allclose(found[name], expected[name], atol=0.01) for name in found)
    table = Path("a.csv").read_text()
    assert "'=1+1.png" in [row["filename"] for row in csv.DictReader(table.splitlines())]
    assert run("detect", "../model", ".", "--format", "csv").out == table
    assert "labels are never replaced" in run("detect", "../model", ".", "-o", "labels/").errors[0]


def test_two_images_cannot_share_a_label_file(run, photos):
    shutil.copy("photos/1.png", "photos/1.jpg")
    assert "another's label file" in run("detect", "model", "photos", "-o", "labels/").errors[0]


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_a_run_that_is_cut_short_leaves_the_earlier_results(run, photos, monkeypatch, error, code):
    search = ImageSearch.among

    def failing(self, images):
        if Path(images[0]).name == "4.png":
            raise error
        return search(self, images)

    monkeypatch.setattr(ImageSearch, "among", failing)
    Path("found.csv").write_text("earlier")
    before = set(Path().iterdir())
    assert run("detect", "model", "photos", "-o", "found.csv").code == code
    assert (Path("found.csv").read_text(), set(Path().iterdir())) == ("earlier", before)


def test_results_do_not_pile_up_in_memory(run, photos, monkeypatch, creature_detector):
    found = creature_detector.detect("photos/1.png", threshold=0)[[0] * 10]
    monkeypatch.setattr(FusedEnsemble, "find", lambda *_, **__: found[:])
    held = {}
    for count in 5, 50:
        Path(str(count)).mkdir()
        for k in range(count):
            Image.new("L", (8, 8)).save(f"{count}/{k}.png")
        run("detect", "model", f"{count}/0.png")
        with monkeypatch.context() as patch:
            patch.setattr(
                os, "fsync", lambda _, n=count: held.update({n: tracemalloc.get_traced_memory()[0]})
            )
            tracemalloc.start()
            run("detect", "model", count, "-o", "found.json", "--threads", 1)
            tracemalloc.stop()
    assert held[50] - held[5] < Path("found.json").stat().st_size / 4


def test_no_photo_in_a_folder_is_passed_over_in_silence(run, photos):
    Path("more").mkdir()
    Image.open("photos/1.png").save("more/a.jfif", "JPEG")
    Image.open("photos/1.png").save("more/b.AVIF")
    for name in "c.heic", "d.cr2", "notes.txt":
        Path("more", name).write_text("?")
    ran = run("detect", "model", "more")
    assert all(f"more/{name}: creature" in ran.out for name in ("a.jfif", "b.AVIF"))
    assert ran.errors[0].endswith("image format: .cr2 (1)")
    assert "c.heic: this format is not read; convert it" in ran.errors[1]


def test_a_pattern_may_match_the_annotations_beside_the_photos(run, photos):
    Path("photos/1.xml").write_text("<annotation/>")
    Path("photos/2.txt").touch()
    ran = run("detect", "model", *Path("photos").glob("[12].*"))
    assert (ran.code, ran.errors, "photos/2.png: nothing found" in ran.out) == (0, [], True)


def test_detect_checks_recorded_sizes_and_keeps_every_id(run, photos):
    photos["images"][0] |= {"width": 640, "height": 480}
    rewrite(photos, images=[*photos["images"], {"id": 1, "file_name": "photos/1.png"}])
    ran = run("detect", "model", "boxes.json")
    assert (ran.code, "was it resized?" in ran.errors[0]) == (2, True)
    assert {record["image_id"] for record in json.loads(ran.out)} == {49, 48, 47, 46, 1}


def test_scoring_reads_the_test_set_unless_told(run, photos):
    Path("sets").mkdir()
    for name, some in ("train", photos["images"][:3]), ("test", photos["images"][3:]):
        images = [one | {"file_name": f"../{one['file_name']}"} for one in some]
        boxes = [b for b in photos["annotations"] if b["image_id"] in [one["id"] for one in some]]
        document = photos | {"images": images, "annotations": boxes}
        Path(f"sets/{name}.json").write_text(json.dumps(document))
    usual = json.loads(run("evaluate", "model", "sets", "--json").out)
    assert usual["warnings"] == ['sets: reading the set "test"; --split chooses among test, train']
    Path("sets/test.json").unlink()
    assert run("evaluate", "model", "sets").errors[0].endswith("to use it, add --split train")
    asked = json.loads(run("evaluate", "model", "sets", "--json", "--split", "train").out)
    assert (usual["images"], asked["images"], asked["warnings"]) == (2, 3, [])


@pytest.mark.parametrize("command", ["learn boxes.json -o m", "evaluate model boxes.json"])
@pytest.mark.parametrize(
    ("bbox", "message"),
    [
        ([0.1, 0.2, 0.5, 0.5], "look like fractions of the image"),
        ([90, 20, -50, 30], "width -50, height 30): the box is empty; expected a positive width"),
    ],
)
def test_bad_boxes_are_named_in_the_files_terms(run, photos, command, bbox, message):
    rewrite(photos, annotations=[one | {"bbox": bbox} for one in photos["annotations"]])
    ran = run(*command.split())
    assert (ran.code, message in ran.errors[0]) == (2, True)


@pytest.mark.parametrize("command", ["learn -o m", "evaluate model", "detect model"])
def test_many_missing_images_get_a_few_lines(run, photos, command):
    gone = [{"id": 100 + k, "file_name": f"gone/x{k}.png"} for k in range(300)]
    rewrite(photos, images=photos["images"] + gone)
    ran = run(*command.split(), "boxes.json")
    assert (ran.code, len(ran.errors)) == (2, 7)
    assert "295 more missing images; names are taken relative to" in ran.errors[5]
    rewrite(photos, images=gone, annotations=[photos["annotations"][0] | {"image_id": 100}])
    (line,) = run(*command.split(), "boxes.json").errors
    assert ("none of the 300 images" in line, "--skip-bad" in line) == (True, False)


def test_a_rare_class_or_none_gets_a_remedy(run, photos):
    rare = photos["annotations"][0] | {"category_id": 2}
    rewrite(photos, annotations=[rare, *photos["annotations"]])
    assert run("learn", "boxes.json", "-o", "m").errors[0].endswith("add --class Creature")
    rewrite(photos, annotations=[])
    assert "expected boxes to score against" in run("evaluate", "model", "boxes.json").errors[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn boxes.json -o boxes.json", "it is an input"),
        ("learn boxes.json -o nowhere/model", "its folder is missing"),
        ("learn boxes.json -o m --class cat", "the classes are Creature"),
        ("learn boxes.json -o m --part-distance 0", "--part-distance: expected a positive"),
        ("learn photos -o m", "expected COCO, Pascal VOC"),
        ("detect boxes.json photos", "not a Coterie model"),
        ("detect model photos --draw photos", "is an input"),
        ("detect model photos -o photos/1.png", "it is an input"),
        ("detect model photos boxes.json", "the only input"),
        ("detect model gone.png", "no such file"),
        ("detect model examples", "found none"),
        ("detect model photos --threshold 7", "--threshold: expected"),
        ("detect model photos --format xml", "--format: expected one of coco, csv, yolo, labelme"),
        ("detect model photos --format yolo", "add -o FOLDER"),
        ("detect model photos --format labelme", "add -o FOLDER"),
        ("detect model photos --no-parts", "add --draw FOLDER"),
        ("evaluate model boxes.json --threshold 7", "--threshold: expected"),
        ("detect model photos -o found.txt", "say which with --format"),
        ("detect model boxes.json --split test", "not divided into sets"),
        ("evaluate model boxes.json --decimal x", "--decimal: expected"),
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


def test_rotations_can_be_the_models_default_and_are_reported(run, photos):
    ran = run("learn", "boxes.json", "-o", "turning", "--max-angle", 15, "--parts", 6)
    assert ran.code == 0
    assert "to estimate AP" in ran.out or "estimated AP" in ran.out
    Image.open("photos/1.png").rotate(15, fillcolor="grey").save("turned.png")
    best = json.loads(run("detect", "turning", "turned.png", "--json").out)[0]
    assert 5 < best["angle"] <= 15
    assert "angle" not in run("detect", "turning", "photos/1.png", "--json", "--max-angle", 0).out
    assert (
        "--max-angle: expected 0 to 180"
        in run("evaluate", "model", "boxes.json", "--max-angle", -1).errors[0]
    )
    assert (
        "--network: model has hog" in run("detect", "model", "photos", "--network", "x").errors[0]
    )


def test_a_scheduler_gives_the_same_detections(run, photos, cluster):
    there = run("detect", "model", "boxes.json", "--scheduler", cluster.scheduler.address)
    assert (there.code, there.out) == (0, run("detect", "model", "boxes.json").out)


def test_results_replace_results_but_not_annotations(run, photos):
    for name in "out.json", "out.csv":
        assert [run("detect", "model", "photos/1.png", "-o", name).code for _ in "12"] == [0, 0]
    ran = run("detect", "model", "photos/1.png", "-o", "boxes.json")
    assert "holds COCO annotations" in ran.errors[0]
    assert json.loads(Path("boxes.json").read_text()) == photos


@pytest.mark.parametrize("command", ["detect", "evaluate"])
def test_every_repeat_of_the_class_flag_counts(run, photos, command):
    ran = run(command, "model", "boxes.json", "--class", "cat", "--class", "creature")
    assert (ran.code, 'no class is called "cat"' in ran.errors[0]) == (2, True)


@pytest.mark.parametrize(
    "command", ["learn . -o", "evaluate model . --report", "detect model photos -o"]
)
def test_no_output_replaces_annotations_that_were_found_in_a_folder(run, photos, command):
    before = Path("boxes.json").read_bytes()
    ran = run(*command.split(), "boxes.json")
    assert (ran.code, "holds COCO annotations" in ran.errors[-1]) == (2, True)
    assert Path("boxes.json").read_bytes() == before


def test_a_table_of_results_leaves_out_weak_detections(run, photos):
    rows = list(csv.DictReader(run("detect", "model", "boxes.json", "--format", "csv").out.split()))
    assert min(float(row["score"]) for row in rows) >= 0.5


def test_a_class_of_the_model_can_be_asked_for(run, photos):
    assert "creature 0." in run("detect", "model", "photos/1.png", "--class", "Creature").out
    assert "the classes are creature" in run("detect", "model", "photos", "--class", "x").errors[0]


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_drawing_replaces_only_its_own_pictures(run, photos, ending):
    Image.open("photos/1.png").save(name := f"a.{ending}")
    assert [run("detect", "model", name, "--draw", "out").code for _ in "12"] == [0, 0]
    shutil.copy(name, "out")
    ran = run("detect", "model", name, "--draw", "out")
    assert (ran.code, f"did not draw out/{name}" in ran.errors[0]) == (2, True)
    assert Path("out", name).read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("detect model photos -o found.json --json", "found.json"),
        ("detect model photos -o labels/ --json", "labels/4.txt"),
        ("detect model photos --draw out", "out/4.png"),
        ("detect model photos --count --format labelme -o labels", "labels/4.json"),
        ("evaluate model boxes.json --report page.html", "page.html"),
        ("learn boxes.json -o new --parts 2", "new"),
    ],
)
def test_files_are_written_before_anything_is_printed(run, photos, monkeypatch, command, written):
    def closed(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(sys.stdout, "write", closed)
    assert (run(*command.split()).code, Path(written).is_file()) == (130, True)


def test_learn_forecasts_its_time_and_saves_pictures_only_if_asked(run, photos):
    for flags, pictures in ([], False), (["--thumbnails"], True):
        ran = run("learn", "boxes.json", "-o", "new", "--parts", 2, *flags)
        assert re.search(r"from 5 images. This should take about \d+ to \d+ (s|minutes)", ran.err)
        assert (ran.code, "0/portraits" in np.load("new")) == (0, pictures)


def test_scoring_the_training_photos_is_pointed_out(run, photos):
    assert run("learn", "boxes.json", "-o", "own", "--parts", 2).code == 0
    Image.open("photos/1.png").rotate(2).save("photos/1.png")
    assert "learned from 4 of these 5 photos" in run("evaluate", "own", "boxes.json").err
    assert "learned from" not in run("evaluate", "model", "boxes.json").err


def test_the_papers_second_training_is_announced_and_follows_the_saving(run, photos, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("coterie.parts.learning.estimate.held_out", interrupted)
    ran = run("learn", "boxes.json", "-o", "new", "--preset", "paper", "--descriptor", "hog")
    assert (ran.code, Path("new").is_file()) == (130, True)
    assert "Learning again from each half" in ran.err


@pytest.mark.parametrize("command", ["evaluate", "detect"])
def test_another_class_is_scored_only_if_asked_for(run, photos, command):
    for name, flags, code in ("car", [], 2), ("car", ["--class", "car"], 0), ("0", [], 0):
        rewrite(photos, categories=[{"id": 9, "name": name}])
        ran = run(command, "model", "boxes.json", *flags)
        assert (ran.code, name in ran.errors[0]) == (code, True)


@pytest.mark.parametrize("command", ["learn -o m --parts 2", "evaluate model", "detect model"])
def test_refusals_name_the_flags_that_settle_them(run, photos, command):
    rows = [f"old/{k}.png,{k}0,50,90,90,{'ab'[k % 2]}" for k in range(1, 5)]
    Path("x.csv").write_text("\n".join(rows))
    words = [*command.split(), "x.csv"]
    for flag, value in (
        ("--columns", "file,x,y,w,h,art"),
        ("--class-column", "none"),
        ("--images", "photos"),
    ):
        assert flag in run(*words).errors[-1]
        words += [flag, value]
    assert run(*words).code == 0

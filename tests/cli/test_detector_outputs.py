"""Counts, LabelMe files and pictures, from a detector whose answers are known."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from coterie import InputError
from coterie._base.images import read_image
from coterie.formats import read_dataset
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures
from coterie.parts.searching import ImageResult, ImageSearch
from detecting import detections

CLASSES = ["=cat", "chïen", "fox"]
BOXES = [[10, 20, 40.25, 50], [50, 20, 80, 50], [10, 70, 40, 110]]
FOUND = detections(BOXES, [0.9, 0.4, 0.6], ["=cat", "=cat", "chïen"], parts=2)
LABELME = "detect", "model", "photos", "--format", "labelme", "-o"


def photo(name, empty=False, turned=False):
    """It is 90 wide and 120 high when upright."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x0112] = 6 if turned else 1
    Image.new("L", (120, 90) if turned else (90, 120), 0 if empty else 200).save(name, exif=exif)


@pytest.fixture
def known(folder, creature_detector, monkeypatch):
    """A model of three classes that finds `FOUND` in every photo but a black one."""

    def outcome(search, image):
        try:
            pixels = read_image(image)
        except InputError as error:
            return error
        return ImageResult(FOUND[: 3 * pixels.any()].above(search.threshold), pixels.shape[1::-1])

    creature_detector.save("model")
    monkeypatch.setattr(PartDetector, "class_names", CLASSES)
    monkeypatch.setattr(ImageSearch, "among", lambda s, images: [outcome(s, i) for i in images])
    photo("photos/a.png")
    photo("photos/b.png", empty=True)


def test_counts_list_every_image_and_class(run, known):
    Path("photos/broken.png").write_text("no")
    assert run("detect", "model", "photos", "--count").out.splitlines() == [
        "Image               =cat  chïen    fox",
        "photos/a.png           1      1      0",
        "photos/b.png           0      0      0",
        "Total                  1      1      0",
    ]
    for _ in range(2):
        ran = run(
            "detect", "model", "photos", "--count", "-o", "n.csv", "--json", "--threshold", 0.3
        )
    assert [(one["file_name"], one["counts"]) for one in json.loads(ran.out)] == [
        ("photos/a.png", {"=cat": 2, "chïen": 1, "fox": 0}),
        ("photos/b.png", {"=cat": 0, "chïen": 0, "fox": 0}),
    ]
    rows = list(csv.reader(Path("n.csv").read_text("utf8").splitlines()))
    assert (len(rows), *rows[:2]) == (
        7,
        ["filename", "class", "count"],
        ["photos/a.png", "'=cat", "2"],
    )
    assert run("detect", "model", "photos", "--count", "--class", "fox", "-o", "n.json").code == 0
    assert [one["counts"] for one in json.loads(Path("n.json").read_text())] == [{"fox": 0}] * 2


def test_evaluate_counts_as_detect_does(run, known):
    rows = [
        f"photos/a.png,{name},{str(box)[1:-1]}"
        for name, box in zip(["'=cat", "chïen", "'=cat"], BOXES, strict=True)
    ]
    Path("t.csv").write_text(
        "\n".join(["file,class,x1,y1,x2,y2", *rows, "photos/b.png,,,,,"]), "utf8"
    )
    counted = run("detect", "model", "t.csv", "--count").out
    assert counted.splitlines()[-1].split() == ["Total", "1", "1", "0"]
    scored = json.loads(run("evaluate", "model", "t.csv", "--json").out)
    keys = "counted", "count_mae", "count_bias", "precision"
    assert [scored["classes"]["=cat"][key] for key in keys] == [1, 0.5, -0.5, 1]
    assert scored["confusion"] == {
        "classes": ["=cat", "chïen"],
        "matrix": [[1, 1, 0], [0, 0, 1], [0, 0, 0]],
    }
    lines = run("evaluate", "model", "t.csv").out.splitlines()
    assert [line.split()[-1] for line in lines] == ["MAE", "0.50", "0.00", "0.25"]
    assert len(set(map(len, lines))) == 1
    flags = "--json", "--class", "=cat", "--threshold", 0.1, "--report", "page.html"
    alone = json.loads(run("evaluate", "model", "t.csv", *flags).out)
    assert alone["confusion"] == {"classes": ["=cat"], "matrix": [[1, 1], [1, 0]]}


@pytest.mark.parametrize("labels", ["labels", "photos", "deep/er/labels", "link"])
def test_labelme_files_read_back_as_the_detections(run, known, labels):
    photo("photos/day 1/a.jpg", turned=True)
    photo("photos/day 1/x.y/é.png")
    photo("photos/b.jpg")
    photo("images/b.jpg", empty=True)
    Path("far/away").mkdir(parents=True)
    Path("link").symlink_to("far/away")
    ran = run(*LABELME, labels)
    assert (ran.code, "differ only in their endings" in ran.errors[0]) == (0, True)
    dataset = read_dataset(labels)
    entries = {Path(one.place).resolve(): one for one in dataset.entries}
    assert set(entries) == {p.resolve() for p in Path("photos").rglob("*.*g")}
    for path, entry in entries.items():
        expected = FOUND[:0] if path.name == "b.png" else FOUND[[0, 2]]
        assert (entry.boxes.tolist(), list(entry.classes)) == (
            expected.boxes.tolist(),
            expected.classes.tolist(),
        )
        assert entry.size == (90, 120)
    assert json.loads(run("evaluate", "model", labels, "--json").out)["count_mae"] == 0


def test_labelme_files_have_what_the_tools_require(run, known):
    assert run(*LABELME, "labels").errors == ["coterie: Wrote 2 detections to labels."]
    document = json.loads(Path("labels/a.json").read_text())
    shape = document.pop("shapes")[0]
    assert document == {
        "version": "5.0.1",
        "flags": {},
        "imagePath": "../photos/a.png",
        "imageData": None,
        "imageHeight": 120,
        "imageWidth": 90,
    }
    assert (shape["shape_type"], shape["points"]) == ("rectangle", [[10, 20], [40.25, 50]])


def test_photos_below_the_folder_get_their_files_beside_them(run, known):
    assert run(*LABELME, ".").code == 0
    assert json.loads(Path("photos/a.json").read_text())["imagePath"] == "a.png"


def test_corrected_files_are_kept_and_new_photos_are_added(run, known):
    run(*LABELME, "photos")
    Path("photos/a.json").write_text(corrected := '{"shapes": [], "imagePath": "a.png"}')
    ran = run(*LABELME, "photos")
    assert (ran.code, "labels are never replaced" in ran.errors[0]) == (2, True)
    photo("photos/a.jpg")
    kept, _, wrote = run(*LABELME, "photos").errors
    assert ("exist already (2, such as" in kept, "Wrote 2 detections" in wrote) == (True, True)
    assert Path("photos/a.json").read_text() == corrected
    assert list(map(len, read_dataset("photos").boxes())) == [2, 0, 0]


def test_a_file_saved_during_the_run_is_kept(run, known, monkeypatch):
    among = ImageSearch.among
    monkeypatch.setattr(
        ImageSearch, "among", lambda *a: Path("b.json").write_text("mine") and among(*a)
    )
    shutil.copy("photos/b.png", ".")
    ran = run("detect", "model", "b.png", "--format", "labelme", "-o", ".")
    assert (Path("b.json").read_text(), "saved during this run" in ran.errors[0]) == ("mine", True)


@pytest.mark.parametrize("text", ["{", '{"iso": 100}', '{"shapes": [], "imagePath": "a.png"}'])
def test_no_other_file_is_replaced_or_taken_for_a_photos_labels(run, known, text):
    Path("photos/b.json").write_text(text)
    ran = run(*LABELME, "photos")
    assert (ran.code, ran.errors[0].endswith("choose a new folder")) == (2, True)
    assert (Path("photos/b.json").read_text(), Path("photos/a.json").exists()) == (text, False)


def test_a_detector_learns_from_its_own_labelme_files(run, creature_detector):
    creature_detector.save("model")
    Path("photos").mkdir()
    for k, image in enumerate(creatures(6, seed=2).images):
        Image.fromarray(image).save(f"photos/{k}.png")
    assert run(*LABELME, "labels").code == 0
    ran = run("learn", "labels", "-o", "new", "--parts", 2, "--no-estimate")
    assert (ran.code, ran.errors, "in 6 images" in ran.out) == (0, [], True)


def test_pictures_can_leave_out_parts_and_classes_and_keep_their_colours(run, known):
    pictures = []
    for flags in [], ["--no-parts"], ["--no-parts", "--class", "chïen"]:
        assert run("detect", "model", "photos/a.png", "--draw", "out", *flags).code == 0
        pictures.append(np.asarray(Image.open("out/a.png")))
    assert [(one[90, 25] == 200).all() for one in pictures] == [False, True, True]
    assert [(one[35, 10] == 200).all() for one in pictures] == [False, False, True]
    assert len({tuple(one[90, 10]) for one in pictures} - {(200, 200, 200)}) == 1

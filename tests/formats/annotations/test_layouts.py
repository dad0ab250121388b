"""Recognising annotations, their images and their sets from a path."""

from pathlib import Path

import numpy as np
import pytest

import labelling
from coterie import InputError
from coterie.formats import read_dataset
from labelling import LAYOUTS, NAMES, SIZE, TRUTH, coco, contents, each, photos, save, voc, yolo

pytestmark = pytest.mark.filterwarnings("ignore::coterie.CoterieWarning")


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff\r\n" + text.replace("\n", " \r\n\r\n")],
    ids=["plain", "odd"],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_boxes_from_each_tool_give_the_same_data(tmp_path, monkeypatch, layout, saved):
    texts, *paths = LAYOUTS[layout]
    save(tmp_path, texts, saved)
    for path in [tmp_path / name for name in [".", *paths]]:
        monkeypatch.chdir(path if path.is_dir() else path.parent)
        for dataset in read_dataset(path), read_dataset("." if path.is_dir() else path.name):
            assert (contents(dataset), len(dataset)) == (TRUTH, 3)
            assert {entry.size for entry in dataset.entries} <= {None, SIZE}


FIRST, REST = ["a_1", "b"], ["c.d"]
SPLITS = {
    "coco": photos("train/", FIRST)
    | photos("valid/", REST)
    | {"train/_a.json": coco("", FIRST), "valid/_a.json": coco("", REST)},
    "imglab": photos()
    | {"training.xml": labelling.imglab(FIRST), "validation.xml": labelling.imglab(REST)},
    "voc folders": photos("images/train/", FIRST)
    | photos("images/val/", REST)
    | each("annotations/train/{}.xml", voc, FIRST)
    | each("annotations/val/{}.xml", voc, REST),
    "voc lists": photos("JPEGImages/")
    | each("Annotations/{}.xml", voc)
    | {"ImageSets/Main/train.txt": "a_1\nb\n", "ImageSets/Main/val.txt": "c.d"},
    "voc lists by class": photos("JPEGImages/")
    | each("Annotations/{}.xml", voc)
    | {"ImageSets/Main/no_train.txt": "a_1.jpg -1\nb.jpg -1", "ImageSets/Main/no_val.txt": "c.d 1"},
    "yolo": photos("train/images/", FIRST)
    | photos("valid/images/", REST)
    | each("train/labels/{}.txt", yolo, FIRST)
    | each("valid/labels/{}.txt", yolo, REST)
    | {"data.yaml": f"train: ../train/images\nval: /old/valid/images\nnames: {NAMES}"},
    "yolo, one folder of images": photos("images/")
    | each("train_labels/{}.txt", yolo, FIRST)
    | each("val_labels/{}.txt", yolo, REST)
    | {"classes.txt": "\n".join(NAMES)},
}


@pytest.mark.parametrize("layout", SPLITS)
def test_the_training_set_is_read_unless_another_is_asked_for(tmp_path, layout):
    save(tmp_path, SPLITS[layout])
    assert contents(read_dataset(tmp_path)) == {stem: TRUTH[stem] for stem in FIRST}
    (warning,) = read_dataset(tmp_path).warnings
    assert 'reading the set "train"; split chooses among train, val' in str(warning)
    assert contents(read_dataset(tmp_path, split="valid")) == {"c.d": TRUTH["c.d"]}
    with pytest.raises(InputError, match='no set is called "test"; the sets are train, val'):
        read_dataset(tmp_path, split="test")


def test_a_split_column_counts_beside_other_tables(tmp_path):
    rows = "file,x,y,w,h,split\na_1.jpg,1,2,3,4,train\nb.jpg,1,2,3,4,valid\n"
    save(tmp_path, photos() | {"train.csv": rows, "test.csv": "file,x,y,w,h\nc.d.jpg,1,2,3,4\n"})
    found = [list(contents(read_dataset(tmp_path, split=name))) for name in (None, "val", "test")]
    assert found == [["a_1"], ["b"], ["c.d"]]
    save(tmp_path, {"test.csv": "file,x,y,w,h\nZoë.jpg,1,2,3,4\n".encode("cp1252")})
    assert len(read_dataset(tmp_path)) == 1
    with pytest.raises(InputError, match=r"test\.csv, line 2: not UTF-8"):
        read_dataset(tmp_path, split="test")
    save(tmp_path, {"test.csv": rows})
    with pytest.raises(InputError, match=r"several sets \(test.csv:train, test.csv:val, train.csv"):
        read_dataset(tmp_path)
    assert list(contents(read_dataset(tmp_path, split="test.csv:val"))) == ["b"]


@pytest.mark.parametrize(("ending", "write"), [("xml", voc), ("txt", yolo)])
def test_every_broken_file_is_named(tmp_path, ending, write):
    broken = {f"{stem}.{ending}": write("a_1")[:-20] for stem in FIRST}
    save(tmp_path, photos() | each(f"{{}}.{ending}", write) | broken)
    with pytest.raises(InputError, match=rf"a_1\.{ending}.*\n.*b\.{ending}"):
        read_dataset(tmp_path)


def test_sets_of_unknown_purpose_are_named(tmp_path):
    save(tmp_path, photos() | {"monday.json": coco("", FIRST), "friday.json": coco("", REST)})
    with pytest.raises(InputError, match=r"several sets \(friday.json, monday.json\)"):
        read_dataset(tmp_path)
    assert len(read_dataset(tmp_path, split="friday.json")) == 1
    for split in "all", "monday.json, friday.json":
        joined = read_dataset(tmp_path, split=split)
        assert (contents(joined), joined.class_ids["no"]) == (TRUTH, NAMES.index("no"))


def test_a_name_is_the_images_only_where_nothing_else_is(tmp_path):
    for header, row in ("name,class_id", "b.jpg,7"), ("name,file", "7,b.jpg"):
        save(tmp_path, photos() | {"x.csv": f"{header},x,y,w,h\n{row},1,2,3,4"})
        assert read_dataset(tmp_path).class_names == ["7"]


def test_lists_of_a_set_may_name_files_with_the_images_ending(tmp_path):
    lists = {"ImageSets/Main/train.txt": "a_1.jpg\nb.jpg", "ImageSets/Main/test.txt": "c.d.jpg"}
    save(tmp_path, photos("JPEGImages/") | each("Annotations/{}.jpg.xml", voc) | lists)
    assert list(contents(read_dataset(tmp_path))) == FIRST


def test_folders_beside_a_training_set_are_named(tmp_path):
    for folder, stems in ("train", FIRST), ("bus", REST):
        save(tmp_path, photos(f"{folder}/", stems) | each(f"{folder}/{{}}.xml", voc, stems))
    assert len(read_dataset(tmp_path)) == 2
    assert "split chooses among bus, train" in str(read_dataset(tmp_path).warnings)


def test_any_column_of_purposes_divides_a_table_and_leads_to_its_folders(tmp_path):
    rows = "name\tx0\ty0\tx1\ty1\tpart\na_1.jpg\t1\t2\t3\t4\tTRAIN\nb.jpg\t5\t6\t7\t8\tvalidate\n"
    save(tmp_path, photos("train/", ["a_1"]) | photos("validate/", ["b"]) | {"labels.txt": rows})
    assert contents(read_dataset(tmp_path)) == {"a_1": [("object", 1, 2, 3, 4)]}
    assert contents(read_dataset(tmp_path, split="val")) == {"b": [("object", 5, 6, 7, 8)]}


@pytest.mark.parametrize(
    ("texts", "count", "warning"),
    [
        (photos() | each("{}.xml", voc, FIRST), 2, "Leaving out the images without an"),
        (photos() | each("{}.txt", yolo, FIRST), 3, "Taking for background the images"),
        (photos("", REST) | each("{}.txt", yolo), 1, "label files without an image (1, such"),
    ],
)
def test_what_is_left_out_or_assumed_is_said(tmp_path, texts, count, warning):
    save(tmp_path, texts)
    dataset = read_dataset(tmp_path)
    assert (len(dataset), warning in str(dataset.warnings)) == (count, True)


def test_a_missing_image_is_not_taken_for_a_namesake(tmp_path):
    save(tmp_path, photos("in/", FIRST) | photos() | {"x.json": coco("in/")})
    assert read_dataset(tmp_path).images[2] == tmp_path / "in/c.d.jpg"


def test_names_are_found_however_their_accents_are_stored(tmp_path):
    save(tmp_path, {"Zoe\u0308.jpg": "", "x.csv": "file,x,y,w,h\nZoe\u0308.jpg,1,2,3,4"})
    assert read_dataset(tmp_path).images[0].is_file()


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    save(tmp_path, photos("store/") | each("store/{}.xml", voc) | {"set/note": ""})
    (tmp_path / "set/linked").symlink_to(tmp_path / "store")
    (tmp_path / "store/back").symlink_to(tmp_path / "set")
    assert len(read_dataset(tmp_path / "set")) == 3


@pytest.mark.parametrize("layout", ["voc", "roboflow"])
def test_supervision_reads_the_same_boxes(tmp_path, layout):
    load = pytest.importorskip("supervision").DetectionDataset
    save(tmp_path, LAYOUTS[layout][0])
    if layout == "voc":
        theirs = load.from_pascal_voc(f"{tmp_path}/JPEGImages", f"{tmp_path}/Annotations")
    else:
        save(tmp_path, each("train/labels/{}.txt", yolo, REST))
        save(tmp_path, {"data.yaml": f"train: train/images\nnames: {NAMES}"})
        theirs = load.from_yolo(
            *(f"{tmp_path}/{p}" for p in ("train/images", "train/labels", "data.yaml"))
        )
    assert contents(read_dataset(tmp_path)) == {
        Path(path).stem: [
            (theirs.classes[k], *box.astype(float).round(2))
            for k, box in zip(found.class_id, found.xyxy, strict=True)
        ]
        for path, found in theirs.annotations.items()
    }


def test_real_exports(data):
    copies = [read_dataset(data / f"images/raccoons-{name}.json") for name in ("train", "test")]
    expected = {i: b for one in copies for i, b in zip(one.images, one.boxes(), strict=True)}
    rabbits = read_dataset(data / "images/rabbit")
    assert (rabbits.class_names, sum(map(Path.is_file, rabbits.images))) == (["rabbit"], 12)
    assert not rabbits.warnings
    # The copies kept VOC's numbers, which count from 1.
    for path, shift in ("raccoon", [1, 1, 0, 0]), ("raccoon/raccoon_labels.csv", 0):
        found = read_dataset(data / "images" / path)
        boxes = dict(zip(found.images, found.boxes(), strict=True))
        assert len(boxes) == 200
        assert all(np.array_equal(boxes[image] + shift, expected[image]) for image in expected)
    faces = [read_dataset(data / "images/faces", split=name) for name in (None, "test")]
    assert [sum(map(len, one.boxes())) for one in faces] == [18, 25]

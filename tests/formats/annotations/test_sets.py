"""Training and test photos are never merged or swapped unasked."""

import json
from pathlib import Path

import pytest

from coterie import InputError
from coterie.formats import read_dataset
from coterie.formats.annotations import reading, splits
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import role
from labelling import save

pytestmark = pytest.mark.filterwarnings("ignore::coterie.CoterieWarning")

YOLO = "0 .5 .5 .2 .2\n"
CORNERS = "<xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax>"
VOC = f"<annotation><object><name>egg</name><bndbox>{CORNERS}</bndbox></object></annotation>"
LABELME = json.dumps({"shapes": [{"label": "egg", "points": [[1, 1], [9, 9]]}]})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "set").mkdir()
    monkeypatch.chdir(tmp_path)


def labelled(photo, label, text=YOLO, stems="abcd"):
    return {p.format(s): content for s in stems for p, content in ((photo, ""), (label, text))}


def lines(pattern, stems):
    return "".join(f"{pattern.format(stem)}\n" for stem in stems)


def lists(file, line, train="train", test="test"):
    return {file.format(train): lines(line, "abc"), file.format(test): lines(line, "d")}


def stems(dataset):
    assert all(path.is_file() for path in dataset.images)
    return "".join(sorted(path.stem for path in dataset.images))


def for_scoring(path, split=None):
    return reading.read(Path(path), DatasetOptions(split), splits.FOR_SCORING)


DARKNET = labelled("obj/{}.jpg", "obj/{}.txt")
DEVKIT = labelled("JPEGImages/{}.jpg", "Annotations/{}.xml", VOC)
ULTRALYTICS = labelled("images/{}.jpg", "labels/{}.txt")
DATA = {"obj.names": "egg\n", "obj.data": "names = data/obj.names\ntrain = data/a.lst\nvalid=b.lst"}
PHOTOS = {f"{stem}.jpg": "" for stem in "abcd"}
TABLE = "file,x,y,w,h\n"
DIVIDED = {
    "cvat voc": DEVKIT | lists("ImageSets/Main/{}.txt", "{}", "Train", "Test"),
    "cvat voc, lists by class too": DEVKIT
    | lists("ImageSets/Main/{}.txt", "{}", "Training", "Validation")
    | lists("ImageSets/Main/egg_{}.txt", "{}  1", "Training", "Validation")
    | lists("ImageSets/Layout/{}.txt", "{}", "Test", "Train"),
    "cvat voc in subfolders": labelled("JPEGImages/x/{}.jpg", "Annotations/x/{}.xml", VOC, "abd")
    | labelled("JPEGImages/y/{}.jpg", "Annotations/y/{}.xml", VOC, "cd")
    | {"ImageSets/Main/Train.txt": "x/a\nx/b\ny/c", "ImageSets/Main/Test.txt": "y/d"},
    "voc, trainval": DEVKIT | lists("ImageSets/Main/{}.txt", "{}", "trainval"),
    "voc, lists at the top": DEVKIT | lists("{}.txt", "{}"),
    "voc, paddle": DEVKIT | lists("{}_list.txt", "JPEGImages/{0}.jpg Annotations/{0}.xml"),
    "voc in a devkit": {
        f"VOC2007/{name}": text
        for name, text in (DEVKIT | lists("ImageSets/Main/{}.txt", "{}")).items()
    },
    "labelme": labelled("{}.jpg", "{}.json", LABELME) | lists("{}.txt", "{}.jpg"),
    "darknet": DARKNET | lists("{}.txt", "obj/{}.jpg"),
    "darknet, from its own folder": DARKNET | lists("{}.txt", "data/obj/{}.jpg", test="valid"),
    "darknet, from elsewhere": DARKNET | lists("2007_{}.txt", "C:\\old\\pics\\{}.jpg"),
    "darknet, lists among labels": DARKNET | lists("obj/{}.txt", "{}.JPG", "TRAIN", "TEST"),
    "darknet, obj.data": DARKNET | DATA | lists("{}.lst", "data/obj/{}.jpg", "a", "b"),
    "darknet, obj.data further down": {
        f"data/{name}": text
        for name, text in (DARKNET | DATA | lists("{}.lst", "data/obj/{}.jpg", "a", "b")).items()
    },
    "autosplit": ULTRALYTICS | lists("autosplit_{}.txt", "./images/{}.jpg", test="val"),
    "cvat ultralytics": ULTRALYTICS
    | lists("{}.txt", "data/images/{}.jpg", "Train", "Validation")
    | {"data.yaml": "Train: Train.txt\nValidation: Validation.txt\npath: .\nnames: [egg]"},
    "camel case": labelled("TrainImages/{}.jpg", "TrainImages/{}.txt", stems="abc")
    | labelled("testimages/{}.jpg", "testimages/{}.txt", stems="d"),
    "a table with lists": PHOTOS
    | {"x.csv": TABLE + lines("{}.jpg,1,1,9,9", "abcd")}
    | lists("{}.txt", "{}"),
    "a table of two folders": {f"train/{s}.jpg": "" for s in "abc"}
    | {"test/d.jpg": ""}
    | {"x.csv": TABLE + lines("train/{}.jpg,1,1,9,9", "abc") + "test/d.jpg,1,1,9,9"},
    "a table that gives each photo's set once": PHOTOS
    | {
        "x.csv": "file,x,y,w,h,set\n"
        + lines("{0}.jpg,1,1,9,9,Train\n{0}.jpg,20,1,9,9,", "abc")
        + "d.jpg,1,1,9,9,\N{FULLWIDTH LATIN SMALL LETTER T}est"
    },
    "holdout": DARKNET | lists("{}list.txt", "obj/{}.jpg", test="holdout_"),
    "coco with a key for the set": PHOTOS
    | {
        "x.json": json.dumps(
            {
                "images": [
                    {"id": s, "file_name": f"{s}.jpg", "split": "Test" if s == "d" else "train"}
                    for s in "abcd"
                ]
            }
        )
    },
    "lists as tables": ULTRALYTICS | lists("{}.csv", '7,"{0}.jpg",{0}.txt'),
    "darknet, .list": DARKNET | lists("{}.list", "obj/{}.jpg"),
    "cvat yolo with a subset of its own": DARKNET
    | lists("{}.txt", "data/obj/{}.jpg", test="Holdout")
    | {"names.txt": "egg"}
    | {"obj.data": "names = names.txt\ntrain = data/train.txt\nHoldout = data/Holdout.txt"},
    "fiftyone voc": labelled("train/data/{}.jpg", "train/labels/{}.xml", VOC, "abc")
    | labelled("test/data/{}.jpg", "test/labels/{}.xml", VOC, "d"),
    "a table with a dev folder": {f"train/{s}.jpg": "" for s in "abc"}
    | {"dev/d.jpg": ""}
    | {"x.csv": TABLE + lines("train/{}.jpg,1,1,9,9", "abc") + "dev/d.jpg,1,1,9,9"},
    "ethz": labelled("train/{}.jpg", "train/{}_egg.groundtruth", "1 1 9 9", "abc")
    | labelled("test/{}.jpg", "test/{}_egg.groundtruth", "1 1 9 9", "d"),
}


@pytest.mark.parametrize("layout", DIVIDED)
def test_each_tools_division_is_kept(layout):
    save("set", DIVIDED[layout])
    assert (stems(read_dataset("set")), stems(for_scoring("set"))) == ("abc", "d")
    assert set(stems(read_dataset("set", split="all"))) == set("abcd")


@pytest.mark.parametrize(
    ("layout", "part"),
    [("cvat voc", "Annotations"), ("cvat voc", "JPEGImages"), ("darknet", "obj"),
     ("darknet, obj.data", "obj.data"), ("darknet, obj.data", "obj.names")],
)  # fmt: skip
def test_naming_a_part_of_a_data_set_keeps_its_division(layout, part):
    save("set", DIVIDED[layout])
    assert (stems(read_dataset(f"set/{part}")), stems(for_scoring(f"set/{part}"))) == ("abc", "d")


def test_lists_of_other_photos_and_notes_divide_nothing():
    save("set", DIVIDED["darknet"] | labelled("new/{}.jpg", "new/{}.txt"))
    save("set", {"new/training_notes.txt": "Use a lamp", "test_2.txt": "Café".encode("cp1252")})
    assert stems(read_dataset("set/new")) == "abcd"


def test_a_column_of_any_heading_divides_if_two_of_its_words_are_sets():
    uses = zip("abc", ["TRAIN", "UNASSIGNED", "TEST"], strict=True)
    rows = "".join(f"{stem}.jpg,1,1,9,9,egg,{use}\n" for stem, use in uses)
    save("set", PHOTOS | {"x.csv": "file,x,y,w,h,class,ml_use\n" + rows})
    assert (stems(read_dataset("set")), stems(for_scoring("set"))) == ("a", "c")


def test_a_box_without_a_photo_is_not_put_in_another_set():
    save("set", PHOTOS | {"x.csv": "file,x,y,w,h,split\na.jpg,1,1,9,9,train\n,20,1,9,9,"})
    with pytest.raises(InputError, match="line 3"):
        read_dataset("set")


@pytest.mark.parametrize(
    ("sets", "refusal"),
    [([0, 1], r"several sets \(0, 1\)"), (["test", None], r"several sets \(test, other\)"),
     (["Test", "test"], 'only set is "test"')],
)  # fmt: skip
def test_cocos_key_divides_as_a_tables_column_does(sets, refusal):
    pairs = zip("ab", sets, strict=True)
    images = [{"id": stem, "file_name": f"{stem}.jpg", "split": use} for stem, use in pairs]
    save("set", PHOTOS | {"x.json": json.dumps({"images": images})})
    with pytest.raises(InputError, match=refusal):
        read_dataset("set/x.json")


@pytest.mark.parametrize(
    ("home", "names", "count"),
    [("set", ["train_1", "train_2", "test_1"], 2), ("set", ["train_1", "bus_1", "test_1"], 3),
     ("set/train", ["train_1", "train_2", "test_1"], 3)],
)  # fmt: skip
def test_photos_are_divided_by_name_if_each_name_says_its_set(home, names, count):
    save(home, labelled("{}.jpg", "{}.xml", VOC, names))
    assert len(read_dataset(home)) == count
    save(home, {"x.csv": TABLE + lines("{}.jpg,1,1,9,9", names)})
    assert len(read_dataset(f"{home}/x.csv")) == count


def test_a_set_that_only_one_kind_has_asks_for_the_kind():
    tables = {f"{k}.csv": f"{TABLE}JPEGImages/{k[1]}.jpg,1,1,9,9" for k in ("_a_train", "_d_test")}
    save("set", DEVKIT | tables)
    with pytest.raises(InputError, match='kind="csv"'):
        read_dataset("set", split="test")


def test_a_folder_for_the_class_train_is_no_set():
    for name, own in ("bus", "ab"), ("train", "cd"):
        save(f"set/{name}", labelled("{}.jpg", "{}.xml", VOC.replace("egg", name), own))
    assert stems(read_dataset("set")) == "abcd"


def test_a_folder_of_only_empty_labels_is_background():
    save("set", labelled("images/eggs/{}.jpg", "labels/eggs/{}.txt", stems="ab"))
    save("set", labelled("images/none/{}.jpg", "labels/none/{}.txt", "", "cd") | {"todo.txt": ""})
    assert list(map(len, read_dataset("set").boxes())) == [1, 1, 0, 0]


def test_no_voc_box_is_passed_over():
    wrapped = VOC.replace("<object>", "<all><object>").replace("</object>", "</object></all>")
    save("set", labelled("{}.jpg", "{}.xml", wrapped, "a"))
    assert len(read_dataset("set").boxes()[0]) == 1
    save("set", {"a.xml": VOC.replace("</object>", f"<bndbox>{CORNERS}</bndbox></object>")})
    with pytest.raises(InputError, match="several <bndbox>"):
        read_dataset("set")


def test_darknets_valid_key_may_name_the_test_list():
    save("set", DIVIDED["darknet"] | {"obj.data": "train = train.txt\nvalid = test.txt"})
    assert [stems(read_dataset("set", split=name)) for name in ("val", "test")] == ["d", "d"]


def test_rows_without_a_set_go_with_their_photo():
    save("set", DIVIDED["a table that gives each photo's set once"])
    assert list(map(len, read_dataset("set").boxes())) == [2, 2, 2]


def test_the_photos_own_folders_divide_one_folder_of_labels():
    save("set", labelled("in/train/{}.jpg", "labels/{}.txt", stems="abc"))
    save("set", labelled("in/test/{}.jpg", "labels/{}.txt", stems="d"))
    assert stems(read_dataset("set", images="set/in")) == "abc"


def test_a_label_file_in_other_letter_case_is_not_missing():
    save("set", {"Images/A.jpg": "", "LABELS/a.TXT": YOLO, "data.yaml": "train: Images\nnc: 1"})
    assert len(read_dataset("set").boxes()[0]) == 1


def test_subsets_of_any_name_must_be_chosen():
    save("set", DEVKIT | lists("ImageSets/Main/{}.txt", "{}", "default", "Monday"))
    with pytest.raises(InputError, match=r"several sets \(Monday, default\); choose with split="):
        read_dataset("set")
    assert stems(read_dataset("set", split="monday")) == "d"


def test_two_years_of_a_devkit_are_not_merged():
    for year in "2007", "2012":
        save(f"set/{year}", DIVIDED["cvat voc"])
    with pytest.raises(InputError, match="several sets"):
        read_dataset("set")
    chosen = read_dataset("set", split="2012/ImageSets/Main/Train.txt")
    assert {path.parts[1] for path in chosen.images} == {"2012"}


@pytest.mark.parametrize(
    "texts",
    [
        labelled("images/{}/a.jpg", "labels/{}/a.txt", stems=["NAME"]),
        labelled("im/{}.jpg", "im/{}.txt") | {"data.yaml": "NAME: im\nnames: [egg]"},
        DARKNET | {"NAME.txt": lines("obj/{}.jpg", "abcd")},
        DEVKIT | {"ImageSets/Main/NAME.txt": lines("{}", "abcd")},
        PHOTOS | {"NAME.csv": TABLE + "a.jpg,1,1,9,9"},
        PHOTOS | {"x.csv": "file,x,y,w,h,split\na.jpg,1,1,9,9,NAME"},
    ],
)
@pytest.mark.parametrize(("name", "read"), [("train", for_scoring), ("test", read_dataset)])
def test_a_lone_set_serves_only_its_own_purpose(texts, name, read):
    save("set", {k.replace("NAME", name): v.replace("NAME", name) for k, v in texts.items()})
    with pytest.raises(InputError, match=f'only set is "{name}".* split="{name}"'):
        read("set")
    assert len(read("set", split=name))


@pytest.mark.parametrize(
    "texts",
    [
        ULTRALYTICS | {"data.yaml": "train: images\nval: images\nnames: [egg]"},
        DARKNET | {"train.txt": lines("obj/{}.jpg", "abcd"), "val.txt": "obj/d.jpg"},
        DEVKIT | {"ImageSets/Main/trainval.txt": "a\nb", "ImageSets/Main/val.txt": "b"},
    ],
)
def test_training_photos_are_not_scored_under_another_name(texts):
    save("set", texts)
    with pytest.raises(InputError, match=r'also in the training set.* split="val"'):
        for_scoring("set")
    assert len(for_scoring("set", "val"))


def test_a_missing_training_photo_is_not_replaced_by_a_test_photo():
    save("set", labelled("test/{}.jpg", "test/{}.txt") | {"test.txt": lines("test/{}.jpg", "abcd")})
    save("set", {"train.txt": lines("train/{}.jpg", "abcd")})
    with pytest.raises(InputError, match='only set is "test"'):
        read_dataset("set")


@pytest.mark.parametrize("column", ["split", "is_valid", "partition"])
def test_a_column_of_sets_without_roles_must_be_chosen_from(column):
    save("set", PHOTOS | {"x.csv": f"file,x,y,w,h,{column}\na.jpg,1,1,9,9,0\nb.jpg,1,1,9,9,1"})
    with pytest.raises(InputError, match=r"several sets \(0, 1\)"):
        read_dataset("set/x.csv")
    assert stems(read_dataset("set/x.csv", split="1")) == "b"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Validation", "val"), ("train_test_split/test", "test"), ("train_val", "trainval"),
     ("trainval/val", "val"), ("train/test_tubes", ""), ("latest", ""), ("valley", "")],
)  # fmt: skip
def test_the_role_in_a_name(name, expected):
    assert role(name) == expected


@pytest.mark.parametrize(
    "texts",
    [
        labelled("images/{}.jpg", "labels/{}.txt", stems="a") | {f"images/{p}": "" for p in PHOTOS},
        labelled("{}.jpg", "{}.txt", stems="abc") | PHOTOS,
        labelled("{}.jpg", "{}.txt", stems="a") | PHOTOS | {"train.txt": "\n".join(PHOTOS)},
        labelled("{}.jpg", "{}.txt", stems="a") | PHOTOS | {"data.yaml": "train: .\nnc: 1"},
        labelled("JPEGImages/{}.jpg", "Annotations/{}.xml", VOC, "a")
        | {f"JPEGImages/{p}": "" for p in PHOTOS}
        | {"ImageSets/Main/train.txt": "a\nb\nc\nd"},
    ],
)
def test_a_photo_of_a_set_without_a_file_is_background(texts):
    save("set", texts)
    assert stems(read_dataset("set")) == "abcd"
    assert all(map(len, read_dataset("set", unlabelled="skip").boxes()))


def test_a_folder_that_is_mostly_unlabelled_may_be_unfinished():
    save("set", labelled("{}.jpg", "{}.txt", stems="a") | PHOTOS)
    with pytest.raises(InputError, match=r'3 of 4 photos have no label.* unlabelled="skip"'):
        read_dataset("set")
    assert [stems(read_dataset("set", unlabelled=how)) for how in ("Skip", "background")] == [
        "a",
        "abcd",
    ]


def test_an_unlabelled_photo_in_a_shared_folder_joins_no_set():
    save("set", labelled("images/{}.jpg", "train_labels/{}.txt", stems="ab") | {"images/c.jpg": ""})
    save("set", labelled("images/{}.jpg", "val_labels/{}.txt", stems="d"))
    assert (stems(read_dataset("set")), stems(for_scoring("set"))) == ("ab", "d")


@pytest.mark.parametrize("root", ["eggs", "datasets/eggs", "set/eggs"])
def test_ultralytics_path_starts_from_the_working_folder_too(root):
    save(root, ULTRALYTICS)
    save("set", labelled("images/{}.jpg", "labels/{}.txt", stems="z"))
    save("set", {"data.yaml": "path: eggs\ntrain: images\nnames: [egg]"})
    assert stems(read_dataset("set/data.yaml")) == "abcd"
    save("set/eggs" if root == "eggs" else "eggs", ULTRALYTICS)
    with pytest.raises(InputError, match=r'"path" could mean .* images=\.\.\.'):
        read_dataset("set/data.yaml")
    assert stems(read_dataset("set/data.yaml", images=root)) == "abcd"


def test_darknets_paths_start_from_the_working_folder():
    save("data", DARKNET | {"obj.names": "egg"} | lists("{}.txt", "data/obj/{}.jpg"))
    save(
        "cfg", {"my.data": "train = data/train.txt\nvalid = data/test.txt\nnames = data/obj.names"}
    )
    dataset = read_dataset("cfg/my.data")
    assert (stems(dataset), dataset.class_names) == ("abc", ["egg"])

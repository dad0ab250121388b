from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from coterie import InputError
from coterie.formats import read_dataset

pytestmark = pytest.mark.filterwarnings("ignore::coterie.CoterieWarning")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Image.new("L", (200, 100)).save(f"{name}.jpg")

    def write(**files):
        for name, text in files.items():
            Path(name.replace("_", ".")).write_text(text)
        return tmp_path

    return write


@pytest.mark.parametrize("pose", ["", ".4 .4 2", ".4 .4 2.000 0 0 0", ".4 .4 1 .6 .6 2 .5 .5 2"])
def test_keypoints_are_no_polygon_and_a_list_of_classes_is_no_coco_file(folder, pose):
    notes = '{"categories": [{"id": 0, "name": "dog"}]}'
    read = read_dataset(folder(a_txt=f"0 .5 .5 .4 .6 {pose}", labels_txt="dog", notes_json=notes))
    assert read.boxes("dog")[0].round(6).tolist() == [[60, 20, 140, 80]]


def test_a_table_can_hold_both_sets(folder):
    home = folder(
        t_csv="image,species,x,y,w,h,Split\na.jpg,cat,1,1,9,9,TRAIN\nb.jpg,dog,1,1,9,9,valid"
    )
    for path in home, home / "t.csv":
        assert read_dataset(path).class_names == ["cat"]
        assert read_dataset(path, split="val").class_names == ["dog"]


def test_a_box_without_its_class_is_refused(folder):
    table = "image,class,x,y,w,h\na.jpg,cat,1,1,9,9\nb.jpg,{},1,1,9,9"
    with pytest.raises(InputError, match=r"one on b\.jpg has none"):
        read_dataset(folder(t_csv=table.format("")))


@pytest.mark.parametrize("ending", ["xlsx", "ods"])
def test_an_unreadable_spreadsheet_is_told_how_to_come(folder, ending):
    with pytest.raises(InputError, match="sheet as CSV"):
        read_dataset(folder(**{f"t_{ending}": "PK"}) / f"t.{ending}")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_sheet_of_boxes_is_found_and_other_workbooks_are_not(folder):
    home, notes = folder(), [["who", "hours"], ["ana", 3]]
    header = ["image", "class", "x", "y", "w", "h", "difficult"]
    boxes = [["Boxes"], header, ["a.jpg", 7, 1.5, 2, 9, 9, False], ["b.jpg", 7, 1, 1, 9, 9, True]]
    workbook("notes.xlsx", May=notes, June=notes)
    workbook("t.xlsx", Notes=notes, Boxes=boxes)
    for path in home, home / "t.xlsx":
        with pytest.raises(InputError, match='"Notes", "Boxes"; give sheet='):
            read_dataset(path)
        read = read_dataset(path, sheet="boxes")
        assert [some.tolist() for some in read.boxes("7")] == [[[1.5, 2, 10.5, 11]], []]
        assert list(map(type, read.class_names)) == [str]


@pytest.mark.parametrize(
    ("titles", "first", "second"),
    [
        ("fold", "train", "test"),
        ("fold", "train", "unused"),
        ("CV fold", "train_fold_1", "test_fold_1"),
        ("part", "Train 1", "Test 1"),
        ("subset,fold", "day,train", "day,test"),
        ("split,fold", ",train", ",test"),
    ],
)
def test_a_column_of_train_and_test_divides_under_any_heading(folder, titles, first, second):
    rows = f"a.jpg,cat,1,1,9,9,{first}\nb.jpg,dog,1,1,9,9,{second}"
    assert read_dataset(folder(t_csv=f"image,class,x,y,w,h,{titles}\n{rows}")).class_names == [
        "cat"
    ]


def test_numbered_folds_divide_only_beside_a_test_set(folder):
    table = "image,class,x,y,w,h,fold\na.jpg,cat,1,1,9,9,0\nb.jpg,dog,1,1,9,9,{}"
    assert read_dataset(folder(t_csv=table.format(1))).class_names == ["cat", "dog"]
    with pytest.raises(InputError, match=r"several sets \(0, test\)"):
        read_dataset(folder(t_csv=table.format("test")))


@pytest.mark.parametrize(("yes", "no"), [("1,0", "0,0"), ("x", ""), ("Y", "N"), ("TRUE", "-1")])
def test_ways_to_mark_an_ignored_box(folder, yes, no):
    table = f"image;x;y;w;h;difficult\na.jpg;1;1;9;9;{yes}\na.jpg;2;2;9;9;{no}"
    assert read_dataset(folder(t_csv=table)).boxes("object")[0].tolist() == [[2, 2, 11, 11]]


def test_an_unknown_mark_is_not_taken_for_no(folder):
    with pytest.raises(InputError, match=r'line 2: expected 1 or 0 .* "WAHR"'):
        read_dataset(folder(t_csv="image;x;y;w;h;difficult\na.jpg;1;1;9;9;WAHR"))

from pathlib import Path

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


def test_a_workbook_is_told_how_to_come(folder):
    with pytest.raises(InputError, match="save the sheet as CSV"):
        read_dataset(folder(t_xlsx="PK") / "t.xlsx")


@pytest.mark.parametrize(("yes", "no"), [("1,0", "0,0"), ("x", ""), ("Y", "N"), ("TRUE", "-1")])
def test_ways_to_mark_an_ignored_box(folder, yes, no):
    table = f"image;x;y;w;h;difficult\na.jpg;1;1;9;9;{yes}\na.jpg;2;2;9;9;{no}"
    assert read_dataset(folder(t_csv=table)).boxes("object")[0].tolist() == [[2, 2, 11, 11]]


def test_an_unknown_mark_is_not_taken_for_no(folder):
    with pytest.raises(InputError, match=r'line 2: expected 1 or 0 .* "WAHR"'):
        read_dataset(folder(t_csv="image;x;y;w;h;difficult\na.jpg;1;1;9;9;WAHR"))

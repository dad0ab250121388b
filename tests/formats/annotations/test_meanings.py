"""Boxes, classes and photos mean what their tools mean, and what is ambiguous is refused."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import labelling
from coterie import CoterieWarning, InputError
from coterie.formats import read_dataset
from labelling import TRUTH, contents, each, photos, save, voc, yolo

pytestmark = pytest.mark.filterwarnings("ignore::coterie.CoterieWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def coco(*records, image=()):
    annotations = [{"image_id": 1, "bbox": [20, 45, 60, 10]} | record for record in records]
    images = [{"id": 1, "file_name": "b.jpg", **dict(image)}]
    return json.dumps({"images": images, "annotations": annotations})


def xml(*objects):
    return f"<annotation>{''.join(f'<object>{one}</object>' for one in objects)}</annotation>"


def labelme(kind):
    return json.dumps({"shapes": [{"label": "a", "shape_type": kind, "points": POINTS}]})


BNDBOX = "<bndbox><xmin>21</xmin><ymin>46</ymin><xmax>80</xmax><ymax>55</ymax></bndbox>"
ROTATION = "<attributes><attribute><name>rotation</name><value>{}</value></attribute></attributes>"
ROBNDBOX = "<robndbox><cx>50</cx><cy>50</cy><w>60</w><h>10</h><angle>1.570796</angle></robndbox>"
POINTS = [[45, 20], [55, 20], [55, 80], [45, 80]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.json", coco({"attributes": {"occluded": False, "rotation": 90.0}})),
        ("x.json", coco({"attributes": {"Rotation": "270"}})),
        ("b.xml", xml(BNDBOX + ROTATION.format("90.0"))),
        ("b.xml", xml(ROBNDBOX)),
        ("b.txt", "0 .225 .2 .275 .2 .275 .8 .225 .8"),
        ("b.json", labelme("rotation")),
        ("b.json", labelme("linestrip")),
        ("x.csv", "file,x1,y1,x2,y2,x3,y3,x4,y4\nb.jpg,45,20,55,20,55,80,45,80"),
        ("x.csv", "file,x0,y0,x1,y1,x2,y2,x3,y3\nb.jpg,45,20,55,20,55,80,45,80"),
        ("x.csv", "file,cx,cy,w,h,angle\nb.jpg,50,50,10,60,0.0"),
    ],
)
def test_a_turned_box_becomes_the_upright_one_around_it(name, text):
    save(".", {"b.jpg": "", name: text})
    assert np.allclose(read_dataset(".").boxes()[0], [[45, 20, 55, 80]], atol=1e-3)


def test_a_box_turned_by_thirty_degrees():
    save(".", {"b.jpg": "", "x.json": coco({"attributes": {"rotation": 30}})})
    across, down = (60 * 0.75**0.5 + 5) / 2, (30 + 10 * 0.75**0.5) / 2
    assert np.allclose(
        read_dataset(".").boxes()[0], [50 - across, 50 - down, 50 + across, 50 + down]
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.json", coco({"angle": 1.2}), '"angle" has no agreed meaning'),
        ("b.xml", xml(BNDBOX + ROTATION.format("left")), "expected a rotation in degrees"),
        ("b.txt", "0 .5 .5 .2 .1 45", "expected a class number, then"),
        ("x.csv", "file,x,y,w,h,rotation\nb.jpg,1,1,9,9,45", 'column "rotation" turns the boxes'),
    ],
)
def test_a_turn_of_unknown_meaning_is_refused(name, text, message):
    save(".", {"b.jpg": "", name: text})
    with pytest.raises(InputError, match=message):
        read_dataset(".")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.json", coco({"id": 1}, {"id": 2})),
        ("b.xml", xml(BNDBOX, BNDBOX)),
        ("b.txt", "0 .5 .5 .2 .1\n0 0.50 0.5 0.2 0.1\n"),
        ("b.json", json.dumps({"shapes": [{"label": "a", "points": POINTS}] * 2})),
        ("x.csv", "file,x,y,w,h\nb.jpg,1,1,9,9\nb.jpg,1.0,1,9,9"),
        ("x.idl", '"b.jpg": (1, 1, 9, 9), (9, 9, 1, 1);'),
        ("b_a.groundtruth", "1 1 9 9\n1 1 9 9\n"),
    ],
)
def test_a_box_written_twice_is_one_object(name, text):
    save(".", {"b.jpg": "", name: text})
    dataset = read_dataset(".")
    assert len(dataset.boxes()[0]) == 1
    assert "counting repeated boxes once (1)" in str(dataset[:1].warnings)
    with warnings.catch_warnings(action="error"), pytest.raises(CoterieWarning):
        read_dataset(".")


def test_one_box_of_two_classes_is_two_objects():
    save(".", {"b.jpg": "", "b.txt": "0 .5 .5 .2 .1\n1 .5 .5 .2 .1\n"})
    dataset = read_dataset(".")
    assert (len(dataset.boxes()[0]), dataset.warnings) == (2, ())


def test_two_versions_of_a_photos_labels_are_not_mixed():
    save(".", {"images/b.jpg": "", "labels/b.txt": "0 .5 .5 .2 .2", "old/b.txt": "0 .51 .5 .2 .2"})
    with pytest.raises(InputError, match=r"annotated twice.*labels/b\.txt and old/b\.txt"):
        read_dataset(".")
    assert len(read_dataset("labels").boxes()[0]) == 1


@pytest.mark.parametrize(
    ("listed", "numbers", "expected"),
    [
        ("cat\n\ndog\nbird\n", "03", ["bird", "cat"]),
        ("cat\n\ndog\nbird\n", "12", ["bird", "dog"]),
        ("cat\n\ndog\nbird\n", "0", ["cat"]),
        ("cat\ndog\n\n\n", "1", ["dog"]),
        ("cat\n\ndog\nbird\n", "2", 'class 2 is "dog" if blank lines count, and "bird" if not'),
    ],
)
def test_blank_lines_among_classes_count_if_the_labels_show_it(listed, numbers, expected):
    labels = "".join(f"{number} .5 .5 .2 .2\n" for number in numbers)
    save(".", {"b.jpg": "", "b.txt": labels, "classes.txt": listed})
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_dataset(".")
    else:
        assert read_dataset(".").class_names == expected


def test_two_lists_of_classes_must_agree():
    save(".", {"b.jpg": "", "b.txt": "0 .5 .5 .2 .2", "coco.names": "person", "obj.names": "egg"})
    with pytest.raises(InputError, match=r"coco\.names and obj\.names list other classes"):
        read_dataset(".")
    save(".", {"obj.data": "names = data/obj.names"})
    assert read_dataset(".").class_names == ["egg"]


@pytest.mark.parametrize("place", ["classes.txt", "labels/train/classes.txt", "labels/obj.names"])
@pytest.mark.parametrize("path", [".", "data.yaml"])
def test_a_list_of_classes_must_not_contradict_the_configuration(place, path):
    config = "train: images/train\nnames: [cat, dog]"
    labels = {"images/train/b.jpg": "", "labels/train/b.txt": "0 .5 .5 .2 .2"}
    save(".", {**labels, "data.yaml": config, place: "dog\ncat"})
    with pytest.raises(InputError, match=rf'0 is "cat" in data\.yaml, but "dog" in {place}'):
        read_dataset(path)
    save(".", {place: "Cat\nunused\nextra"})
    assert read_dataset(path).class_names == ["cat"]
    save(".", {"data.yaml": "train: images/train\nnc: 3"})
    assert read_dataset(path).class_names == ["Cat"]


def test_a_configuration_without_sets_is_not_contradicted_either():
    save(".", {"b.jpg": "", "b.txt": "0 .5 .5 .2 .2", "data.yaml": "names: [cat]"})
    save(".", {"classes.txt": "dog"})
    with pytest.raises(InputError, match="correct one"):
        read_dataset(".")


def table(header, *rows):
    save(".", photos() | {"x.csv": "\n".join([header, *rows])})
    return "x.csv"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["Cat", "cat", "cat"], ["cat"]), (["1", "1.0", "1"], ["1"]), (["k", "K", "k"], ["K", "k"])],
)
def test_a_class_typed_in_two_ways_is_one(cells, expected):
    rows = [f"b.jpg,{k},1,9,9,{cell}" for k, cell in enumerate(cells)]
    assert read_dataset(table("file,x,y,w,h,class", *rows)).class_names == expected


def test_classes_that_a_list_tells_apart_stay_apart():
    save(".", {"b.jpg": "", "b.txt": "0 .5 .5 .2 .2\n1 .2 .2 .1 .1", "classes.txt": "Co\nCO"})
    assert read_dataset(".").class_names == ["CO", "Co"]


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("Klasse", "aab"),
        ("Klasse", "abc"),
        ("Klasse", "001"),
        ("Klasse,pose", ["a,l", "a,r", "b,l"]),
    ],
)
def test_a_column_that_may_hold_classes_must_be_named(titles, cells):
    rows = [f"b.jpg,{k},2,3,4,{cell}" for k, cell in enumerate(cells)]
    path = table(f"file,x,y,w,h,{titles}", *rows)
    with pytest.raises(InputError, match=r'may be in column "Klasse"; say which with class_column'):
        read_dataset(path)
    assert read_dataset(path, class_column="klasse").class_names == sorted({c[0] for c in cells})
    assert read_dataset(path, class_column="none").class_names == ["object"]
    with pytest.raises(
        InputError, match=r'class_column: x.csv has no "kind"; its columns are file'
    ):
        read_dataset(path, class_column="kind")


def test_two_columns_of_classes_must_divide_the_boxes_alike():
    header = "file,x,y,w,h,class_id,label"
    path = table(header, "b.jpg,1,1,9,9,0,cat", "b.jpg,2,1,9,9,1,dog")
    assert read_dataset(path).class_names == ["cat", "dog"]
    with pytest.raises(InputError, match='column "label" or column "class_id"'):
        read_dataset(table(header, "b.jpg,1,1,9,9,0,good", "b.jpg,2,1,9,9,1,good"))
    with pytest.raises(InputError, match='column "name" or column "type"'):
        read_dataset(
            table(
                "file,x,y,w,h,name,type", *(f"b.jpg,{k},1,9,9,n{k},{'ab'[k % 2]}" for k in range(3))
            )
        )


def test_ids_and_areas_are_no_classes():
    path = table(",box,area,file,x,y,w,h", "0,7,81,b.jpg,1,1,9,9", "1,8,81,b.jpg,2,1,9,9")
    assert read_dataset(path).class_names == ["object"]


@pytest.mark.parametrize("header", ["", "Boxes, March", "Bild,links,oben,Breite,Höhe,Art"])
def test_columns_without_known_headings_must_be_named(header):
    path = table(header, "c.d.jpg,,,,,", "b.jpg,1,2,30,40,cat")
    with pytest.raises(InputError, match="Name them in order, as in columns="):
        read_dataset(path)
    found = read_dataset(path, columns="image, x, y, w, h, class")
    assert contents(found) == {"c.d": [], "b": [("cat", 1, 2, 31, 42)]}


def test_a_heading_that_comes_twice_is_refused():
    with pytest.raises(InputError, match='column "x" comes twice'):
        read_dataset(table("file,x,y,x,y,w,h", "b.jpg,1,1,5,5,9,9"))


def test_of_two_columns_of_photos_the_one_that_tells_them_apart_is_read():
    save(".", photos("in/") | photos("out/"))
    path = table("filename,path,x,y,w,h", "b.jpg,in/b.jpg,1,1,9,9", "b.jpg,out/b.jpg,2,2,9,9")
    assert read_dataset(path).images == [Path("in/b.jpg"), Path("out/b.jpg")]
    with pytest.raises(InputError, match='nor column "folder" alone names each photo'):
        read_dataset(table("file,folder,x,y,w,h", "b.jpg,in,1,1,9,9", "b.jpg,out,2,2,9,9"))


@pytest.mark.parametrize(
    "texts",
    [
        {"set/x.json": labelling.coco("/media/upload/3/")},
        {"set/x.xml": labelling.imglab()},
        {"set/x.csv": labelling.table("file,class,x,y,w,h", "{f},{n},{x},{y},{w},{h}", "{f}")},
        each("set/{}.xml", voc),
        each("set/{}.json", labelling.labelme),
        each("set/{}.txt", yolo) | {"set/classes.txt": "\n".join(labelling.NAMES)},
    ],
)
def test_the_photos_folder_can_be_named(texts):
    save(".", texts | photos("far/away/") | photos("set/"))
    dataset = read_dataset("set", images="far/away")
    assert contents(dataset) == TRUTH
    assert {path.parent for path in dataset.images} == {Path("far/away")}
    with pytest.raises(InputError, match="images: expected a folder"):
        read_dataset("set", images="gone")


def paint(*names):
    for shade, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", labelling.SIZE, 50 * shade).save(name)


@pytest.mark.parametrize(
    ("texts", "candidates"),
    [
        ({"x.json": coco({}, image={"file_name": "day2/b.jpg"})}, ["images/b.jpg"]),
        ({"x.json": coco({})}, ["images/b.jpg", "data/b.jpg"]),
        ({"xml/b.xml": xml(BNDBOX)}, ["images/b.jpg", "JPEGImages/b.jpg"]),
    ],
)
def test_a_namesake_is_not_taken_for_the_photo(texts, candidates):
    save(".", texts)
    paint(*candidates)
    with pytest.raises(
        InputError, match=r"images/b\.jpg.*name the folder of the photos with images="
    ):
        read_dataset(".")
    assert read_dataset(".", images="images").images == [Path("images/b.jpg")]


def test_two_endings_are_told_apart_only_by_the_recorded_name():
    paint("b.jpg", "b.png")
    save(".", {"b.xml": voc("b", "b.png")})
    assert read_dataset(".").images == [Path("b.png")]
    for name, text in ("b.txt", "0 .5 .5 .2 .2"), ("x.csv", "file,x,y,w,h\nb,1,1,9,9"):
        save(".", {name: text})
        with pytest.raises(InputError, match=r'both b\.jpg and b\.png could be "b"'):
            read_dataset(name)


def test_a_stale_name_does_not_put_boxes_on_another_files_photo():
    save(".", {"b.jpg": "", "b.xml": voc("b"), "a_1.xml": voc("a_1", "b.jpg")})
    dataset = read_dataset(".")
    assert (dataset.images, contents(dataset)) == ([Path("a_1.jpg"), Path("b.jpg")], {"b": []})


def test_two_kinds_in_a_folder_must_agree():
    save(".", photos() | each("{}.xml", voc) | each("{}.txt", yolo))
    assert (contents(read_dataset(".")), read_dataset(".").warnings) == (TRUTH, ())
    save(".", {"b.txt": "0 .5 .5 .2 .2"})
    with pytest.raises(InputError, match='which differ; choose with kind="voc" or kind="yolo"'):
        read_dataset(".")
    assert [len(read_dataset(".", kind=kind).boxes()[1]) for kind in ("VOC", "yolo")] == [0, 1]


@pytest.mark.parametrize(
    ("bbox", "size"),
    [
        ([10, 150, 50, 40], None),
        ([150, 10, 40, 50], (200, 100)),
        ([5, 5, 50, 50], (200, 100)),
    ],
)
def test_a_size_as_stored_is_dropped_only_if_the_boxes_are_upright(bbox, size):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (200, 100)).save("b.jpg", exif=exif)
    save(".", {"x.json": coco({"bbox": bbox}, image={"width": 200, "height": 100})})
    assert read_dataset(".").entries[0].size == size

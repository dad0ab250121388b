import json
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import ExifTags, Image

import labelling
from coterie import InputError
from coterie.formats import read_dataset
from labelling import TRUTH, contents, each, photos, save, voc

pytestmark = pytest.mark.filterwarnings("ignore::coterie.CoterieWarning")

BOXES = [[[10, 20, 110, 70.5], [5, 6, 30, 40]], []]
COCO = {
    "images": [{"id": 0, "file_name": "in\\a_1.jpg"}, {"id": "7", "file_name": "in/b.jpg"}],
    "categories": [{"id": 0, "name": "unused"}, {"id": 4, "name": "object"}],
    "annotations": [
        {"image_id": "0", "category_id": 4, "bbox": [10, 20, 100, 50.5]},
        {"image_id": 0, "category_id": 4, "bbox": ["5", "6", "25", "34"], "iscrowd": 0},
        {"image_id": 7, "category_id": 4, "bbox": [1, 1, 9, 9], "iscrowd": 1},
    ],
}
IDL = '"in/a_1.jpg": (110, 20, 10, 70.5):-1, (5,6,30,40):0.3;\n"in/b.jpg".\n'
ETHZ = "10 20 110 70.5 \n5\t6 30 40\n"


def write(folder, name, text):
    (folder / "in").mkdir(exist_ok=True)
    for image in "a_1.jpg", "b.jpg", "a_1_edges.tif", "a_1.mask.0.png", "._b.jpg":
        (folder / "in" / image).touch()
    (folder / name).write_bytes(text.encode())
    return folder if name.lower().endswith("groundtruth") else folder / name


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text,
        lambda text: "\r\n" + text.replace("\n", "\r\n\r\n"),
        str.strip,
    ],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.JSON", json.dumps(COCO, indent=1)),
        ("x.idl", IDL),
        ("in/a_1_Object.groundtruth", ETHZ),
        ("in/a_1.groundtruth", "10,20,110,70.5\n5, 6, 30, 40\n"),
    ],
)
def test_the_same_boxes_in_each_format_give_the_same_data(tmp_path, name, text, saved):
    for path in write(tmp_path, name, saved(text)), tmp_path:
        dataset = read_dataset(path)
        assert dataset.images == [tmp_path / "in/a_1.jpg", tmp_path / "in/b.jpg"]
        assert [found.tolist() for found in dataset.boxes()] == BOXES
        assert dataset.class_names == ["object"]


def coco(**first):
    return json.dumps(COCO | {"annotations": [COCO["annotations"][0] | first]})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.json", json.dumps(COCO)[:-9], "line 1: not valid JSON"),
        ("x.json", "[]", "expected COCO annotations"),
        ("x.json", coco(image_id=3), r'annotations\[0\]: "image_id" is 3, but no image has'),
        ("x.json", coco(category_id=None), 'expected a valid "category_id"'),
        ("x.json", coco(bbox=[1, 2, 3]), r'expected "bbox" as \[x, y, width, height\]'),
        ("x.json", coco(bbox=[1, 2, 3, float("nan")]), 'expected "bbox"'),
        ("x.json", json.dumps({"images": COCO["images"] * 2}), r"id 0 is also that of images\[0\]"),
        ("x.idl", IDL[:30], "x.idl, line 1: expected"),
        ("in/b_cat.groundtruth", "1 2 3 4\n1 2 3\n", "b_cat.groundtruth, line 2: expected"),
        ("in/b_cat.groundtruth", "1,5 2,5 30 40\n", "decimal commas"),
        ("x.doc", "", "expected COCO, Pascal VOC, YOLO"),
        ("x.json", json.dumps({"images": [{"id": 1, "file_name": "\0"}]}), "expected a file name"),
        ("x.json", '{"shapes": [{"label": "a", "points": [[1, 2], [3]]}]}', r"shapes\[0\]: exp"),
        ("x.xml", voc("a_1")[:-20], "not valid XML: .*line 6"),
        (
            "x.xml",
            voc("a_1").replace(">110<", "><"),
            'object 1: expected a <bndbox>.*"21", nothing',
        ),
        ("x.xml", "<annotations/>", "expected <annotation> .* found <annotations>"),
        ("x.xml", '<!DOCTYPE a [<!ENTITY a "b">]><annotation>&a;</annotation>', "entities"),
        ("x.xml", labelling.imglab().replace("'20'", "'x'"), "a_1.jpg, box 1: expected numbers"),
        ("x.txt", labelling.pascal("a_1")[:-9], "line 7: expected a box"),
        ("x.txt", labelling.pascal("a_1").rpartition("Bound")[0], "expected 2 boxes, found 1"),
        ("in/b.txt", "0 .5 .5 .1 .1\n0 .5 .5 .1\n", "b.txt, line 2: expected a class number"),
        ("in/b.txt", "0 50 50 10 10\n", "line 1: expected fractions"),
        ("in/gone.txt", "0 .5 .5 .1 .1\n", "found no image of this name"),
        ("x.yaml", "names: [a\ntrain: in", "line 2: not valid YAML"),
        ("x.yaml", "names: [[a]]", 'expected "names" as a list'),
        ("x.yaml", "names: [a]\ntrain: gone", 'found no "gone"'),
        ("x.yaml", "names: [a]\ntrain: in", "found no labelled image"),
        ("x.csv", "a,b\n1,2\n", "expected the columns filename, xmin"),
        ("x.csv", "file,x,y,w,h\nb.jpg,1,2,3,4\nb.jpg,1,,3,4", 'line 3: .* in column "y"'),
        pytest.param("x.json", "[" * 10**5, "nested too deeply", id="deep JSON"),
        pytest.param("x.yaml", "- " * 5000, "nested too deeply", id="deep YAML"),
        pytest.param("x.xml", "<a>" * 10**5 + "</a>" * 10**5, "nested too deeply", id="deep XML"),
    ],
)
def test_faults_are_located(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(write(tmp_path, name, text))


def test_a_value_nested_just_under_the_limit_is_quoted(tmp_path):
    for depth in range(850, 1000):
        with pytest.raises(InputError):
            read_dataset(write(tmp_path, "x.json", f'{{"images": {"[" * depth}{"]" * depth}}}'))


def test_a_damaged_file_among_sound_ones_is_not_passed_over(tmp_path):
    save(tmp_path, photos() | each("{}.xml", voc) | {"b.xml": ""})
    with pytest.raises(InputError, match=r"b\.xml: not valid XML"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    "texts",
    [
        each("{}.xml", lambda stem: voc(stem, more="<difficult>1</difficult>")),
        each("{}.json", lambda stem: labelling.labelme(stem, flags={"difficult": True})),
        {"x.xml": labelling.imglab(more="ignore='1'")},
        {"x.json": labelling.coco().replace('"bbox"', '"iscrowd": true, "bbox"')},
        {"x.csv": labelling.table("file,class,x,y,w,h,ignore", "{f},{n},{x},{y},{w},{h},1", "{f}")},
    ],
)
def test_ignored_boxes_are_regions_and_not_objects(tmp_path, texts):
    save(tmp_path, photos() | texts)
    dataset = read_dataset(tmp_path)
    assert dataset.class_names == []
    assert dataset.entries[0].regions("Zoë").tolist() == [[10, 20, 110, 70]]


@pytest.mark.parametrize("name", ["coco", "voc", "labelimg", "ultralytics", "imglab", "tensorflow"])
def test_other_encodings_are_named_or_read(tmp_path, name):
    texts = labelling.LAYOUTS[name][0]
    save(tmp_path, {path: text.encode("cp1252") for path, text in texts.items()})
    with pytest.raises(InputError, match=r"not UTF-8 text.*encoding="):
        read_dataset(tmp_path)
    assert contents(read_dataset(tmp_path, encoding="cp1252")) == TRUTH


@pytest.mark.parametrize("layout", labelling.LAYOUTS)
def test_utf_16_is_named_or_read(tmp_path, layout):
    texts = labelling.LAYOUTS[layout][0]
    save(tmp_path, {path: text.encode("utf-16") for path, text in texts.items()})
    with pytest.raises(InputError, match=r"not UTF-8 text.*encoding=..., such as utf-16"):
        read_dataset(tmp_path)
    assert contents(read_dataset(tmp_path, encoding="utf-16")) == TRUTH


def test_xml_may_declare_its_encoding(tmp_path):
    text = voc("c.d").replace("utf-8", "GBK").replace(">no<", ">猫<")
    save(tmp_path, photos() | {"c.d.xml": text.encode("GBK")})
    assert read_dataset(tmp_path).class_names == ["猫"]


def test_imglab_declares_latin_1_over_utf_8(tmp_path):
    text = f"<?xml version='1.0' encoding='ISO-8859-1'?>\n{labelling.imglab()}"
    save(tmp_path, photos() | {"set.xml": text})
    assert contents(read_dataset(tmp_path)) == TRUTH


def test_labelme_shapes_become_their_bounding_boxes(tmp_path):
    shapes = [
        ("circle", "ball", None, [[50, 40], [53, 44]]),
        ("polygon", "cat", 1, [[9, 9], [20, 5], [15, 30]]),
        ("polygon", "cat", None, [[1, 2], [3, 2], [3, 4]]),
        ("polygon", "cat", 1, [[40, 9], [45, 9], [45, 12]]),
        ("point", "nose", 1, [[10, 10]]),
        ("rectangle", "__ignore__", None, [[8, 8], [6, 6]]),
    ]
    keys = "shape_type", "label", "group_id", "points"
    text = json.dumps({"shapes": [dict(zip(keys, shape, strict=True)) for shape in shapes]})
    save(tmp_path, {"b.jpg": "", "b.json": text})
    dataset = read_dataset(tmp_path)
    expected = [("ball", 45, 35, 55, 45), ("cat", 9, 5, 45, 30), ("cat", 1, 2, 3, 4)]
    assert contents(dataset) == {"b": expected}
    assert dataset.entries[0].regions("cat").tolist() == [[6, 6, 8, 8]]


def test_pascal_labels_lose_their_prefix_and_pose(tmp_path):
    text = labelling.pascal("a_1").replace("Zoë", "PASpersonWalking").replace("007", "PASperson")
    save(tmp_path, {"a_1.jpg": "", "a_1.txt": f"{text}Database : Rhône".encode("latin-1")})
    assert read_dataset(tmp_path).class_names == ["person"]


def test_yolo_fractions_are_of_the_upright_image_and_scores_and_poses_are_not_read(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("L", (200, 100)).save(tmp_path / "b.jpg", exif=exif)
    for line, more in ("0.9", ""), (".1 .1 .9 .9", "kpt_shape: [2, 2]"):
        save(tmp_path, {"b.txt": f"0 .5 .5 .2 .2 {line}", "data.yaml": f"names: [a]\n{more}"})
        assert contents(read_dataset(tmp_path)) == {"b": [("a", 40, 80, 60, 120)]}
    save(tmp_path, {"b.txt": "1 .5 .5 .2 .2"})
    with pytest.raises(InputError, match=r"data\.yaml has no name for class 1"):
        read_dataset(tmp_path)


def test_an_empty_category_does_not_lend_its_id_to_a_namesake(tmp_path):
    categories = [{"id": 4, "name": "object"}, {"id": 5, "name": "object"}]
    dataset = read_dataset(write(tmp_path, "x.json", json.dumps(COCO | {"categories": categories})))
    assert dataset.class_ids == {"object": 4}


def test_a_photo_under_two_ids_has_each_of_its_boxes_once(tmp_path):
    document = json.loads(labelling.coco())
    document["images"][2]["file_name"] = "in/../a_1.jpg"
    document["annotations"].append(document["annotations"][0] | {"image_id": 2})
    save(tmp_path, photos() | photos("in/") | {"x.json": json.dumps(document)})
    assert contents(read_dataset(tmp_path)) == {"a_1": TRUTH["a_1"] + TRUTH["c.d"], "b": []}
    assert "listed more than once (1, such as" in str(read_dataset(tmp_path).warnings)


@pytest.mark.parametrize("as_corners", [False, True])
def test_corners_in_place_of_sizes_are_refused(tmp_path, as_corners):
    rows = [[x, y, 90 + x * as_corners, 45 + y * as_corners] for x in (5, 80) for y in (5, 40)]
    annotations = [{"image_id": 0, "bbox": row} for row in rows]
    document = {"images": [{"id": 0, "file_name": "b.jpg"}], "annotations": annotations}
    table = "file,x,y,w,h\n" + "\n".join(f"b.jpg,{str(row)[1:-1]}" for row in rows)
    save(tmp_path, {"b.jpg": "", "x.json": json.dumps(document), "x.csv": table})
    for name in "x.json", "x.csv":
        with pytest.raises(InputError, match="look like x1, y1") if as_corners else nullcontext():
            read_dataset(tmp_path / name)


def test_the_real_files_agree_with_their_coco_copies(data):
    def by_image(*paths, name=None):
        sets = [read_dataset(data / "images" / path) for path in paths]
        return {i: b for one in sets for i, b in zip(one.images, one.boxes(name), strict=True)}

    for found, expected in [
        (by_image("ethz", name="giraffes"), by_image("giraffes-train.json", "giraffes-test.json")),
        (by_image("tud-train"), by_image("pedestrians-train.json")),
    ]:
        assert found.keys() == expected.keys()
        assert all(np.allclose(found[image], expected[image], atol=0.02) for image in found)

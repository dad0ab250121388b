import json

import numpy as np
import pytest

from coterie import InputError
from coterie.formats import read_dataset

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
        ("x.doc", "", "expected a COCO"),
    ],
)
def test_faults_are_located(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_dataset(write(tmp_path, name, text))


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

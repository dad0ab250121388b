"""Names and file names stay text: on a terminal, in a page or a picture, and in a spreadsheet."""

import csv
import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from coterie.formats import read_dataset
from coterie.parts.creatures import creatures

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file names")

ODD = "=1+1;@<blink a=\"'>\x1b[2J\x9b\x07\r\nb\u202e$_$ {0} %s"
NAMES = [ODD, "+1", "-a", "@b", "'=c", "d;=e", "f\r=g", "\u732b"]
FILE = ODD + os.fsdecode(b"\xff")


def write_table(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def assert_is_text(shown):
    assert shown.replace("\n", "").isprintable()
    assert "\nb" not in shown


def assert_has_no_formula(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{ODD}" in cells
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.fixture
def shown(run):
    def shown(*arguments, code=0):
        ran = run(*arguments)
        assert ran.code == code, ran.errors
        assert_is_text("\n".join([ran.out, *ran.errors]))
        return ran.out

    return shown


@pytest.fixture
def points():
    where = np.random.default_rng(0).uniform(0, 100, (len(NAMES), 2)).tolist()
    rows = [[name, *point] for name, point in zip(NAMES, where, strict=True)]
    write_table(f"{FILE}.csv", [["name", "x", "y"], *rows])
    return f"{FILE}.csv", f"{FILE}.csv", "--tolerance", "0.1"


def test_solve(shown):
    write_table(f"{FILE}.csv", [[a, b, 1] for a, b in pairwise(NAMES)])
    for flags in [], ["--explain", "--size", 2], ["--top", 2], ["--save", f"{FILE}.json"]:
        assert "<blink" in shown("solve", f"{FILE}.csv", "--include", ODD, *flags)
    assert json.loads(shown("solve", f"{FILE}.json", "--json"))["selected"] == NAMES
    shown("solve", f"{FILE}.csv", "--include", ODD, "--exclude", ODD, code=3)
    shown("solve", f"{FILE}.gone", code=2)
    shown("solve", f"{FILE}.csv", "--size", ODD, code=2)


def test_matched_pairs_are_saved_as_text_and_read_back(shown, points):
    assert "<blink" in shown("match", *points, "--save", "pairs.csv")
    assert_has_no_formula("pairs.csv")
    again = json.loads(shown("match", *points, "--candidates", "pairs.csv", "--json"))
    assert again["pairs"] == [[name, name] for name in NAMES]


def test_a_plot_and_its_librarys_warnings(points):
    command = [sys.executable, "-m", "coterie", "match", *points, "--plot", "plot.svg"]
    ran = subprocess.run(command, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    assert_is_text((ran.stdout + ran.stderr).decode())
    assert b"missing from font" in ran.stderr
    assert b"Warning" not in ran.stderr
    assert not [node for node in ElementTree.parse("plot.svg").iter() if "blink" in node.tag]


def test_the_detector(shown, monkeypatch):
    monkeypatch.setattr("coterie.cli.detector.progress._LOG_SECONDS", 0)
    drawn = creatures(5, seed=2)
    names = [f"{ODD}{k}.png" for k in range(len(drawn))]
    for name, pixels in zip([*names, f"{FILE}.png"], [*drawn.images, drawn.images[0]], strict=True):
        Image.fromarray(pixels).save(name, compress_level=1)
    found = zip(names, drawn.boxes(), strict=True)
    rows = [[name, ODD, *box] for name, boxes in found for box in boxes.tolist()]
    data, model = f"{FILE}.csv", f"{FILE}.model"
    write_table(data, [["filename", "class", "xmin", "ymin", "xmax", "ymax"], *rows])

    assert "<blink" in shown("learn", data, "-o", model, "--parts", 4, "--no-estimate")
    assert "<blink" in shown("detect", model, f"{FILE}.png", "--draw", "drawn")
    assert "<blink" in shown("detect", model, f"{FILE}.png", "--format", "csv")
    record = json.loads(shown("detect", model, f"{FILE}.png", "--json"))[0]
    assert (record["file_name"], record["category"]) == (f"{FILE}.png", ODD)
    shown("detect", model, f"{FILE}.png", "-o", "labels/")
    assert Path("labels/classes.txt").read_bytes().count(b"\n") == 1
    shown("detect", model, names[0], "-o", "found.csv")
    assert_has_no_formula("found.csv")
    assert read_dataset("found.csv").class_names == [ODD]

    assert "<blink" in shown("evaluate", model, data, "--report", "page.html")
    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update(
        [f"<{tag}", *(f"{name}=" for name, _ in attributes)]
    )
    parser.handle_data = text.append
    parser.feed(Path("page.html").read_bytes().decode())
    assert {"<body", "class="} <= tags
    assert not tags & {"<blink", "a="}
    assert ODD in text

"""Every kind of table and document reads alike, however people and their tools save it."""

import json
import re
import unicodedata
from pathlib import Path

import pytest

import labelling
from coterie import InputError
from coterie.formats import read_dataset, read_problem
from coterie.formats.candidate_table import read_candidates
from coterie.formats.names import NameLookup
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle

NAMES = ("Zoë", "007", "NA")


def problem(path, **style):
    found = read_problem(path, **style).problem
    selections = [0], [0, 1], [1, 2]
    return found.names, [(found.value(s), len(found.violations(s))) for s in selections]


def points(path, **style):
    found = read_points(path, TableStyle(**style))
    return found.names, found.points.tolist()


def candidates(path, **style):
    pairs, scores = read_candidates(path, TableStyle(**style), *[NameLookup(NAMES)] * 2)
    return sorted(zip(pairs.tolist(), scores.tolist(), strict=True))


def boxes(path, **style):
    labelling.save(".", labelling.photos())
    return labelling.contents(read_dataset(path, **style))


PAIRS = "Zoë,007,1.5\n007,NA,-2\n"
TABLES = {
    "edges": (problem, "source,target,weight\n" + PAIRS, (NAMES, [(0, 0), (1.5, 0), (-2, 0)])),
    "items": (
        problem,
        "name,score,group\nZoë,1.5,no\n007,-2,no\nNA,4,007\n",
        (NAMES, [(1.5, 0), (-0.5, 1), (2, 0)]),
    ),
    "matrix": (
        problem,
        "name,Zoë,007,NA\nZoë,1.5,2,0\n007,2,0,-3\nNA,0,-3,0\n",
        (NAMES, [(1.5, 0), (5.5, 0), (-6, 0)]),
    ),
    "points": (
        points,
        "name,x,y\nZoë,1.5,2\n007,-3,4\nNA,5,6\n",
        (NAMES, [[1.5, 2], [-3, 4], [5, 6]]),
    ),
    "candidates": (candidates, "source,target,score\n" + PAIRS, [([0, 1], 1.5), ([1, 2], -2)]),
    "boxes": (
        boxes,
        "file,class,x1,y1,x2,y2\nb,Zoë,1.5,2,30,40\nb,007,5,6,70,80\na_1,NA,0,0,9,9\n",
        {"b": [("Zoë", 1.5, 2, 30, 40), ("007", 5, 6, 70, 80)], "a_1": [("NA", 0, 0, 9, 9)]},
    ),
}


def german(text):
    return text.replace(",", ";").replace(".", ",")


def header(change):
    return lambda text: re.sub(r".*", lambda line: change(line[0]), text, count=1)


TEXT_FORMS = {
    "plain": str,
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line break": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
}
TABLE_FORMS = TEXT_FORMS | {
    "semicolons": lambda text: text.replace(",", ";"),
    "semicolons and decimal commas": german,
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: german(text).replace(";", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "quoted decimal commas": lambda text: text.replace("1.5", '"1,5"'),
    "upper-case header": header(str.upper),
    "title-case header": header(str.title),
    "extra column": lambda text: text.replace("\n", ",seen twice\n").replace("seen", "note", 1),
    "empty column": lambda text: text.replace("\n", ",\n"),
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "title": lambda text: "Second round\n\n" + text,
    "title with commas": lambda text: "Scores, second round\n\n" + text,
    "padded title": lambda text: "Second round,,,\nExported,2024-01-01,,\n,,,\n" + text,
    "code fence": lambda text: f"```csv\n{text}```\n",
    "spaces": lambda text: text.replace(",", " "),
    "spaces and decimal commas": lambda text: german(text).replace(";", " "),
    "a year as the title": lambda text: "2024\n" + text,
    "title with a semicolon": lambda text: "Second round; final\n\n" + text,
    "title with a comma, over tabs": lambda text: "Round 2, final\n" + text.replace(",", "\t"),
}
TABLE_FORMS["all at once"] = lambda text: (
    "\ufeffRunde 2, März\r\n;;\r\n"
    + german(
        TABLE_FORMS["crlf"](TABLE_FORMS["extra column"](TABLE_FORMS["upper-case header"](text)))
    ).replace(";", "; ")
)


@pytest.mark.parametrize("form", TABLE_FORMS)
@pytest.mark.parametrize("kind", TABLES)
def test_tables(write, kind, form):
    read, text, expected = TABLES[kind]
    assert read(write("t.csv", TABLE_FORMS[form](text))) == expected


@pytest.mark.parametrize("kind", [kind for kind in TABLES if kind != "matrix"])
def test_two_files_joined_end_to_end(write, kind):
    read, text, expected = TABLES[kind]
    assert read(write("t.csv", re.sub(r"\A(.*\n).*\n", "\\g<0>\ufeff\\1", text))) == expected


@pytest.mark.parametrize("kind", TABLES)
def test_an_open_decimal_mark_names_the_flag_that_settles_it(write, kind):
    read, text, expected = TABLES[kind]
    path = write("t.csv", german(text).replace("1,5", "1,500"))
    with pytest.raises(InputError, match=r't.csv, line 2: "1,500" could be .* decimal="comma"'):
        read(path)
    assert read(path, decimal="comma") == expected


@pytest.mark.parametrize(("kind", "repeat"), [("edges", "007,Zoë"), ("candidates", "Zoë,007")])
def test_a_repeated_pair_counts_once_and_must_agree(write, kind, repeat):
    read, text, expected = TABLES[kind]
    assert read(write("t.csv", f"{text}{repeat},1.50\n")) == expected
    with pytest.raises(InputError, match=r"t.csv, line 4: .* 7 here but 1.5 on line 2"):
        read(write("t.csv", f"{text}{repeat},7\n"))


def yolo(path, **style):
    labels = {f"labels/{stem}.txt": labelling.yolo(stem) for stem in labelling.TRUTH}
    saved = {name: text.encode(style.get("encoding", "utf-8")) for name, text in labels.items()}
    labelling.save(".", labelling.photos("images/") | saved)
    return labelling.contents(read_dataset(path, **style))


def saved_problem(path, **style):
    """Its names are kept to the byte, and are found however their accents are typed."""
    found = read_problem(path, **style).problem
    return [found.value([NameLookup(found.names).index(name)]) for name in NAMES]


SAVED = {"format": "coterie-problem", "version": 1, "items": 3, "scores": [1, 2, 3], "names": NAMES}
TRUTH, FIRST = labelling.TRUTH, {"a_1": labelling.TRUTH["a_1"]}
DOCUMENTS = {
    "problem.json": (saved_problem, json.dumps(SAVED, indent=1, ensure_ascii=False), [1, 2, 3]),
    "coco.json": (boxes, labelling.coco(), TRUTH),
    "a_1.json": (boxes, labelling.labelme("a_1").replace("\\u00eb", "ë"), FIRST),
    "a_1.xml": (boxes, labelling.voc("a_1"), FIRST),
    "imglab.xml": (boxes, labelling.imglab(), TRUTH),
    "data.yaml": (yolo, "train: images\nnames:\n  - 007\n  - Zoë\n  - no\n", TRUTH),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents(write, name, form):
    read, text, expected = DOCUMENTS[name]
    assert read(write(name, TEXT_FORMS[form](text))) == expected


@pytest.mark.parametrize("case", [str.upper, str.title, str.lower])
@pytest.mark.parametrize("name", list(DOCUMENTS)[1:])
def test_keys_and_tags_may_have_any_letter_case(write, name, case):
    read, text, expected = DOCUMENTS[name]
    keys = r'"\w+":|</?\w+|(?<!xml )\b(?!encoding|version)\w+=|(?m:^\w+:)'
    assert read(write(name, re.sub(keys, lambda key: case(key[0]), text))) == expected


@pytest.mark.parametrize(
    ("name", "old", "same", "other"),
    [
        ("problem.json", '"items": 3,', '"items": 3,', '"items": 4,'),
        ("coco.json", "{", '"info": 1, "info": 1,', '"annotations": [],'),
        ("data.yaml", "train: images\n", "train: images\n", "train: more\n"),
    ],
)
def test_a_repeated_key_must_agree(write, name, old, same, other):
    read, text, expected = DOCUMENTS[name]
    assert read(write(name, text.replace(old, old + same, 1))) == expected
    with pytest.raises(InputError, match=rf"{name}: .*is given twice, with different values"):
        read(write(name, text.replace(old, old + other, 1)))


def test_label_files_in_another_encoding_than_the_named_one(write):
    yolo(write("data.yaml", text := DOCUMENTS["data.yaml"][1]))
    for label in Path("labels").iterdir():
        label.write_text("0 .5 .5 .2 .2\n")
    with pytest.raises(InputError, match="every file must be utf-16 text"):
        read_dataset(write("data.yaml", text.encode("utf-16")), encoding="utf-16")


def test_coco_ids_may_have_passed_through_a_data_frame(write):
    text = re.sub(r'(id": \d)', r"\1.0", labelling.coco())
    assert boxes(write("coco.json", text)) == TRUTH
    assert [repr(entry.id) for entry in read_dataset("coco.json").entries] == ["0", "1", "2"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
@pytest.mark.parametrize("name", [*TABLES, *DOCUMENTS])
def test_another_encoding_names_the_flag_that_settles_it(write, name, encoding):
    read, text, expected = (TABLES | DOCUMENTS)[name]
    path = write(name if Path(name).suffix else "t.csv", text.encode(encoding))
    with pytest.raises(InputError, match=rf"{path}.*: not UTF-8 text.* encoding="):
        read(path)
    assert read(path, encoding=encoding) == expected

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

from coterie._base import extras

FILES = ["examples/drawing.csv", "examples/measured.csv"]
HOLES = [*FILES, "--tolerance", "0.3"]
PAIRS = [[f"H{hole}", name] for hole, name in zip("1245689", "ajeigfd", strict=True)]


@pytest.fixture
def matched(run):
    def matched(*arguments):
        ran = run("match", *arguments, "--json")
        assert (ran.code, ran.errors) == (0, [])
        return json.loads(ran.out)

    return matched


def test_points_and_candidates_may_be_sheets_of_one_workbook(matched, run):
    book = openpyxl.Workbook()
    tables = {Path(f).stem: list(csv.reader(Path(f).read_text().splitlines())) for f in FILES}
    for title, rows in {**tables, "pairs": [["source", "target"], *PAIRS[1:]]}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([float(cell) if cell[0].isdigit() else cell for cell in row])
    book.save("a.xlsx")
    both = "a.xlsx", "a.xlsx", "--tolerance", 0.3
    assert "give --sheet" in run("match", *both).errors[-1]
    both += "--sheet", "drawing", "--sheet", "measured"
    assert matched(*both) == matched(*HOLES)
    assert "give --candidates-sheet" in run("match", *both, "--candidates", "a.xlsx").errors[-1]
    listed = matched(*both, "--candidates", "a.xlsx", "--candidates-sheet", "pairs")
    assert listed["pairs"] == PAIRS[1:]


def test_json_and_the_saved_table(matched):
    found = matched(*HOLES, "--save", "pairs.csv")
    assert (found["pairs"], found["significant"], found["labels"][:3]) == (PAIRS, True, [0, 9, -1])
    moved = np.c_[found["source_points"], np.ones(7)] @ np.transpose(found["transform"])
    misses = np.linalg.norm(moved[:, :2] - found["target_points"], axis=1)
    assert found["residuals"] == pytest.approx(misses)
    rows = list(csv.DictReader(Path("pairs.csv").read_text().splitlines()))
    assert [[row["source"], row["target"]] for row in rows] == PAIRS
    assert [float(row["target_y"]) for row in rows] == [y for _, y in found["target_points"]]


def test_rules_and_candidates_go_by_name(matched):
    assert matched(*HOLES, "--forbid", "H1,a", "--pin", "H2, j")["pairs"] == PAIRS[1:]
    Path("few.csv").write_text("Score;Target;Source\n1;a;H1\n2;j;H2\n3;e;H4\n4;b;H5\n")
    Path("bare.txt").write_text("H1 a\nH2 j\nH4 e\nH5 b\n")
    for table in ("few.csv", "bare.txt"):
        assert matched(*HOLES, "--candidates", table)["pairs"] == PAIRS[:3]


def test_files_are_written_first_and_do_not_cost_the_answer(run, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail)
        ran = run("match", *HOLES, "--save", "pairs.csv")
    assert (ran.code, ran.out[:8], "cannot write" in ran.errors[0]) == (2, "Matched:", True)
    saved = []
    monkeypatch.setattr(
        "coterie.cli.match.command.output", lambda *_: saved.extend(Path().glob("pairs.*"))
    )
    run("match", *HOLES, "--save", "pairs.csv", "--plot", "pairs.svg")
    assert len(saved) == 2


def test_a_number_that_could_be_an_id_or_a_position(run, matched):
    Path("a.csv").write_text("peg,x,y\n2,0,0\n0,30,0\n3,30,20\n1,0,20\n")
    flags = "a.csv", "a.csv", "--tolerance", 0.1, "--pin", "2,3"
    assert 'column "peg" of a.csv; say which with --name' in run("match", *flags).errors[0]
    assert matched(*flags, "--name", "peg")["labels"] == [2, 3, 0, 1]
    assert matched(*flags[:-1], "2,2", "--name", "none")["pairs"][2] == [2, 2]


def test_saved_names_are_no_formulas_and_serve_as_candidates(run, matched):
    Path("a.csv").write_text("name,x,y\n=1+1,0,0\n@b,-3,0\n-c,0,7\nd,9,9\n")
    flags = "a.csv", "a.csv", "--tolerance", 0.01
    found = matched(*flags, "--save", "pairs.csv")
    rows = list(csv.DictReader(Path("pairs.csv").read_text().splitlines()))
    for side in "source", "target":
        assert [row[side] for row in rows] == ["'=1+1", "'@b", "'-c", "d"]
    assert rows[1]["source_x"] == "-3.0"
    again = run("match", *flags, "--candidates", "pairs.csv", "--json")
    assert json.loads(again.out)["pairs"] == found["pairs"]


def test_row_by_row_with_a_mirror_and_a_scale(run):
    points = np.random.default_rng(0).random((60, 3))
    np.save("a.npy", points)
    np.save("b.npy", np.vstack([points[:55] * [-2, 2, 2] + [1, 2, 3], points[55:]]))
    flags = "--tolerance", 0.01, "--motion", "similarity", "--mirror", "--row-by-row"
    out = run("match", "a.npy", "b.npy", *flags).out
    assert "55 pairs from 60 and 60 points" in out
    assert "Motion:    mirror x, scale by 2, shift by (1, 2, 3)\n" in out


def test_chance_and_empty_sets_are_answers_not_errors(run):
    np.save("unrelated.npy", np.random.default_rng(0).uniform(0, 100, (10, 2)))
    ran = run("match", "unrelated.npy", *HOLES[1:])
    assert (ran.code, "chance explains this match" in ran.out) == (0, True)
    assert "Ambiguous" not in ran.out
    assert re.search("Try: .*--motion similarity.*--mirror", ran.out)
    Path("none.csv").write_text("x,y\n")
    ran = run("match", "none.csv", *HOLES[1:], "--plot", "none.png", "--save", "pairs.csv")
    assert (ran.code, "because no points match" in ran.out) == (0, True)


def test_a_second_match_is_shown_and_a_pin_chooses_it(run, matched):
    assert matched(*HOLES)["alternative"] is None
    Path("plate.csv").write_text("name,x,y\na,0,0\nb,30,0\nc,30,20\nd,0,20\n")
    plates = "plate.csv", "plate.csv", "--tolerance", 0.1
    assert run("match", *plates).out.splitlines()[-3:] == [
        "Ambiguous: another match, of 4 pairs, is as good",
        "  rotate by 180.00 degrees, shift by (30, 20)",
        "  it has a -> c; --json lists it, and --pin chooses",
    ]
    found = matched(*plates)
    assert (found["labels"], found["alternative"]["labels"]) == ([0, 1, 2, 3], [2, 3, 0, 1])
    assert set(found) - set(found["alternative"]) == {
        "overlap",
        "alternative",
        "motion",
        "tolerance",
        "warnings",
    }
    chosen = matched(*plates, "--pin", "a,c")
    assert (chosen["pairs"], chosen["alternative"]) == (found["alternative"]["pairs"], None)


def test_the_printed_transform_suits_map_coordinates(run):
    source = np.random.default_rng(0).random((12, 2)) * 500 + [412_000, 5_400_000]
    target = source @ [[np.cos(0.02), np.sin(0.02)], [-np.sin(0.02), np.cos(0.02)]] + 1e5
    np.save("a.npy", source)
    np.save("b.npy", target)
    lines = run("match", "a.npy", "b.npy", "--tolerance", 0.01).out.splitlines()
    printed = np.loadtxt(lines[lines.index("Transform:") + 1 :][:2])
    assert np.abs(np.c_[source, np.ones(12)] @ printed.T - target).max() < 1e-4


def test_columns_with_the_same_titles_are_paired(matched):
    points = np.random.default_rng(0).random((8, 2))
    np.savetxt("a.txt", points, header="row col")
    np.savetxt("b.txt", points[:, ::-1], header="col row")
    assert matched("a.txt", "b.txt", "--tolerance", 0.001)["labels"] == list(range(8))


def test_photos_and_their_plot(matched):
    coarse = np.random.default_rng(0).integers(256, size=(30, 30, 3), dtype="u1")
    photo = Image.fromarray(coarse).resize((180, 180))
    photo.save("a.PNG")
    photo.rotate(90).save("b.jpg", quality=95)
    found = matched("a.PNG", "b.jpg", "--plot", "both.png")
    x, y = np.transpose(found["source_points"])
    assert (len(x) > 100, found["motion"], found["significant"]) == (True, "homography", True)
    assert np.c_[y, 179 - x] == pytest.approx(np.array(found["target_points"]), abs=2.5)
    assert Image.open("both.png").size == (1100, 550)


def test_the_plot_shows_the_names(matched):
    Path(FILES[0]).write_text(Path(FILES[0]).read_text().replace("H1", "$\\H1$"))
    matched(*HOLES, "--plot", "holes.svg")
    assert all(text in Path("holes.svg").read_text() for text in ("$\\H1$", "H9", "7 pairs"))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([*FILES, "--tolerance", "0"], 2, "--tolerance: expected a positive number"),
        ([*HOLES, "--motion", "elastic"], 2, "--motion: expected one of"),
        ([*HOLES, "--pin", "H1"], 2, "--pin: expected a source point and a target point"),
        ([*HOLES, "--pin", "H1,zz"], 2, "--pin H1,zz, in TARGET: "),
        ([*HOLES, "--pin", "H1,a", "--forbid", "H1,a"], 3, "both pinned and forbidden"),
        ([*HOLES, "--row-by-row"], 2, "expected equally many points, found 9 and 10"),
        ([*HOLES, "--candidates", "bad.csv"], 2, 'bad.csv, line 3, column "target": '),
        ([*HOLES, "--columns", "x"], 2, "--columns: expected two or three"),
        ([*HOLES, "--columns", "x,q"], 2, '--columns: "q" is no column of examples/drawing.csv'),
        ([*HOLES, "--plot", "a.doc"], 2, "--plot: expected a name that ends in .png"),
        ([*HOLES, "--save", FILES[0]], 2, "cannot write: it is an input"),
        ([*FILES, "--tolerance", "0,3"], 2, "expected a number with a decimal point"),
        (["empty.csv", *HOLES[1:]], 2, "empty.csv: the file is empty"),
        (["absent.csv", *HOLES[1:]], 2, "absent.csv: cannot read"),
        (["space.txt", *HOLES[1:]], 2, "expected 3 coordinates a point as in space.txt"),
        (["a.jpg", *HOLES[1:]], 2, "expected two photos or two point files"),
        (["a.jpg", "b.jpg", "--pin", "1,2"], 2, "not for photos"),
        (["a.jpg", "b.jpg"], 2, "a.jpg: cannot read"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, code, message):
    Path("bad.csv").write_text("source,target\nH1,a\nH2,zz\n")
    Path("empty.csv").touch()
    Path("space.txt").write_text("1.5 2 3\n")
    ran = run("match", *arguments)
    assert (ran.code, ran.out, len(ran.errors)) == (code, "", 1)
    assert message in ran.errors[0]


def test_without_the_vision_extra(run, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert run("match", *HOLES).code == 0
    for arguments in (["a.jpg", "b.jpg"], [*HOLES, "--plot", "a.png"]):
        assert ".[vision]" in run("match", *arguments).errors[0]


def test_matching_is_imported_at_its_first_use():
    script = (
        "import sys, coterie, coterie.cli.app; coterie.Matching;"
        "assert not {'scipy', 'numba', 'cv2', 'trimesh'} & set(sys.modules);"
        "assert all(getattr(coterie, n) is getattr(coterie.matching, n)"
        "           for n in coterie.matching.__all__)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_each_file_may_have_its_own_columns(matched):
    rows = list(csv.reader(Path(FILES[1]).read_text().splitlines()))[1:]
    Path("turned.csv").write_text("".join(f"{name},7.5,{y},{x}\n" for name, x, y in rows))
    flags = "--tolerance", 0.3, "--columns", "auto", "--columns", "4,3"
    assert matched(FILES[0], "turned.csv", *flags)["pairs"] == PAIRS

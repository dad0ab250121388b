"""``coterie solve`` on QAPLIB and multi-graph files."""

import gzip
import itertools
from pathlib import Path

import numpy as np
import pytest

QAP = "3\n\n0 5 2\n5 0 3\n2 3 0\n\n0 8 15\n8 0 1\n15 1 0\n"
SECTION = "p 2 2 3 1\na 0 0 1 -1\na 1 1 0 -1\na 2 0 0 -1.5\ne 0 1 -2\n"
MULTI = (
    f"c three graphs\ngm 0 1\n{SECTION}gm 1 2\n{SECTION}gm 0 2\np 2 3 2 0\na 0 0 0 -1\na 1 1 1 0\n"
)


def written(name, text):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(
    "text",
    [
        QAP,
        "\ufeff" + QAP.replace("\n", "\r\n").replace(" ", "\t"),
        "  3 118\n" + " ".join(QAP.split()[1:]),
        "# a comment\n3\n" + " ".join(QAP.split()[1:]),
        QAP.replace("5", "5.0"),
    ],
)
def test_qaplib(answer, text):
    found = answer(written("plant.txt", text))
    assert (found["objective"], found["permutation"]) == (118, [3, 2, 1])
    assert (found["status"], found["bound"]) == ("optimal", 118)
    assert "selected" not in found


def test_qaplib_on_one_line(answer):
    assert answer(written("a.qap", " ".join(QAP.split())))["objective"] == 118


@pytest.mark.parametrize(
    "text",
    [MULTI, "\ufeff" + MULTI.partition("\n")[2].replace("\n", " \r\n\r\n").replace(" ", "\t")],
)
def test_multi_graph(answer, text):
    found = answer(written("a.txt", text))
    assert (found["objective"], found["labels"]) == (-9, [[0, 1], [1, 0], [0, 1, -1]])
    assert found["selected"] == [[g, h, k] for g, h in [(0, 1), (1, 2), (0, 2)] for k in (0, 1)]


def test_readable_answers(run):
    lines = run("solve", written("a.dat", QAP), "--target", 100).out.splitlines()
    assert lines[:3] == ["Objective: 118 (minimised)", "Permutation:", "  3 2 1"]
    assert lines[-1] == "Target:    100 was not reached"
    assert "  graph 2: 0 1 -\n" in run("solve", written("a.dd", MULTI)).out


@pytest.mark.parametrize(
    ("name", "text", "flags", "message"),
    [
        ("a.dat", QAP[:-7], [], "calls for 18 matrix entries, but the file ends with 15"),
        ("a.dat", QAP + "7\n", [], "ends with 19"),
        ("a.dat", QAP.replace("8 0 1", "8 x 1"), [], "line 8: expected a number smaller than"),
        ("a.qap", QAP.replace("15", "nan"), [], "line 7"),
        ("a.qap", "0\n", [], "expected the number of items"),
        ("a.qap", "5000\n1 2\n", [], "past the limit of 2,000"),
        ("a.dat", QAP, ["--size", 2], "--size: QAPLIB and multi-graph files take no such flag"),
        ("a.dat", QAP, ["--method", "particle-filter"], "--method"),
        ("a.dat", QAP, ["--time-limit", 0], "--time-limit: expected a positive number"),
        ("a.dd", MULTI, ["--items", "examples/people.csv"], "no items table"),
        ("a.dd", MULTI.replace("gm 1 2", "gm 1 0"), [], "line 8: expected a pair that no earlier"),
        ("a.dd", MULTI.replace("gm 1 2", "gm 1 1"), [], "two different graphs"),
        ("a.dd", MULTI.replace("gm 1 2", "gm 1 5000"), [], "graphs from 0 to 999"),
        ("a.dd", MULTI.replace("e 0 1 -2\n", "", 1), [], "line 6: the header calls for 1 edges"),
        ("a.dd", MULTI.replace("a 2 0 0", "a 2 0 1"), [], "same two points twice"),
        ("a.dd", MULTI.replace("a 1 1 1", "a 1 1 3"), [], "line 17: expected a right point"),
        ("a.dd", MULTI.replace("p 2 3", "p 2 99999999"), [], "past the limit"),
        ("a.dd", MULTI + "gm 0 3\n", [], "line 18: expected a section"),
    ],
)
def test_bad_input(run, name, text, flags, message):
    ran = run("solve", written(name, text), *flags)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.errors[0]


@pytest.mark.parametrize(
    ("name", "best"), [("bur26a", 5426670), ("nug30", 6124), ("els19", 17212548)]
)
def test_published_permutations(answer, data, name, best):
    path = data / f"problems/assignment/{name}.dat"
    found = answer(path, "--target", best)
    places = np.array(found["permutation"]) - 1
    flows, distances = np.array(path.read_text().split()[1:], int).reshape(2, len(places), -1)
    assert found["objective"] == best == (flows * distances[places][:, places]).sum()


@pytest.mark.parametrize(("name", "best"), [("hotel", -13.8661), ("house", -147.5172)])
def test_published_multi_graph_files(answer, data, name, best):
    [path] = (data / "problems/multi-matching").glob(f"{name}*")
    found = answer(path)
    labels, total = found["labels"], 0.0
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    for tag, *fields in filter(None, map(str.split, lines)):
        if tag == "gm":
            (g, h), made = map(int, fields), set()
        elif tag == "a" and labels[g][int(fields[1])] == labels[h][int(fields[2])] >= 0:
            made.add(fields[0])
            total += float(fields[3])
        elif tag == "e" and made.issuperset(fields[:2]):
            total += float(fields[2])
    assert found["objective"] == pytest.approx(total) == pytest.approx(best, abs=1e-4)
    for own in labels:
        assert all(a != b or a < 0 for a, b in itertools.combinations(own, 2))

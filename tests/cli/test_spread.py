"""``--spread`` and ``--cover``."""

import csv
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from coterie.formats import read_problem
from coterie.report.picks import in_plane

TOWNS = "examples/towns.csv"
NAMES = np.loadtxt(Path(__file__).parents[2] / TOWNS, str, delimiter=",", skiprows=1, usecols=0)
NUMBERS = np.genfromtxt(Path(__file__).parents[2] / TOWNS, delimiter=",", skip_header=1)[:, 1:]
PLACES, PEOPLE, RENT = NUMBERS[:, :2], NUMBERS[:, 2], NUMBERS[:, 3]
DISTANCES = cdist(PLACES, PLACES)
TRIPLES = [list(triple) for triple in combinations(range(len(NAMES)), 3)]


def spread(picks, distances=DISTANCES):
    return min(distances[pair] for pair in combinations(picks, 2))


def travel(picks, demand=1):
    return (demand * DISTANCES[:, picks].min(axis=1)).sum()


def test_a_spread_of_a_table_keeps_its_rules(answer):
    rules = "--size", 3, "--budget", "Rent<=70", "--include", "Eyam", "--top", 2, "-o", "a.csv"
    found = answer(TOWNS, "--spread", "--columns", "East,North", *rules)["answers"]
    values = sorted(spread(picks) for picks in TRIPLES if 4 in picks and RENT[picks].sum() <= 70)
    assert [one["objective"] for one in found] == pytest.approx(values[:-3:-1])
    with Path("a.csv").open() as file:
        assert [row["Town"] for row in csv.DictReader(file)][:3] == found[0]["selected"]


def test_a_cover_weighs_demand_and_may_count_costs(answer):
    flags = TOWNS, "--cover", "--columns", "east:north", "--size", 3
    least = min(travel(picks, PEOPLE) for picks in TRIPLES)
    assert answer(*flags, "--demand", "People")["objective"] == pytest.approx(-least)
    least = min(travel(picks) + RENT[picks].sum() for picks in TRIPLES)
    assert answer(*flags, "--score", "Rent", "--minimise")["objective"] == pytest.approx(least)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_arrays_and_tables_pose_the_same_problem(metric):
    given = metric == "precomputed"
    rows, distances = (DISTANCES, DISTANCES) if given else (PLACES, cdist(PLACES, PLACES, metric))
    np.save("a.npy", rows)
    np.savez("a.npz", features=rows, names=NAMES)
    np.savetxt("a.csv", rows, delimiter=",", header="" if given else "x,y", comments="")
    for name in "a.npy", "a.npz", "a.csv":
        columns = ["x", "y"] if name == "a.csv" and not given else []
        problem = read_problem(name, spread=True, metric=metric, columns=columns).problem
        assert list(problem.names) == list(NAMES if name == "a.npz" else range(len(rows)))
        assert problem.value([1, 3, 8]) == pytest.approx(spread([1, 3, 8], distances))


def test_an_items_table_gives_rules_to_an_array(answer):
    np.savez("a.npz", features=PLACES, names=NAMES)
    found = answer("a.npz", "--items", TOWNS, "--cover", "--size", 3, "--budget", "Rent<=70")
    least = min(travel(picks) for picks in TRIPLES if RENT[picks].sum() <= 70)
    assert found["objective"] == pytest.approx(-least)


def test_a_saved_cover_takes_rules_from_a_table_but_no_scores(answer, run):
    answer(TOWNS, "--cover", "--columns", "East,North", "--size", 3, "--save", "a.json")
    flags = "a.json", "--items", TOWNS, "--budget", "Rent<=70", "--score"
    least = min(travel(picks) for picks in TRIPLES if RENT[picks].sum() <= 70)
    assert answer(*flags, "none")["objective"] == pytest.approx(-least)
    assert "give --score none" in run("solve", *flags, "People").errors[-1]


def test_rows_without_distinct_names_are_numbered(answer):
    Path("a.csv").write_text("kind,x\na,0\na,9\nb,4\nb,8\n")
    found = answer("a.csv", "--spread", "--columns", "x", "--quota", "kind=1", "-o", "out.csv")
    assert (found["selected"], found["objective"]) == ([0, 3], 8)
    assert Path("out.csv").read_text() == '"name","kind","x"\n0,"a",0\n3,"b",8\n'


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"{TOWNS} --spread", '--columns; there are numbers in columns "East", "North"'),
        (f"{TOWNS} --spread --columns East,Up", '--columns: "Up" is no column'),
        (f"{TOWNS} --spread --columns Town", 'line 2: expected a number in column "Town"'),
        (f"{TOWNS} --spread --columns East --score Rent", "--score: a spread is worth"),
        (f"{TOWNS} --spread --columns East --minimise", "always maximised"),
        (f"{TOWNS} --spread --cover", "give --spread or --cover, not both"),
        (f"{TOWNS} --metric cosine", "--metric needs --spread or --cover"),
        ("zero.npy --cover --metric manhattan", "--metric: expected"),
        ("zero.npy --cover --metric cosine", "zero.npy: "),
        ("zero.npy --cover --metric precomputed", "square"),
        ("nan.npy --spread", "nan.npy: "),
    ],
)
def test_bad_input(run, flags, message):
    np.save("zero.npy", [[0, 0], [1, 2], [3, 1]])
    np.save("nan.npy", [[np.nan, 0], [1, 2], [3, 1]])
    ran = run("solve", *flags.split())
    assert ran.code == 2
    assert message in ran.errors[-1]


def test_the_picture_names_the_picks(answer):
    flags = "--spread", "--columns", "East:Rent", "--size", 3, "--plot", "a.svg"
    chosen, picture = answer(TOWNS, *flags)["selected"], Path("a.svg").read_text()
    assert [name for name in NAMES if f"<!-- {name} -->" in picture] == chosen


def test_a_projection_keeps_the_distances_of_rows_that_lie_in_a_plane():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 2)))[0]
    for rows, metric in (PLACES @ turn.T + 5, "euclidean"), (DISTANCES, "precomputed"):
        points, _ = in_plane(rows, metric, (), np.arange(len(rows)))
        assert cdist(points, points) == pytest.approx(DISTANCES, abs=1e-6)


def test_a_row_of_zeros_is_named_by_its_line(run, folder):
    (folder / "a.csv").write_text("name,x,y\na,1,2\nb,0,0\nc,2,1")
    ran = run("solve", "a.csv", "--spread", "--columns", "x,y", "--size", 2, "--metric", "cosine")
    assert "a.csv, line 3: a row of zeros" in ran.errors[-1]

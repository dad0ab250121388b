"""Cuts and independent sets from every kind of graph file, and the gap to the bound."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from coterie.formats import read_problem

EDGES = [(1, 2, 3), (2, 3, -1), (3, 4, 2), (4, 5, 4), (5, 1, 1), (1, 3, 2), (5, 6, 5)]
SUBSETS = [set(chosen) for size in range(7) for chosen in combinations(range(1, 7), size)]


def lines(layout):
    return "".join(layout.format(*edge) + "\n" for edge in EDGES)


def adjacency():
    matrix = np.zeros((7, 7), int)
    for a, b, weight in EDGES:
        matrix[a, b] = matrix[b, a] = weight
    matrix[0] = matrix[:, 0] = range(7)
    return "".join(",".join(map(str, row)) + "\n" for row in matrix)[1:]


WEIGHTED = {
    "a.csv": "source,target,weight\n" + lines("{},{},{}"),
    "G1.txt": "6 7 \n" + lines("{} {} {}"),
    "g.sparse": "6 7\n" + lines("{} {} {}"),
    "m.csv": adjacency(),
}
PLAIN = {
    "b.csv": lines("{},{}"),
    "b.txt": lines("{} {}"),
    "counted.txt": "6 7\n" + lines("{} {}"),
    "a.gr": "c PACE\np td 6 7\n" + lines("{} {}"),
    "b.gr": "p edge 6 7  \n" + lines("{} {}"),
    "a.gph": "p edge 6 7\n" + lines("e {} {}"),
}


def cut(side, weighted=True):
    return sum(w if weighted else 1 for a, b, w in EDGES if (a in side) != (b in side))


@pytest.mark.parametrize("name", WEIGHTED | PLAIN)
def test_every_file_poses_the_same_problems(name):
    Path(name).write_text((WEIGHTED | PLAIN)[name])
    cuts, sets = (read_problem(name, **{goal: True}).problem for goal in ("cut", "independent"))
    assert len(cuts) == len(sets) == 6
    for side in SUBSETS:
        items = [item for item, own in enumerate(cuts.names) if int(own) in side]
        assert cuts.value(items, by="index") == cut(side, name in WEIGHTED)
        assert sets.value(items, by="index") == len(side)
        assert bool(sets.violations(items, by="index")) == any({a, b} <= side for a, b, _ in EDGES)


def test_the_flags(answer):
    for name in "G1.txt", "a.gr", "b.gr":
        Path(name).write_text((WEIGHTED | PLAIN)[name])
    assert answer("G1.txt", "--cut")["objective"] == max(map(cut, SUBSETS))
    least = min(cut(side) for side in SUBSETS if len(side) == 3)
    assert answer("G1.txt", "--cut", "--minimise", "--size", 3)["objective"] == least
    assert answer("a.gr")["selected"] == answer("b.gr", "--independent")["selected"] == [2, 4, 6]
    assert answer("a.gr", "--clique")["selected"] == [1, 2, 3]


def test_scores_add_to_a_cut_and_weigh_an_independent_set():
    Path("a.csv").write_text(WEIGHTED["a.csv"])
    Path("items.csv").write_text("name,score\n1,10\n")
    cuts = read_problem("a.csv", items="items.csv", cut=True).problem
    sets = read_problem("a.csv", items="items.csv", independent=True).problem
    assert (cuts.value(["1", "4"]), sets.value(["1", "4"])) == (10 + cut({1, 4}), 11)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (WEIGHTED["G1.txt"], "", "give --cut or --format qubo"),
        (WEIGHTED["G1.txt"], "--cut --independent", "not both"),
        ("2 2\n1 1 5\n1 2 3\n", "--cut", "is read as qubo"),
        ("6 8\n" + lines("{} {} {}"), "--cut", "truncated"),
        ("p td 6 8\n" + lines("{} {}"), "", "truncated"),
    ],
)
def test_refusals(run, text, flags, message):
    Path("a.txt").write_text(text)
    ran = run("solve", "a.txt", *flags.split())
    assert ran.code == 2
    assert message in ran.errors[-1]


def test_the_gap_is_a_share_of_the_objective(run, answer):
    matrix = np.random.default_rng(0).integers(-9, 10, (150, 150))
    np.save("a.npy", matrix + matrix.T)
    for sense in "--maximise", "--minimise":
        flags = "a.npy", sense, "--method", "tabu", "--iterations", 100
        found = answer(*flags)
        gap = found["bound"] / found["objective"] - 1
        assert found["gap"] == pytest.approx(gap, rel=1e-5)
        assert f"{found['bound']} (gap {100 * gap:,.0f}%)" in run("solve", *flags).out

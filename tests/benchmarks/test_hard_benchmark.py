"""The readers and the judge of the hard benchmark, on files small enough to solve by hand."""

import gzip
import itertools

import numpy as np
import pytest

from benchmarks.hard import baselines
from benchmarks.hard.case import Case, symmetric
from benchmarks.hard.ours import as_problem
from benchmarks.hard.readers import read_case
from benchmarks.hard.report import Run, report
from benchmarks.hard.run import judge
from benchmarks.solver.records import read_records, write_records

AMPL = "param n := 3;\nparam c := 5\nparam : V : p w :=\n0 4 2\n1 5 3\n2 2 3\n;\nset E :=\n0 1\n;\n"
FILES_AND_OPTIMA = {
    "gset": ("3 3\n1 2 2\n2 3 3\n1 3 -1\n", 5),
    "qubo": ("3 4\n1 1 -3\n1 2 4\n2 3 -5\n3 3 2\n", 5),
    "team": ("3 2 2\n0 1 0.5\n1 2 0.75\n", 0.75),
    "pace": ("c a path\np td 3 2\n1 2\n2 3\n", 2),
    "dimacs": ("p edge 4 3\ne 1 2\ne 1 3\ne 1 4\n", 3),
    "soutif": ("name\n3\n1 2 3\n10 20\n40\n\n0\n5\n2 3 3\n\nComments\n", 24),
    "hochbaum": ("3 3 int\n0 0 1\n0 2 20\n1 2 40\n2 3 3\n5\n", 21),
    "hifi": ("3 1 5\n4 5 2\n2 3 3\n1 2\n", 6),
    "ampl-kpc": (AMPL, 6),
    "mknap": ("3 2 0\n4 5 2\n2 3 3\n4 4 1\n5 6\n", 6),
    "mmdp-geo": ("3\n2\n0 0 0\n1 3 4\n2 1 1\n", 5),
    "mmdp-ran": ("3\n0 1 4\n0 2 7\n1 2 5\n", 7),
    "pmed": ("3 3 1\n1 2 1\n2 3 2\n2 1 4\n", -6),
}


def read(folder, format: str, text: str) -> Case:
    path = folder / "tiny_m2.txt.gz"
    path.write_bytes(gzip.compress(text.encode()))
    return read_case(path, format)


@pytest.mark.parametrize("format", FILES_AND_OPTIMA)
def test_a_shuffled_file_has_its_optimum_for_the_judge_and_for_coterie(format, tmp_path):
    text, optimum = FILES_AND_OPTIMA[format]
    case = read(tmp_path, format, text).shuffled(seed=3)
    problem, values = as_problem(case), []
    for selected in map(np.flatnonzero, itertools.product((0, 1), repeat=len(case))):
        assert case.allows(selected) == (not problem.violations(selected))
        if case.allows(selected):
            values.append(case.value(selected))
            assert values[-1] == pytest.approx(problem.value(selected))
    assert max(values) == optimum


def test_a_seed_gives_its_matrix(tmp_path):
    draws = [31000 * pow(16807, k, 2**31 - 1) % (2**31 - 1) / 2**31 for k in range(1, 5)]
    first, _, pair, second = np.floor(201 * np.array(draws) - 100)
    case = read(tmp_path, "palubeckis-seed", "2 100 31000\n")
    assert case.scores.tolist() == [first, second]
    assert case.value(np.arange(2)) == first + second + 2 * pair


def test_answers_are_judged_by_the_case():
    case = Case.of(scores=[4, 5, 2], conflicts=[(0, 1)])
    assert judge(case, np.array([1, 2]), 7.001, tolerance=0.01) == ("reached", 7, 0)
    assert judge(case, np.array([0, 2]), 8, tolerance=0) == ("short", 6, 25)
    for wrong in ([0, 1], [1, 1], [3]):
        assert judge(case, np.array(wrong), 7, tolerance=0)[::2] == ("infeasible", 100)


def test_peeling_updates_the_degrees():
    star_and_triangle = np.array([(0, 1), (0, 2), (0, 3), (4, 5), (5, 6), (4, 6)])
    case = Case.of(matrix=symmetric(7, star_and_triangle, np.ones(6)), size=3)
    assert baselines.peeling(case, None).selected.tolist() == [4, 5, 6]


def test_the_report_keeps_even_and_odd_rows_apart(tmp_path):
    runs = [
        Run("qubo", f"q{row}", "coterie", 1, row, 9, 5.0, outcome, 100 - gap, 100.0, gap, 5.0)
        for row, (outcome, gap) in enumerate([("reached", 0.0), ("short", 2.0), ("short", 1.0)])
    ]
    write_records(tmp_path / "runs.csv", runs, Run)
    text = report(read_records(tmp_path / "runs.csv", Run))
    assert "| coterie | 1.000%, 1 of 3 | 0.500%, 1 of 2 | 2.000%, 0 of 1 | 0 |" in text

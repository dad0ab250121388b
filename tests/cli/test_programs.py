"""LP and MPS files."""

import gzip
from itertools import product
from pathlib import Path

import highspy
import numpy as np
import pytest

from coterie.formats import read_problem
from coterie.formats.programs import Constraint, as_rules

MODEL = """\\ A comment
Minimize
 obj: -3 x - 2 y + z - w + [ 8 x * w - 4 z ^2 ] / 2 + 7
Subject To
 cap: 0.1 x + 0.2 y + 0.3 w <= 0.3
 x - z <= 0
Bounds
 0 <= w <= 1
Binary
 x y z
General
 w
End
"""


def test_constraints_become_rules_that_allow_the_same_selections():
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(400):
        items = rng.permutation(4)[: rng.integers(5)]
        costs = rng.choice([[1], [-2], [1, -1], [0, 1.5, 3]][rng.integers(4)], len(items)) * 1.0
        lower, upper = rng.choice([-np.inf, -2, 0, 1, 1.5]), rng.choice([np.inf, -1, 0, 1, 2])
        rules = as_rules([Constraint("c", items, costs, lower, upper)] * 2, 4)
        kinds |= rules.kinds
        for x in map(np.array, product([0, 1], repeat=4)):
            assert rules.allows(np.flatnonzero(x)) == (lower <= costs @ x[items] <= upper)
    assert kinds == {"conflicts", "sets", "min_size", "max_size", "requires", "budgets"}


@pytest.mark.parametrize("name", ["a.lp", "a.mps", "lp.txt", "mps.txt", "a.mps.gz"])
def test_values_and_rules_are_the_model_s(name):
    Path("a.lp").write_text(MODEL)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel("a.lp")
    highs.writeModel("a.mps")
    content = Path("a.lp" if "lp" in name else "a.mps").read_bytes()
    Path(name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    source = read_problem(name)
    for x, y, z, w in product([0, 1], repeat=4):
        chosen = [name for name, on in zip("xyzw", (x, y, z, w), strict=True) if on]
        value = -3 * x - 2 * y - z - w + 4 * x * w + 7
        assert source.objective(source.problem.value(chosen)) == value
        assert bool(source.problem.violations(chosen)) == (x + 2 * y + 3 * w > 3 or x > z)


def test_the_constant_is_in_the_objective_and_in_no_contribution(answer, run):
    Path("a.lp").write_text(MODEL)
    found = answer("a.lp", "--explain")
    assert (found["objective"], found["bound"], found["sense"]) == (1, 1, "minimise")
    assert [part["contribution"] for part in found["contributions"]] == [-3, -2, -1]
    assert found["budgets"] == [{"name": "cap", "used": 0.3, "at_least": None, "at_most": 0.3}]
    assert "not reached" in run("solve", "a.lp", "--target", 0).out
    assert "always minimised" in run("solve", "a.lp", "--maximise").errors[-1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("General\n w\n", "", '"w" is continuous from 0 to 1'),
        ("w <= 1", "w <= 5", '"w" is an integer from 0 to 5'),
        (" x - z <= 0", " q: x + [ x * z ] <= 1", "a.lp"),
        ("End", "SOS\n s1: S1:: x:1 y:2\nEnd", "SOS"),
        ("0.3 w", "1e-13 w", "ignored"),
        (MODEL, "nonsense", "a.lp"),
    ],
)
def test_what_cannot_be_kept_is_refused(run, old, new, message):
    Path("a.lp").write_text(MODEL.replace(old, new))
    ran = run("solve", "a.lp")
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.errors[-1]

import json
import os
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coterie import InputError, Problem, solve
from oracle import random_case

FOLDER = Path(__file__).with_name("stored")
STORED = FOLDER / "version-1-clique.json"
BEST = {
    "version-2-limits.json": (["bo", "cy"], 7),
    "version-1-clique.json": (["ana", 3, ("cy", 1)], 2.75),
    "version-1-dense.json": (["ana", "Zoë", "007"], 14),
    "version-1-sparse.json": ([0, 7, 11], 9.5),
    "version-1-embeddings.json": (["a", "c"], 4.5),
}


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir()))
def test_stored_files_of_every_version_open_whole(name, tmp_path):
    problem = Problem.load(FOLDER / name)
    result = solve(problem)
    assert (result.names, result.value) == BEST[name]
    problem.save(again := tmp_path / name)
    stored = {"budgets": [], "quotas": [], "requires": []} | json.loads(
        (FOLDER / name).read_bytes()
    )
    assert json.loads(again.read_bytes()) == stored | {"version": 2}


def test_a_repeated_pair_counts_once_and_a_repeated_rule_is_refused(tmp_path):
    start = '{"format": "coterie-problem", "version": 1, "items": 2, '
    (path := tmp_path / "p.json").write_text(start + '"pairs": [[0, 1, 4], [1, 0, 4]]}')
    assert Problem.load(path).value([0, 1]) == 4
    path.write_text(start + '"include": [0], "include": [1]}')
    with pytest.raises(InputError, match=r'p\.json: .*"include" is given twice'):
        Problem.load(path)


def test_what_could_not_be_opened_is_not_saved(tmp_path):
    name = reduce(lambda inner, _: (inner,), range(100), "a")
    with pytest.raises(InputError, match="nested too deeply"):
        Problem([1], names=[name]).save(tmp_path / "p.json")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(30))
def test_a_saved_problem_judges_selections_alike(seed, tmp_path):
    weights, rules = random_case(seed)
    problem, path = Problem(weights, **rules), tmp_path / ["p.json", "p.json.gz"][seed % 2]
    problem.save(path)
    loaded = Problem.load(path)
    for x in np.random.default_rng(seed).random((20, len(weights))) < 0.4:
        assert loaded.value(np.flatnonzero(x)) == problem.value(np.flatnonzero(x))
        assert loaded.violations(np.flatnonzero(x)) == problem.violations(np.flatnonzero(x))


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Problem([1]).save(tmp_path / "p.json")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        Problem([1, 2]).save(tmp_path / "p.json")
    assert len(Problem.load(tmp_path / "p.json")) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer Coterie"),
        ({"format": "other"}, "expected a problem file"),
        ({"max-size": 2}, 'unknown key "max-size"'),
        ({"items": 4_000_000_000}, "past the limit"),
        ({"pairs": [[0, 9, 1]]}, "pairs: index 9"),
        ({"pairs": [[0, 1, 4], [1, 0, 5]]}, r"pairs\[1\]: .* weight 5 here but 4 in pairs\[0\]"),
        ({"names": [1, 2, 3, 4, None]}, "names: only text, numbers"),
    ],
)
def test_a_bad_file_is_named(change, message, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(InputError, match=f"p.json: .*{message}"):
        Problem.load(tmp_path / "p.json")


def test_a_truncated_file_is_named(tmp_path):
    (tmp_path / "p.json").write_text(STORED.read_text()[:150])
    with pytest.raises(InputError, match=r"p\.json, line 7: not valid JSON"):
        Problem.load(tmp_path / "p.json")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 6) | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["items", "exact"]), inner),
    max_leaves=8,
)


@given(key=st.sampled_from(sorted(json.loads(STORED.read_text()))), value=ANY_JSON)
def test_any_field_loads_or_is_refused(key, value, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "mangled.json"
    path.write_text(json.dumps(json.loads(STORED.read_text()) | {key: value}))
    try:
        problem = Problem.load(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert np.isfinite(problem.value(range(5)))

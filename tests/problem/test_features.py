import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from coterie import InputError, Problem
from coterie.problem.weights import TABULATED_FEATURES

COUNTS = [90, TABULATED_FEATURES + 1]


def by_definition(rows, scores, scale, selected):
    rows = rows.astype(float)
    pairs = sum(rows[i] @ rows[j] for i, j in itertools.combinations(selected, 2))
    return scores[selected].sum() + scale * pairs


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8])
@pytest.mark.parametrize("size", [0, 1, 5, 80])
def test_each_pair_counts_once_beside_the_scores(count, dtype, size):
    random = np.random.default_rng(size)
    rows, scores = random.normal(0, 20, (count, 7)).astype(dtype), random.normal(size=count)
    selected = random.permutation(count)[:size]
    value = Problem.from_features(rows, scores=scores, scale=-0.3).value(selected)
    assert value == pytest.approx(by_definition(rows, scores, -0.3, selected), rel=1e-10)


@pytest.mark.parametrize("count", COUNTS)
def test_later_changes_to_the_array_do_not_reach_the_problem(count):
    rows = np.ones((count, 2), np.float32)
    problem = Problem.from_features(rows)
    rows[:] = 5
    assert problem.value([0, 1]) == 2


def test_tables_lists_and_sparse_rows():
    rows = [[1, 0], [2, 1], [0, 3]]
    table = pd.DataFrame(rows, index=["a", "b", "c"])
    problem = Problem.from_features(table, scores={"c": 10}, groups={"a": 1, "b": 1})
    assert problem.value(problem.index(["b", "c"])) == 13
    assert problem.violations([0, 1]) == ['group "1" allows only one of "a" and "b"']
    assert Problem.from_features(table, names=["c", "a", "b"]).value([0, 2]) == 3
    assert Problem.from_features(rows).value([0, 1, 2]) == 5
    assert Problem.from_features(sparse.csr_array(rows)).value([0, 1, 2]) == 5


@pytest.mark.parametrize("kind", [int, str])
def test_an_array_of_many_labels_gives_the_same_groups_as_a_list(kind):
    labels = np.random.default_rng(0).integers(0, 300, 2000).astype(kind)
    quick, plain = (Problem(np.ones(2000), groups=g) for g in (labels, labels.tolist()))
    assert quick.violations(range(500)) == plain.violations(range(500)) != []


@pytest.mark.parametrize(
    ("features", "more", "message"),
    [
        ([1, 2, 3], {}, r"features: expected one row of numbers per item, found shape \(3,\)"),
        (3, {}, "features: expected one row"),
        (np.zeros((3, 0)), {}, "features: expected one row"),
        (np.zeros((2, 2, 2)), {}, "features: expected one row"),
        ([[1, 2], [3]], {}, "features"),
        ([["a"], ["b"]], {}, "features"),
        ([[1, 2], [3, np.nan]], {}, r"features\[1, 1\]"),
        ([[1e200], [1]], {}, r"features\[0\]: too large"),
        ([[1e150], [1e150]], {}, "too large"),
        ([[1], [2]], {"scale": np.inf}, "scale"),
        ([[1], [2]], {"scores": [1]}, "scores"),
        ([[1], [2]], {"names": ["a"]}, "names"),
        ([[1], [2]], {"groups": [1]}, "groups"),
    ],
)
def test_bad_input_is_named(features, more, message):
    with pytest.raises(InputError, match=message):
        Problem.from_features(features, **more)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_file_keeps_the_exact_rows_and_the_rules(tmp_path, count, dtype):
    random = np.random.default_rng(0)
    rows, scores = random.normal(size=(count, 3)).astype(dtype), random.normal(size=count)
    problem = Problem.from_features(
        rows, scores=scores, scale=-0.7, groups=np.arange(count) % 9, include=[50], size=4
    )
    problem.save(tmp_path / "problem.json")
    loaded, some = Problem.load(tmp_path / "problem.json"), range(30)
    assert loaded.value(some) == problem.value(some)
    assert loaded.violations(some) == problem.violations(some)
    assert (tmp_path / "problem.json").stat().st_size < 100 * count


@pytest.mark.parametrize(
    ("outer", "inner", "message"),
    [
        ({"pairs": [[0, 1, 2]]}, {}, 'no "pairs"'),
        ({"features": [1, 2]}, {}, "features: expected an object"),
        ({}, {"type": "object"}, "expected float32 or float64"),
        ({}, {"dimensions": 3}, "expected 48 bytes"),
        ({}, {"dimensions": 0}, "dimensions"),
        ({}, {"data": "?"}, "base64"),
        ({}, {"data": 7}, "base64"),
        ({}, {"scale": "big"}, "scale"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, outer, inner, message):
    path = tmp_path / "problem.json"
    Problem.from_features([[1.0, 2.0], [3.0, 4.0]]).save(path)
    document = json.loads(path.read_text())
    document["features"] |= inner
    path.write_text(json.dumps(document | outer))
    with pytest.raises(InputError, match=message):
        Problem.load(path)


@pytest.mark.parametrize("count", [1, 37, 301])
def test_tabulated_products_are_exactly_symmetric(count):
    rows = np.random.default_rng(0).normal(size=(count, 100))
    table = Problem.from_features(rows, scale=0.3).objective.pairs.values[:count, :count]
    assert np.array_equal(table, table.T)


def test_a_path_is_not_taken_for_an_array():
    with pytest.raises(InputError, match=r"numpy\.load"):
        Problem.from_features("rows.npy")

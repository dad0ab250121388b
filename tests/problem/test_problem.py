import copy

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from coterie import InputError, Problem, solve
from oracle import keeps_rules, random_case, random_weights

NAN, INF = float("nan"), float("inf")


@given(st.integers(0, 10**6), st.lists(st.booleans(), min_size=40, max_size=40), st.booleans())
def test_value_and_violations_agree_with_the_definition(seed, bits, sparse):
    weights, rules = random_case(seed, count=[None, 40][seed % 2])
    problem = Problem(scipy.sparse.coo_matrix(weights) if sparse else weights, **rules)
    x = np.array(bits[: len(weights)], int)
    assert problem.value(np.flatnonzero(x)) == pytest.approx(x @ weights @ x)
    assert (problem.violations(np.flatnonzero(x)) == []) == keeps_rules(x, rules)[0]


def test_each_broken_rule_gets_a_sentence():
    problem = Problem(
        np.zeros(5),
        names=["ana", "bo", "cy", "di", "ed"],
        include=[4],
        exclude=[0],
        groups=["a", "a", None, NAN, "b"],
        exactly_one={"lead": {4}},
        conflicts=[(3, 2)],
        max_size=3,
    )
    assert problem.violations([0, 1, 2, 3]) == [
        '"ed" must be included',
        '"ana" must be excluded',
        'group "a" allows only one of "ana" and "bo"',
        'set "lead" needs one item and has none',
        '"cy" and "di" conflict',
        "the size must be at most 3, not 4",
    ]


def test_the_callers_arrays_are_neither_changed_nor_kept():
    weights = random_weights(30).astype(float)
    arrays = {"include": np.array([3, 1]), "conflicts": np.array([[5, 2]]), "groups": np.arange(30)}
    before = copy.deepcopy((weights, arrays))
    problem, start = Problem(weights, **arrays), np.array([9, 1, 3])
    value = solve(problem, start=start).value
    np.testing.assert_equal((weights, arrays, start), (*before, [9, 1, 3]))
    weights[:], arrays["include"][:] = 0, 0
    assert solve(problem, start=start).value == value


def test_a_sparse_matrix_keeps_its_duplicates_and_order():
    matrix = scipy.sparse.csr_array(([2.0, 1.0, 1.0, 3.0], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    assert Problem(matrix).value([0, 1]) == 7
    assert (matrix.indices.tolist(), matrix.data.tolist()) == ([1, 0, 1, 0], [2, 1, 1, 3])


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_array])
def test_rounding_is_not_asymmetry(kind):
    weights = np.array([[0, 0.3], [np.nextafter(np.float32(0.3), 1), 0]], np.float32)
    assert Problem(kind(weights)).value([0, 1]) == pytest.approx(0.6)


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_array])
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([[0, NAN], [NAN, 0]], r"weights\[0, 1\]: expected a finite number, found nan"),
        ([[0, 1], [1, -INF]], r"weights\[1, 1\]: expected a finite number, found -inf"),
        ([[0, 1, 2], [1, 0, 3]], r"square matrix, found shape \(2, 3\)"),
        ([[0, 1], [2, 0]], r"symmetric matrix, found 1 at \[0, 1\] and 2 at \[1, 0\]"),
        ([[0, 2**50], [2**50 + 1.0, 0]], "symmetric matrix"),
        (np.float32([[1e6, 0.9, 0], [0, 0, 0.5], [0, 0, 0]]), "symmetric matrix"),
        ([[0, 1j], [1j, 0]], "expected a finite number"),
        ([[1e308, 0], [0, 1e308]], "too large"),
    ],
)
def test_bad_weights_name_the_place(kind, weights, message):
    with pytest.raises(InputError, match=message):
        Problem(kind(weights))


@pytest.mark.parametrize(
    "weights",
    [None, "text", 3, [[1, 2], [3]], ["a"], np.zeros((2, 2, 2)), np.ma.masked_less([1, 9], 5)],
)
def test_what_is_no_matrix_is_refused(weights):
    with pytest.raises(InputError, match=r"^weights"):
        Problem(weights)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"include": [3]}, "include: index 3 is out of range for 3 items"),
        ({"exclude": [-1]}, "exclude: index -1 is out of range"),
        ({"include": [10**30]}, "out of range"),
        ({"include": ["ana"]}, "found 'ana'"),
        ({"include": [True, False, True]}, "flatnonzero"),
        ({"include": [0.5]}, "expected item indices"),
        ({"groups": [0, 1]}, "expected 3 labels"),
        ({"groups": [[0], [1], [2]]}, "sets go in at_most_one"),
        ({"at_most_one": [0, 1]}, r"at_most_one\[0\]: expected a list of item indices, found 0"),
        ({"exactly_one": {"a": [7]}}, r"exactly_one\['a'\]: index 7"),
        ({"conflicts": [0, 1]}, "expected pairs"),
        ({"conflicts": [(0, 1), (2, 2)]}, r"conflicts\[1\]: expected two different items"),
        ({"conflict_matrix": np.eye(2)}, r"expected shape \(3, 3\)"),
        ({"conflict_matrix": np.full((3, 3), 0.5)}, "expected True or False"),
        ({"conflict_matrix": np.tri(3, dtype=bool)}, "symmetric"),
        ({"size": -1}, "size: expected a whole number"),
        ({"max_size": 1.5}, "max_size: expected a whole number"),
        ({"names": ["a", "b", "a"]}, r'names\[2\]: "a" already names item 0'),
        ({"names": ["a"]}, "expected 3 names"),
    ],
)
def test_bad_rules_name_the_place(rules, message):
    with pytest.raises(InputError, match=message):
        Problem([1, 2, 3], **rules)


def test_names_become_indices():
    problem = Problem([1, 2, 3], names=["ana", "bo", ("cy", 1)])
    assert problem.index([("cy", 1), "ana"]).tolist() == [2, 0]
    with pytest.raises(InputError, match='no item is named "Anna"; did you mean "ana"'):
        problem.index(["Anna"])


def test_more_rules_leave_the_first_problem_alone():
    first = Problem([1, 2, 3], conflicts=[(0, 1)], max_size=2)
    second = first.with_rules(conflicts=[(1, 2)], max_size=5)
    assert (solve(first).value, solve(second).value) == (5, 4)
    assert len(second.violations([0, 1, 2])) == 3


def test_a_huge_group_stays_a_group():
    problem = Problem(np.arange(200_000), groups=np.zeros(200_000, int))
    assert solve(problem, iterations=50).selected.tolist() == [199_999]

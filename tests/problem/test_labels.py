import networkx as nx
import numpy as np
import pandas as pd
import pytest

from coterie import InputError, Problem, solve

WEIGHTS = [[0, 5, 1, 4], [5, 0, 3, -2], [1, 3, 0, 2], [4, -2, 2, 0]]
GROUPS = {"b": "y", "a": "x", "d": "x", "c": "z"}


@pytest.mark.parametrize("groups", [GROUPS, pd.Series(GROUPS), pd.Series(list("xyzx"))])
def test_groups_are_matched_by_name_where_they_have_names(groups):
    assert solve(Problem(WEIGHTS, names=list("abcd"), groups=groups)).names == ["a", "b", "c"]


@pytest.mark.parametrize("kind", ["object", "string", "Int64", "float32", "category", "M8[s]"])
def test_every_missing_value_of_pandas_is_no_group(kind):
    groups = pd.Series([7, 7, None, None], dtype=kind)
    for given in groups, list(groups):
        assert solve(Problem([1, 2, 3, 4], groups=given)).selected.tolist() == [1, 2, 3]


def test_a_frame_names_the_items_and_its_columns_may_be_in_any_order():
    frame = pd.DataFrame(WEIGHTS, index=list("abcd"), columns=list("abcd"))[list("dbca")]
    result = solve(Problem(frame, conflict_matrix=(frame == 5).loc[list("cadb")]))
    assert (result.names, result.value) == (["a", "c", "d"], 14)
    assert solve(Problem.from_graph(frame, size=2)).names == ["a", "b"]


def test_scores_are_matched_by_name():
    graph = nx.Graph([("a", "b"), ("b", "c"), ("a", "c"), ("c", "d")])
    scores = pd.Series({"d": 10, "c": 1, "b": 1, "a": 1})
    assert solve(Problem.from_graph(graph, clique=True, scores=scores)).names == ["c", "d"]


def test_the_columns_of_a_sorted_frame_go_by_position():
    people = pd.DataFrame({"name": list("abc"), "score": [1, 2, 3], "role": list("xxy")})[::-1]
    problem = Problem(people["score"], names=people["name"], groups=people["role"])
    assert solve(problem).names == ["c", "b"]


def test_near_misses_name_the_remedy():
    with pytest.raises(InputError, match="from_graph"):
        Problem(nx.path_graph(3))
    with pytest.raises(TypeError, match="no rule is called 'sise'"):
        Problem([1]).with_rules(sise=1)


def test_labels_that_could_be_row_numbers_or_names_are_refused():
    graph, scores = nx.Graph([(3, 1), (1, 2), (2, 0)]), pd.Series([100, 1, 2, 3])
    with pytest.raises(InputError, match="could be row numbers or the items' names"):
        Problem.from_graph(graph, scores=scores)
    for by_name in scores.to_dict(), scores.rename_axis("id"), scores[::-1]:
        assert solve(Problem.from_graph(graph, scores=by_name, size=1)).names == [0]


def test_a_series_with_some_of_the_names_must_have_them_all():
    graph = nx.Graph([("ana", "bo"), ("bo", "cy")])
    with pytest.raises(InputError, match='did you mean "ana"'):
        Problem.from_graph(graph, scores=pd.Series({"cy": 100, "bo": 1, "Ana": 2}))
    with pytest.raises(InputError, match='"ana" is missing'):
        Problem.from_graph(graph, scores=pd.Series({"cy": 9}))


@pytest.mark.parametrize("count", [3, 1002])
def test_empty_text_is_no_group(count):
    problem = Problem(np.ones(count), groups=np.array(["a", *[""] * (count - 1)]))
    assert problem.violations(range(count)) == []


def test_a_vector_of_zeros_and_ones_is_not_taken_for_indices():
    with pytest.raises(InputError, match="flatnonzero"):
        Problem(WEIGHTS).value([0, 0, 1, 1])


@pytest.mark.parametrize("labels", [["GK", "gk"], ["GK", "GK "], [1, "1"], ["e\u0301", "\xe9"]])
def test_one_group_in_two_spellings_is_refused(labels):
    with pytest.raises(InputError, match="look like one label"):
        Problem([5, 4], groups=labels)


def test_the_advice_for_a_triangle_keeps_its_values():
    upper = np.triu(np.arange(1, 10).reshape(3, 3))
    with pytest.raises(InputError, match=r"give \(A \+ A.T\) / 2"):
        Problem(upper)
    assert Problem((upper + upper.T) / 2).value([0, 1, 2]) == upper.sum()

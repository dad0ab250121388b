"""Items in rules and selections, by name and by index."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from coterie import InputError, Problem, explain, solve

NAMES = ["ana", "bo", "cy", "di"]
SCORES = [4, 3, 2, 1]


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, iter])
@pytest.mark.parametrize(
    ("rule", "nested", "expected"),
    [
        ("exclude", False, ["cy", "di"]),
        ("at_most_one", True, ["ana", "cy", "di"]),
        ("exactly_one", True, ["ana", "cy", "di"]),
        ("conflicts", True, ["ana", "cy", "di"]),
    ],
)
def test_every_rule_takes_names(container, rule, nested, expected):
    items = container(["ana", "bo"])
    problem = Problem(SCORES, names=NAMES, **{rule: [items] if nested else items})
    assert solve(problem).names == expected


def test_selections_take_names():
    problem = Problem(SCORES, names=NAMES, include="di", size=2)
    assert problem.value(["ana", 1]) == 7
    assert problem.violations({"ana", "bo"}) == ['"di" must be included']
    assert solve(problem, start=["bo", "di"]).names == ["ana", "di"]
    assert explain(problem, ["bo", "di"])[0].replacement_name == "ana"
    with pytest.raises(InputError, match='exclude: no item is named "Bo"; did you mean "bo"'):
        problem.with_rules(exclude=["Bo"])


def test_tuples_name_the_nodes_of_a_grid():
    grid = nx.grid_2d_graph(2, 3)
    problem = Problem.from_graph(
        nx.empty_graph(grid), scores=[1] * 6, conflicts=grid.edges, include=[(0, 1)]
    )
    assert sorted(solve(problem).names) == [(0, 1), (1, 0), (1, 2)]


@pytest.mark.parametrize("container", [list, np.array, pd.DataFrame])
def test_numbers_that_could_mean_two_items_are_refused_until_the_caller_says(container):
    graph = nx.Graph([(1, 0), (0, 2)])
    rules = {"scores": [1, 1, 1], "conflicts": container(list(graph.edges))}
    with pytest.raises(InputError, match='by="name" or by="index"'):
        Problem.from_graph(graph, **rules)
    assert solve(Problem.from_graph(graph, by="name", **rules)).names == [1, 2]
    assert solve(Problem.from_graph(graph, by="index", **rules)).names == [0, 2]


def test_all_numbers_of_an_argument_are_read_the_same_way():
    problem = Problem(SCORES, names=[1, 2, 3, 4])
    assert solve(problem.with_rules(at_most_one=[[1, 2], [3, 4]])).names == [1, 3]
    assert solve(problem.with_rules(at_most_one=[[0, 1], [1, 2, 3]])).names == [1, 3]
    with pytest.raises(InputError, match="no item is named 0"):
        problem.with_rules(at_most_one=[[0, 1], [3, 4]])


def test_indices_from_coterie_need_no_explanation():
    problem = Problem(SCORES, names=[1, 2, 3, 4], exclude=[0], size=2)
    result = solve(problem)
    assert problem.value(result.selected) == 5
    assert solve(problem.with_rules(exclude=problem.index([2]))).names == [3, 4]
    assert problem.value(problem.index([1], by="index")) == 3
    for doubtful in result.names, result.selected + 1:
        with pytest.raises(InputError, match="could be the item named"):
            problem.value(doubtful)

"""Pairs of points or nodes, given by name or by index."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from coterie import CoterieWarning, InfeasibleError, InputError, match_graphs, match_points
from coterie._base.errors import Argument
from coterie.matching.arguments import Sides

TEXT, FROM_ONE, SHUFFLED, CELLS = list("abc"), [1, 2, 3], [2, 0, 1], [(0, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("source", "target", "pairs", "by", "expected"),
    [
        (TEXT, TEXT, [("c", "a"), (0, "b"), ("c", 2)], None, [[2, 0], [0, 1], [2, 2]]),
        (TEXT, range(3), {"b": 2}, None, [[1, 2]]),
        (TEXT, TEXT, np.array([["b", "a"]]), None, [[1, 0]]),
        (TEXT, range(3), pd.DataFrame({"from": ["c"], "to": [1]}), None, [[2, 1]]),
        (CELLS, CELLS, {(0, 1): (1, 1), 0: 0}, None, [[1, 2], [0, 0]]),
        (FROM_ONE, FROM_ONE, [(1, 3)], None, [[0, 2]]),
        (FROM_ONE, FROM_ONE, [(0, 1)], None, [[0, 1]]),
        (FROM_ONE, TEXT, [(3, "a"), (1, 1)], None, [[2, 0], [0, 1]]),
        (SHUFFLED, FROM_ONE, [(0, 1)], "name", [[1, 0]]),
        (SHUFFLED, FROM_ONE, np.array([(0, 1)]), "Index", [[0, 1]]),
        ([0, 2, 1], [0, 2, 1], [(0, 0)], None, [[0, 0]]),
        (SHUFFLED, TEXT, (), None, []),
    ],
)
def test_names_and_indices_are_read(source, target, pairs, by, expected):
    assert Sides((source, target), "node", by).pairs(pairs, "pinned").tolist() == expected


@pytest.mark.parametrize(
    ("source", "target", "pairs", "by", "message"),
    [
        (FROM_ONE, TEXT, [(1, "a")], None, "1 could be the source's node named 1.*by=.name"),
        (TEXT, SHUFFLED, np.array([(0, 2)]), None, "at index 2, which is named 1"),
        (FROM_ONE, FROM_ONE, [(0, 3)], None, "in the source: no item is named 0"),
        (FROM_ONE, TEXT, [(0, 0), (3, 1)], None, "no item is named 0"),
        (TEXT, TEXT, [("a", "B")], None, 'in the target: .* did you mean "b"'),
        (TEXT, TEXT, [("a", 0)], "name", "no item is named 0"),
        (TEXT, TEXT, [("a", 0)], "index", "expected item indices, found 'a'"),
        (range(3), range(3), [((0, 1), 0)], None, "expected an index"),
        (TEXT, TEXT, ("ab", "bc"), None, "expected .source, target. pairs, found 'ab'"),
        (TEXT, TEXT, (), "label", "by: expected one of name, index"),
    ],
)
def test_doubtful_pairs_are_refused(source, target, pairs, by, message):
    with pytest.raises(InputError, match=message) as raised:
        Sides((source, target), "node", by).pairs(pairs, "pinned")
    assert raised.value.parts[0] in (Argument("pinned"), Argument("by"))


def test_graphs_take_and_report_names():
    source, target = nx.path_graph("abc"), nx.path_graph(FROM_ONE)
    expected = [("a", 3), ("b", 2), ("c", 1)]
    assert match_graphs(source, target, pinned={"a": 3}).names == expected
    assert match_graphs(source, target, pinned={"c": 1}, by="name").names == expected
    assert match_graphs(source, target, candidates=expected).names == expected
    with pytest.raises(InfeasibleError, match='source node "a" is pinned to two'):
        match_graphs(source, target, pinned=[("a", 1), ("a", 3)])


def test_a_data_frames_index_names_its_points():
    plate = pd.DataFrame([[0, 0], [30, 0], [30, 20], [0, 20]], index=list("pqrs"))
    turned = list(zip("pqrs", "rspq", strict=True))
    assert match_points(plate, plate, tolerance=0.1, pinned={"p": "r"}).names == turned
    assert match_points(plate, plate, tolerance=0.1, forbidden=[("p", "p")]).names == turned
    assert match_points(plate, plate, tolerance=0.1, candidates=turned).names == turned
    assert match_points(plate.to_numpy(), plate.to_numpy(), tolerance=0.1).names is None
    with pytest.warns(CoterieWarning, match=r'tolerance: \("q", "s"\)'):
        match_points(plate, plate, tolerance=0.1, pinned={"p": "p", "r": "r", "q": "s"})
    with pytest.raises(InputError, match="could be the source's point named 1"):
        match_points(plate.set_axis([4, 3, 2, 1]), plate, tolerance=0.1, pinned=[(1, "p")])


@pytest.mark.parametrize("points", [[[1, 2, 3, 4]], [[1, 2, 3]], [[1e301, 0]]])
def test_an_error_names_the_set_as_an_argument(points):
    with pytest.raises(InputError) as raised:
        match_points([[0, 0]], points, tolerance=1)
    assert raised.value.parts[0] == Argument("target")

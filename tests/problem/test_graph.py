import networkx as nx
import numpy as np
import pytest

from coterie import InputError, Problem, solve


@pytest.mark.parametrize("convert", [nx.Graph, nx.to_numpy_array, nx.to_scipy_sparse_array])
@pytest.mark.parametrize("seed", range(4))
def test_cliques_agree_with_networkx(convert, seed):
    graph = nx.gnp_random_graph(40, 0.5, seed=seed)
    scores = np.random.default_rng(seed).integers(1, 30, 40)
    nx.set_node_attributes(graph, dict(enumerate(scores.tolist())), "worth")
    largest = solve(Problem.from_graph(convert(graph), clique=True))
    heaviest = solve(Problem.from_graph(convert(graph), clique=True, scores=scores))
    assert largest.value == len(largest.selected) == nx.max_weight_clique(graph, None)[1]
    assert heaviest.value == nx.max_weight_clique(graph, "worth")[1]


def test_edges_count_once_and_nodes_keep_their_names():
    graph = nx.MultiGraph([("a", (1, 2), {"weight": 5}), ("a", (1, 2)), ("a", "a", {"weight": 2})])
    graph.add_edge("a", 7, weight=-1)
    result = solve(Problem.from_graph(graph, scores={7: 0.5}))
    assert (result.names, result.value) == (["a", (1, 2)], 8)


def test_an_edge_of_weight_zero_still_joins_a_clique():
    graph = nx.Graph([(0, 1, {"weight": 0}), (1, 2, {"weight": 3}), (0, 2, {"weight": 1})])
    graph.add_node(3)
    problem = Problem.from_graph(graph, clique=True)
    assert solve(problem).value == 4
    assert problem.violations([0, 1, 3]) == ["0 and 3 conflict", "1 and 3 conflict"]


def test_scores_from_an_attribute():
    graph = nx.Graph()
    graph.add_nodes_from([("a", {"worth": 2}), ("b", {"worth": 3})])
    assert solve(Problem.from_graph(graph, scores="worth", clique=True)).names == ["b"]


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        (nx.DiGraph([(0, 1)]), {}, "undirected"),
        (nx.Graph([(0, 1, {"weight": float("nan")})]), {}, r"edge \(0, 1\)"),
        (nx.Graph([(0, 1)]), {"scores": "worth"}, 'no attribute "worth"'),
        (nx.Graph([(0, 1)]), {"scores": {5: 1}}, "no item is named 5"),
        (nx.Graph([(0, 1)]), {"scores": [1]}, "expected 2 numbers"),
        (np.tri(2), {}, "symmetric"),
    ],
)
def test_bad_graphs(graph, arguments, message):
    with pytest.raises(InputError, match=message):
        Problem.from_graph(graph, **arguments)

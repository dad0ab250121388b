import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from coterie import InfeasibleError, InputError
from coterie.matching.graphs import attributes, match_graphs
from coterie.matching.graphs.gains import Costs, Gains
from coterie.matching.graphs.graph import AttributedGraph


def planted(matrix, dropped=(0, 0), seed=0):
    """Two shuffled copies that each lack some nodes, and the true labels."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(matrix))
    left = random.permutation(order[dropped[0] :])
    right = random.permutation(order[: len(matrix) - dropped[1]])
    truth = [right.tolist().index(node) if node in right else -1 for node in left]
    return matrix[left][:, left], matrix[right][:, right], truth


def random_graph(nodes, density, seed=0, directed=False):
    return nx.to_numpy_array(nx.gnp_random_graph(nodes, density, seed, directed))


def gain_of(pairs, source, target, values, mismatch, directed):
    total = sum(1 - (values[0][i] - values[1][a]) ** 2 for i, a in pairs)
    for (i, a), (j, b) in itertools.product(pairs, repeat=2):
        if (directed or i <= j) and (source[i, j] or target[a, b]):
            alike = 1 - (source[i, j] - target[a, b]) ** 2 / 0.25
            total += max(alike, -mismatch) if source[i, j] and target[a, b] else -mismatch
    return total


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_against_every_matching(seed, directed):
    random, mismatch = np.random.default_rng(seed), seed / 2
    matrices = [(1 + random.random((n, n))) * (random.random((n, n)) < 0.5) for n in (4, 5)]
    if not directed:
        matrices = [np.triu(m) + np.triu(m, 1).T for m in matrices]
    values = 1.5 * random.random(4), 1.5 * random.random(5)
    graphs = [AttributedGraph(matrix, "graph") for matrix in matrices]
    nodes = attributes.node_attributes(graphs, values, 1)
    gains = Gains(
        *graphs, nodes, attributes.edge_attributes(graphs, None, 0.5), Costs(mismatch, mismatch)
    )
    weights, totals = gains.weights(np.indices((4, 5)).reshape(2, -1).T), {}
    for labels in itertools.product(range(-1, 5), repeat=4):
        pairs = [(i, a) for i, a in enumerate(labels) if a >= 0]
        if len({a for _, a in pairs}) == len(pairs):
            totals[labels] = gain_of(pairs, *matrices, values, mismatch, directed)
    tolerances = {"node_tolerance": 1, "edge_tolerance": 0.5}
    found = match_graphs(*matrices, node_attributes=values, **tolerances, mismatch=mismatch)
    best, pairs = max(totals.values()), found.pairs
    assert totals[tuple(found.labels)] == pytest.approx(best)
    assert gains.of_matching(pairs) == pytest.approx(best)
    assert weights.value(pairs @ [5, 1]) == pytest.approx(best)
    last = gains.given(pairs[:-1])[tuple(pairs[-1])] + gains.of_nodes(*pairs[-1:].T)[0]
    assert gains.of_matching(pairs[:-1]) + last == pytest.approx(best)
    assert best <= gains.ceiling()


@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(12, 9),
        nx.random_regular_graph(3, 80, 0),
        nx.balanced_tree(3, 4),
        nx.karate_club_graph(),
        nx.gnp_random_graph(60, 0.02, 0, directed=True),
        nx.disjoint_union_all([nx.cycle_graph(6), nx.cycle_graph(3), nx.cycle_graph(3)]),
    ],
)
def test_shuffled_copies(graph):
    source, target, _ = planted(nx.to_numpy_array(graph))
    labels = match_graphs(sparse.csr_array(source), target).labels
    assert sorted(labels) == list(range(len(graph)))
    assert (target[labels][:, labels] == source).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("dropped", [(10, 0), (0, 10), (4, 4)])
def test_unequal_sizes_and_outliers(dropped, directed):
    source, target, truth = planted(random_graph(50, 0.25, 1, directed), dropped)
    found = match_graphs(source, target)
    assert found.labels.tolist() == truth
    assert (found.significant, found.names, found.transform) == (True, None, None)


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_the_tolerance_of_noisy_weights_is_fitted(unit):
    random = np.random.default_rng(0)
    weights = np.triu(1 + random.random((30, 30)), 1)
    source, target, truth = planted(weights + weights.T, (5, 5))
    noise = np.triu(random.normal(0, 0.02, target.shape), 1)
    assert match_graphs(source * unit, (target + noise + noise.T) * unit).labels.tolist() == truth


def test_named_nodes_with_categories_and_vectors():
    source, target = nx.cycle_graph("abcd"), nx.cycle_graph("wxyz")
    target.add_edge("z", "extra", bond="single")
    for graph, elements, double in ((source, "CCCO", "ad"), (target, "COCCH", "xy")):
        nx.set_node_attributes(graph, dict(zip(graph, elements, strict=True)), "element")
        nx.set_node_attributes(graph, (0.5, 1.0), "vector")
        nx.set_edge_attributes(graph, "single", "bond")
        graph.edges[tuple(double)]["bond"] = "double"
    found = match_graphs(
        source, target, node_attributes=["element", "vector"], edge_attributes="bond"
    )
    assert found.names == [("a", "y"), ("b", "z"), ("c", "w"), ("d", "x")]


def test_vectors_on_the_edges_of_a_matrix():
    source, target, truth = planted(np.random.default_rng(0).random((12, 12, 3)), (2, 0))
    assert match_graphs(source, target).labels.tolist() == truth


def test_without_mismatch_a_pattern_is_found_among_further_edges():
    assert len(match_graphs(nx.cycle_graph(8), nx.complete_graph(9), mismatch=0).pairs) == 8
    assert len(match_graphs(nx.cycle_graph(8), nx.complete_graph(9)).pairs) < 8


def test_pinned_pairs_break_a_symmetry_and_hold_even_if_wrong():
    path = nx.path_graph(7)
    assert match_graphs(path, path, pinned=[(0, 6)]).labels.tolist() == [6, 5, 4, 3, 2, 1, 0]
    assert match_graphs(path, path, pinned=[(0, 3), (1, 0)]).labels[:2].tolist() == [3, 0]


def test_large_graphs_need_candidates():
    size, random = 4000, np.random.default_rng(0)
    graph = nx.to_scipy_sparse_array(nx.random_regular_graph(4, size, 0))
    with pytest.raises(InputError, match="pass candidates"):
        match_graphs(graph, graph)
    partners = np.append(np.arange(size), random.integers(size, size=size))
    candidates = np.column_stack([np.tile(np.arange(size), 2), partners])
    assert (match_graphs(graph, graph, candidates=candidates).labels == np.arange(size)).all()


def test_unrelated_graphs_are_not_significant():
    for seed in range(10):
        found = match_graphs(random_graph(14, 0.3, seed), random_graph(16, 0.3, 100 + seed))
        assert len(found.pairs) > 5
        assert found.significant is False


def test_graphs_with_next_to_nothing():
    assert match_graphs(nx.Graph(), nx.Graph()).labels.tolist() == []
    assert match_graphs(nx.path_graph(2), np.zeros((0, 0))).labels.tolist() == [-1, -1]
    assert match_graphs([[0]], [[0]]).labels.tolist() == [0]
    assert match_graphs(nx.path_graph(3), nx.empty_graph(2)).significant is False
    assert match_graphs(np.ones((2, 2)), np.ones((2, 2)), candidates=[]).labels.tolist() == [-1, -1]
    found = match_graphs(np.zeros((2, 2)), np.zeros((3, 3)), node_attributes=([1, 9], [9, 5, 1]))
    assert found.labels.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": np.zeros((2, 3))}, "source: expected a graph, or a matrix"),
        ({"target": [[0, np.nan], [1, 0]]}, r"target\[0, 1\]"),
        ({"target": sparse.csr_array([[0, np.inf], [1, 0]])}, r"target\[0, 1\]"),
        ({"source": nx.MultiGraph([(0, 1)])}, "parallel edges"),
        ({"node_attributes": "colour"}, 'source: no node has "colour"'),
        ({"edge_attributes": "bond"}, r'edge \(0, 1\) has no "bond"'),
        ({"source": np.eye(2), "node_attributes": "colour"}, "source is a matrix"),
        ({"node_attributes": ([1, 2], [1, 2, 3])}, "expected 3 values"),
        ({"node_attributes": ([1, 2, np.inf], [1, 2, 3])}, "finite"),
        ({"node_attributes": (np.eye(3), [1, 2, 3])}, "components"),
        ({"node_tolerance": 1}, "no such attributes"),
        ({"edge_tolerance": 0}, "positive"),
        ({"mismatch": -1}, "mismatch"),
        ({"pinned": {"a": "b"}}, "no item is named"),
        ({"candidates": [(0, 3)]}, r"candidates, in the target: index 3"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        match_graphs(**{"source": nx.path_graph(3), "target": nx.path_graph(3), **change})


def test_a_node_pinned_twice():
    with pytest.raises(InfeasibleError, match="target node 1 is pinned to two partners"):
        match_graphs(nx.path_graph(3), nx.path_graph(3), pinned=[(0, 1), (2, 1)])


@pytest.mark.parametrize("as_matrix", [False, True])
def test_one_way_edges_against_undirected_ones_need_a_stated_meaning(as_matrix):
    graph = nx.gnp_random_graph(30, 0.2, seed=1)
    nx.set_edge_attributes(graph, {edge: 1.0 + k for k, edge in enumerate(graph.edges)}, "weight")
    matrix = nx.to_numpy_array(graph)[::-1, ::-1]
    half = np.triu(matrix) if as_matrix else nx.DiGraph(np.triu(matrix))
    with pytest.raises(InputError, match=r"target has one-way edges.*directed=False"):
        match_graphs(graph, half)
    found = match_graphs(graph, half, directed=False)
    assert (found.labels.tolist(), found.warnings) == (list(range(30))[::-1], ())
    stated, converted = (
        match_graphs(graph, half, directed=True, mismatch=1),
        match_graphs(graph.to_directed(), half, mismatch=1),
    )
    assert stated.labels.tolist() == converted.labels.tolist() != found.labels.tolist()


def test_a_digraph_with_every_arc_both_ways_needs_no_statement():
    graph = nx.path_graph(5)
    assert len(match_graphs(graph, graph.to_directed()).pairs) == 5


def test_ctrl_c_ends_the_whole_search(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("coterie.matching.graphs.search.solve_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        match_graphs(nx.star_graph(3), nx.cycle_graph(5))


@pytest.mark.parametrize("lacking", [None, np.nan])
def test_a_node_may_lack_an_attribute(lacking):
    path = nx.path_graph(4)
    values = [1.0, lacking, 2.0, lacking], [lacking, 2.0, 7.0, 1.0]
    assert match_graphs(path, path, node_attributes=values).labels.tolist() == [3, 2, 1, 0]
    path.nodes[0]["kind"] = "start"
    assert match_graphs(path, path, node_attributes="kind").labels.tolist() == [0, 1, 2, 3]


def test_noisy_counts_on_arcs_of_which_the_light_ones_go_missing():
    random = np.random.default_rng(0)
    rates = random_graph(60, 0.15, directed=True) * random.lognormal(0, 1.3, (60, 60))
    source, target = random.poisson(rates * random.lognormal(0, 0.5, (2, 60, 60)))
    found = match_graphs(source, target[::-1, ::-1])
    assert found.significant
    assert (found.labels == np.arange(60)[::-1]).sum() >= 58


def test_fitted_costs_agree_with_the_gains_that_guide_the_search():
    random = np.random.default_rng(0)
    matrices = (1 + random.random((2, 8, 8))) * (random.random((2, 8, 8)) < 0.5)
    graphs = [AttributedGraph(matrix, "graph") for matrix in matrices]
    strengths = tuple(0.5 + random.random(graph.edge_count) for graph in graphs)
    edges = attributes.edge_attributes(graphs, None, None)
    gains, pairs = Gains(*graphs, [], edges, Costs(0.3, -0.4, strengths)), np.c_[:8, :8]
    last = gains.given(pairs[:-1])[7, 7] + gains.of_nodes(*pairs[-1:].T)[0]
    assert gains.of_matching(pairs[:-1]) + last == pytest.approx(gains.of_matching(pairs))
    assert gains.weights(pairs).value(np.arange(8)) == pytest.approx(gains.of_matching(pairs))


@pytest.mark.parametrize("weighted", [False, True])
def test_unrelated_geometric_graphs_are_not_significant(weighted, monkeypatch):
    monkeypatch.setattr("coterie.matching.graphs.search._MOST_HYPOTHESES", 1)
    points = np.random.default_rng(0).random((2, 70, 1, 2))
    lengths = np.linalg.norm(points - points.swapaxes(1, 2), axis=3)
    source, target = lengths if weighted else (lengths < 0.25) & (lengths > 0)
    assert not match_graphs(source, target).significant
    assert match_graphs(source, source[::-1, ::-1]).significant


@pytest.mark.parametrize("mismatch", [None, 1])
def test_a_small_graph_inside_a_larger_one(mismatch):
    for seed in range(2):
        source, target, truth = planted(random_graph(30, 0.35, seed), (15, 0), seed)
        assert match_graphs(source, target, mismatch=mismatch).labels.tolist() == truth

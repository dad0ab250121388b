"""Exact reductions keep the optimum, and lifting restores its value."""

import networkx as nx
import numpy as np
import pytest

from coterie import Problem, solve
from coterie.search.reduction import components, reducer
from oracle import optimum


def sparse_case(seed, count=15):
    """Scores, and a few pairs, conflicts or both."""
    random = np.random.default_rng(seed)
    density, kind = random.uniform(0.1, 0.45), seed % 4
    edges = np.triu(random.random((count, count)) < density, 1)
    apart = edges & (random.random((count, count)) < [1, 1, 0, 0.4][kind])
    pairs = (edges & ~apart) * random.integers(-6, 5, (count, count))
    scores = np.ones(count) if kind == 0 else random.integers(-1, 10, count)
    rules = {"conflicts": np.argwhere(apart).tolist()}
    if seed % 5 == 0:
        rules |= {"include": [0], "exclude": [1], "at_most_one": [[2, 3, 4]]}
    return (pairs + pairs.T + np.diag(scores)) * random.choice([1, 0.37]), rules


@pytest.mark.parametrize("enumerated", [0, 32])
def test_reduced_problems_agree_with_brute_force(monkeypatch, enumerated):
    monkeypatch.setattr(reducer, "_LEAST_ITEMS", 0)
    monkeypatch.setattr(components, "SMALL_COMPONENT", enumerated)
    for seed in range(400):
        weights, rules = sparse_case(seed)
        result = solve(Problem(weights, **rules), method="exact")
        assert result.value == pytest.approx(optimum(weights, rules)), seed
        assert result.status == "optimal"


@pytest.mark.parametrize(
    ("problem", "best"),
    [
        (Problem.max_cut(nx.random_labeled_tree(3000, seed=1)), 2999),
        (Problem.max_cut(nx.cycle_graph(3001)), 3000),
        (Problem.independent_set(nx.cycle_graph(3001)), 1500),
        (Problem.independent_set(nx.caveman_graph(500, 6)), 500),
        (Problem.max_cut(nx.disjoint_union_all([nx.petersen_graph()] * 300)), 3600),
        (Problem.independent_set(nx.disjoint_union_all([nx.petersen_graph()] * 300)), 1200),
    ],
)
def test_what_reduces_to_nothing_is_proved_without_a_move(problem, best):
    result = solve(problem)
    assert (result.value, result.status, result.moves) == (best, "optimal", 0)


def test_exact_proves_components_one_by_one():
    graphs = [nx.random_regular_graph(5, 34, seed=seed) for seed in range(4)]
    apart = sum(solve(Problem.max_cut(graph), method="exact").value for graph in graphs)
    result = solve(Problem.max_cut(nx.disjoint_union_all(graphs)), method="exact")
    assert (result.value, result.status) == (apart, "optimal")

"""`explain` against trying every exchange."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

from coterie import InputError, Problem, explain, solve
from coterie.search.analysis import neighbours
from oracle import random_case, random_weights, valid_selections


def check(problem, selected):
    parts, worth = explain(problem, selected), problem.value(selected)
    assert [part.item for part in parts] == sorted(selected)
    for part in parts:
        rest = [item for item in selected if item != part.item]
        assert part.value == pytest.approx(worth - problem.value(rest), abs=1e-9)
        changes = {
            other: problem.value([*rest, other]) - worth
            for other in range(len(problem))
            if other not in selected and not problem.violations([*rest, other])
        }
        if changes:
            assert part.change == pytest.approx(max(changes.values()), abs=1e-9)
            assert part.change == pytest.approx(changes[part.replacement], abs=1e-9)
            assert part.replacement_name == problem.names[part.replacement]
        else:
            assert (part.replacement, part.replacement_name, part.change) == (None, None, None)


def test_any_valid_selection_of_random_problems():
    for seed in range(250):
        weights, rules = random_case(seed)
        x = valid_selections(weights, rules)[0]
        problem = Problem(scipy.sparse.csr_array(weights) if seed % 2 else weights, **rules)
        if len(x):
            check(problem, np.flatnonzero(x[seed % len(x)]).tolist())


@pytest.mark.parametrize("clique", [False, True])
def test_sparse_weights_in_several_bands(monkeypatch, clique):
    for name in ("_PAIRED_BAND", "_SPARSE_BAND"):
        monkeypatch.setattr(neighbours, name, 3)
    for seed in range(6):
        graph = nx.gnp_random_graph(36, 0.7 if clique else 0.08, seed=seed)
        weights = nx.to_numpy_array(graph) * (random_weights(36, seed) + 0.5)
        groups = [k // 3 if k < 18 else None for k in range(36)]
        problem = Problem.from_graph(
            weights, scores=np.arange(36) % 7, clique=clique, groups=groups, max_size=12
        )
        check(problem, solve(problem, iterations=3 + 4 * seed).selected.tolist())


def test_a_large_selection_needs_no_table_of_all_exchanges():
    parts = explain(Problem(np.arange(200_000) % 100_001), range(100_000))
    assert {part.replacement for part in parts} == {100_000}


def test_a_clique_with_named_items():
    problem = Problem.from_graph(nx.les_miserables_graph(), clique=True, max_size=5)
    result = solve(problem)
    check(problem, result.selected.tolist())
    assert [part.name for part in explain(problem, result)] == result.names


def test_embeddings_without_a_matrix():
    vectors = np.random.default_rng(0).normal(size=(4200, 3)).astype(np.float32)
    check(Problem.from_features(vectors, scale=-2, groups=np.arange(4200) // 50), [700])


def test_a_selection_that_breaks_a_rule_is_refused():
    with pytest.raises(InputError, match=r"^answer: .* 0 and 1 conflict"):
        explain(Problem([1, 2], conflicts=[(0, 1)]), [0, 1])


def test_a_list_of_results_is_refused():
    problem = Problem([1, 2])
    with pytest.raises(InputError, match="expected one Result"):
        explain(problem, [solve(problem)])

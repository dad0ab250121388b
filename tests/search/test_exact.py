"""Branch and bound against brute force and networkx, and its bounds when it is cut short."""

import itertools

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

from coterie import InfeasibleError, InputError, Problem, solve
from coterie._runtime.limits import Limits
from coterie._runtime.runner import Runner
from coterie.search.driver import checker_for
from coterie.search.exact import decomposition, parallel
from coterie.search.exact.tree import Avoided, Tree
from coterie.search.layout import build_model
from oracle import indicator, keeps_rules, optimum, random_case, random_weights


def unaided(problem):
    """The optimum by the tree alone, one node a call, and the lowest bound on the way."""
    model, lowest = build_model(problem), np.inf
    tree = Tree(model, model.items, Avoided(), whole=problem.objective.whole)
    while not tree.finished:
        tree.advance(nodes=1)
        lowest = min(lowest, max(tree.bound, tree.best_value))
    return tree.best_value, lowest


@pytest.mark.parametrize("kind", ["pairs", "scores", "equal", "positive"])
def test_the_tree_alone_agrees_with_brute_force(kind):
    for seed in range(120):
        weights, rules = random_case(seed, 12)
        weights = {
            "pairs": weights,
            "scores": np.diag(weights.sum(axis=1)),
            "equal": 0.3 * np.eye(12),
            "positive": np.abs(weights),
        }[kind]
        if (best := optimum(weights, rules)) is not None:
            assert unaided(Problem(weights, **rules)) == pytest.approx((best, best)), seed


@pytest.mark.parametrize("huge", ["score", "pair"])
def test_no_unit_is_lost_beside_a_weight_of_nearly_two_to_the_52(huge):
    for seed in [1931, 3599, *range(100)]:
        random = np.random.default_rng(seed)
        pairs = np.triu(random.integers(-1, 3, (10, 10)), 1) * (random.random((10, 10)) < 0.4)
        pairs += np.diag(random.integers(-1, 3, 10))
        pairs[0, int(huge == "pair")] += 2**52 - 1000
        best = optimum(pairs, {"max_size": 7})
        model = build_model(Problem((pairs + pairs.T) / 2, max_size=7))
        tree = Tree(model, model.items, Avoided(), whole=True)
        tree.advance(known=best - 1.0)
        assert tree.best_value == best, seed


def test_tiny_weights_are_not_taken_for_zero():
    result = solve(Problem(1e-305 * random_weights(9)))
    assert result.value / 1e-305 == pytest.approx(optimum(random_weights(9), {}))


def test_items_that_conflict_with_nothing_are_not_branched_on():
    random = np.random.default_rng(0)
    ring = random.permutation(240) % 8
    weights = np.triu(random.integers(1, 200, (240, 240)), 1) * ((ring - ring[:, None] + 1) % 8 < 3)
    problem = Problem.from_graph(weights + weights.T, clique=True)
    best = max(problem.value(np.flatnonzero((ring - k) % 8 < 2)) for k in range(8))
    result = solve(problem, method="exact", iterations=40_000)
    assert (result.value, result.status) == (best, "optimal")


@pytest.fixture
def short_turns(monkeypatch):
    """Branches change hands after nearly every node."""
    monkeypatch.setattr(parallel, "_SOLO_WORK", 0)
    monkeypatch.setattr(parallel, "_TURN", 300)


def by_a_parallel_tree(problem, threads=1):
    """The value, the bounds on the way, the selection and the number of members who worked."""
    model, bounds = build_model(problem), []
    tree = Tree(model, model.items, Avoided(), whole=problem.objective.whole)
    crowd = parallel.ParallelTree(tree, Runner(checker_for(problem), Limits(threads=threads)))
    while not crowd.finished:
        crowd.advance(np.inf)
        bounds.append(max(crowd.bound, crowd.best_value))
    assert crowd.progress == pytest.approx(1)
    selected = np.union1d(crowd.best_items(), problem.rules.include).tolist()
    return crowd.best_value, bounds, selected, sum(one.work > 0 for one in crowd._members)


@pytest.mark.parametrize("kind", ["pairs", "scores", "equal"])
def test_a_parallel_tree_agrees_with_one_tree(short_turns, kind):
    shared = 0
    for seed in range(30):
        weights, rules = random_case(seed, 22 if kind == "pairs" else 80)
        if kind != "pairs":
            weights = np.abs(weights).sum(axis=1) if kind == "scores" else np.ones(80)
            apart = np.random.default_rng(seed).random((80, 80)) < 0.25
            rules = {"conflict_matrix": apart | apart.T, "exactly_one": [range(9)][: seed % 2]}
        problem = Problem(weights, **rules)
        try:
            best = solve(problem, method="exact").value
        except InfeasibleError:
            continue
        value, bounds, selected, members = by_a_parallel_tree(problem)
        assert (value, min(bounds), problem.value(selected)) == pytest.approx([best] * 3), seed
        assert not problem.violations(selected)
        shared += members > 2
    assert shared > 5


def test_a_parallel_tree_takes_the_same_course_on_any_number_of_threads(short_turns):
    problem = Problem(random_weights(24), groups=np.arange(24) // 2)
    assert by_a_parallel_tree(problem, 1) == by_a_parallel_tree(problem, 3)


def test_a_parallel_tree_keeps_to_a_count_of_nodes(short_turns):
    problem = Problem(random_weights(100))
    one, many = (solve(problem, method="exact", iterations=3001, threads=k) for k in (1, 3))
    assert (one.moves, many.moves, one.bound) == (3001, 3001, many.bound)


@pytest.mark.parametrize(("count", "density"), [(50, 0.9), (70, 0.7), (150, 0.4), (600, 0.08)])
@pytest.mark.parametrize("weighted", [False, True])
def test_cliques_agree_with_networkx(count, density, weighted):
    graph = nx.gnp_random_graph(count, density, seed=count)
    scores = np.arange(count) % 17 + 1 if weighted else np.ones(count, int)
    nx.set_node_attributes(graph, dict(enumerate(scores.tolist())), "score")
    best = nx.max_weight_clique(graph, "score")[1]
    problem = Problem.from_graph(graph, scores="score", clique=True)
    assert unaided(problem) == (best, best)
    assert solve(problem, method="exact").bound == best
    if not weighted:
        assert unaided(problem.with_rules(max_size=3))[0] == 3
        with pytest.raises(InfeasibleError):
            solve(problem.with_rules(min_size=best + 1), method="exact")


@pytest.mark.parametrize("seed", range(12))
def test_a_decomposition_agrees_with_a_list_of_all_cliques(seed, monkeypatch):
    random = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(120, 0.03, seed=seed)
    for _ in range(3):
        graph.add_edges_from(itertools.combinations(random.permutation(120)[:5].tolist(), 2))
    for edge in graph.edges if seed % 3 else ():
        graph.edges[edge]["weight"] = random.integers(-3, 9) * [1, 0.37][seed % 2]
    rules = [{}, {"size": 3}, {"exactly_one": [list(range(0, 120, 2))]}, {"exclude": [1, 2]}]
    problem = Problem.from_graph(graph, clique=True, **rules[seed % 4])
    cliques = nx.enumerate_all_cliques(graph)
    valid = [own for own in cliques if keeps_rules(indicator(own, 120), rules[seed % 4]).all()]
    best = max(map(problem.value, valid))

    monkeypatch.setattr(decomposition, "_LEAST_ITEMS", 0)
    model = build_model(problem)
    assert decomposition.suits_decomposition(model)
    trees = decomposition.Decomposition(model, whole=problem.objective.whole)
    while not trees.finished:
        assert max(trees.bound, trees.best_value) >= best - 1e-9
        trees.advance(nodes=5)
    assert (trees.best_value, problem.value(trees.best_items())) == pytest.approx((best, best))


def test_a_clique_in_a_large_sparse_graph_is_proved():
    random, count = np.random.default_rng(0), 30_000
    planted = np.sort(random.permutation(count)[:12])
    ends = np.vstack(
        [random.integers(0, count, (90_000, 2)), [*itertools.combinations(planted, 2)]]
    )
    graph = scipy.sparse.coo_array((np.ones(len(ends)), ends.T), shape=(count, count))
    result = solve(Problem.from_graph((graph + graph.T) > 0, clique=True), method="exact")
    assert (result.selected.tolist(), result.status) == (planted.tolist(), "optimal")


@pytest.mark.parametrize("iterations", [1, 2, 40, 1000])
def test_a_limit_leaves_a_valid_bound(iterations):
    problem = Problem(random_weights(36), groups=np.arange(36) // 2)
    cut, best = (solve(problem, method="exact", iterations=k) for k in (iterations, None))
    assert cut.value <= best.value <= cut.bound <= solve(problem, method="tabu").bound
    assert (cut.moves, cut.stop_reason, cut.status) == (iterations, "iterations", "feasible")


def test_a_time_limit_leaves_a_tighter_bound_than_the_heuristic_has():
    problem = Problem.from_graph(nx.gnp_random_graph(300, 0.9, seed=0), clique=True)
    result = solve(problem, method="exact", time_limit=0.3)
    assert (result.stop_reason, result.status) == ("time", "feasible")
    assert result.value < result.bound < solve(problem, method="tabu", iterations=10).bound / 2


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_a_proof_is_the_same_on_any_number_of_threads(method):
    problem = Problem.from_graph(nx.gnp_random_graph(200, 0.6, seed=1), clique=True)
    one, many = (solve(problem, method=method, iterations=10**9, threads=k) for k in (1, 4))
    assert (one.status, one.stop_reason) == ("optimal", "proved")
    assert (one.selected.tolist(), one.moves) == (many.selected.tolist(), many.moves)


def test_a_callback_can_stop_a_hopeless_proof():
    seen = []
    problem = Problem(random_weights(200))
    result = solve(
        problem, method="exact", callback=lambda best: seen.append(best) or len(seen) > 9
    )
    assert result.stop_reason == "callback"
    assert all(a.bound >= b.bound >= b.value >= a.value for a, b in itertools.pairwise(seen))


def test_a_problem_past_the_reach_of_a_proof_is_refused():
    chain = scipy.sparse.diags_array([np.ones(4999), np.ones(4999)], offsets=[-1, 1])
    with pytest.raises(InputError, match="this problem has 5,000"):
        solve(Problem(chain, size=4), method="exact", iterations=2000)


def test_embeddings_are_proved():
    vectors = np.random.default_rng(0).normal(size=(12, 3))
    weights = -(vectors @ vectors.T) * (1 - np.eye(12)) / 2
    result = solve(Problem.from_features(vectors, scale=-1, size=4), method="exact")
    assert (result.value, result.status) == (
        pytest.approx(optimum(weights, {"size": 4})),
        "optimal",
    )

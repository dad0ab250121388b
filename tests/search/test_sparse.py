"""First answers, the annealer and HiGHS, against plain greedy searches and CP-SAT."""

import threading

import networkx as nx
import numpy as np
import pytest
from ortools.sat.python import cp_model
from scipy import sparse

from coterie import Budget, InfeasibleError, NoSolutionError, Problem, Quota, solve
from coterie.search import routes
from coterie.search.adjacency import adjacency
from coterie.search.annealing import engine as annealing
from coterie.search.greedy.construction import from_both_ends
from coterie.search.highs.program import Effort, Program
from oracle import indicator, keeps_rules, optimum, random_limited_case


def random_graph(count, degree, seed=0, signed=False):
    random = np.random.default_rng(seed)
    ends = random.integers(0, count, (2, count * degree // 2))
    weights = random.integers(-9 if signed else 1, 10, ends.shape[1]) * (ends[0] != ends[1])
    upper = sparse.coo_array((weights, ends), shape=(count, count)).tocsr()
    return upper + upper.T


def test_greedy_selections_are_valid_and_rightly_valued():
    found = []
    for seed in range(600):
        weights, rules = random_limited_case(seed, 12)
        rules = {key: rule for key, rule in rules.items() if key not in ("include", "exclude")}
        problem = Problem(weights, **rules)
        lists = adjacency(problem.objective, problem.rules, expand=seed % 2 == 0)
        steps = [step for step in from_both_ends(lists) if step.items is not None]
        for step in steps:
            x = indicator(step.items, 12)
            assert keeps_rules(x, rules), seed
            assert step.value == pytest.approx(x @ weights @ x), seed
        if optimum(weights, rules) is not None:
            found.append(bool(steps))
    assert np.mean(found) > 0.7


@pytest.mark.parametrize("count", [150, 3000])
def test_no_time_limit_returns_less_than_peeling(count):
    graph = random_graph(count, 8).toarray() * np.random.default_rng(1).random(count) ** 3
    graph, kept = graph * graph.T, np.ones(count, bool)
    degrees = graph.sum(axis=1)
    while kept.sum() > 30:
        weakest = np.where(kept, degrees, np.inf).argmin()
        kept[weakest], degrees = False, degrees - graph[weakest]
    problem = Problem.from_graph(graph, size=30)
    assert solve(problem, time_limit=1e-6).value >= problem.value(np.flatnonzero(kept)) - 1e-9


def test_the_annealer_alone_agrees_with_brute_force(monkeypatch):
    monkeypatch.setattr(annealing.Annealing, "suits", lambda search: True)
    monkeypatch.setattr(annealing, "_MOST_FOR_TABU", 0)
    monkeypatch.setattr("coterie.problem.weights._DENSE_SHARE", 2)
    monkeypatch.setattr("coterie.search.context.Search.first_answers", lambda _: iter(()))
    monkeypatch.setitem(routes.routes(), "auto", routes.Route((annealing.Annealing,), ()))
    hits = []
    for seed in range(250):
        weights, rules = random_limited_case(seed, 13)
        if (best := optimum(weights, rules)) is not None:
            try:
                hits.append(
                    solve(Problem(weights, **rules), iterations=20_000).value >= best - 1e-9
                )
            except NoSolutionError:
                hits.append(False)
    assert np.mean(hits) > 0.93


@pytest.mark.parametrize("limits", [{}, {"iterations": 3_000_000}])
@pytest.mark.parametrize("rules", [{}, {"size": 100}])
def test_a_seed_gives_one_answer_on_any_number_of_threads(monkeypatch, limits, rules):
    monkeypatch.setattr(annealing, "_DEFAULT_WORK", 5e7)
    problem = Problem(random_graph(4000, 6, signed=True), **rules)
    one, three = (solve(problem, seed=2, threads=threads, **limits) for threads in (1, 3))
    assert (one.selected.tolist(), one.moves) == (three.selected.tolist(), three.moves)


def test_a_planted_cut_of_a_torus_is_found_and_proved():
    torus = nx.grid_2d_graph(40, 40, periodic=True)
    result = solve(Problem.max_cut(torus))
    assert (result.value, result.status) == (3200, "optimal")


def test_the_bound_of_an_independent_set_says_something():
    graph = nx.random_regular_graph(5, 4000, seed=1)
    result = solve(Problem.independent_set(graph), iterations=2_000_000)
    assert 1450 < result.value < result.bound < 2300


def lineup(seed):
    random = np.random.default_rng(seed)
    tenths, points = random.integers(38, 130, 200), random.integers(0, 120, 200)
    return points + tenths, tenths, random.integers(0, 4, 200), random.integers(0, 8, 200)


@pytest.mark.parametrize("seed", range(3))
def test_a_lineup_is_proved_as_by_cp_sat(seed, capfd):
    points, tenths, positions, clubs = lineup(seed)
    model = cp_model.CpModel()
    x = np.array([model.new_bool_var(str(k)) for k in range(200)])
    model.add(x.sum() == 11)
    model.add(x @ tenths <= 700)
    for label in range(8):
        model.add(x[clubs == label].sum() <= 2)
    for label in range(4):
        model.add(x[positions == label].sum() >= 2)
    model.maximize(x @ points)
    solver = cp_model.CpSolver()
    assert solver.solve(model) == cp_model.OPTIMAL
    problem = Problem(
        points,
        size=11,
        budgets=[Budget(tenths / 10, at_most=70)],
        quotas=[Quota(clubs, at_most=2), Quota(positions, at_least=2)],
    )
    result = solve(problem)
    assert (result.value, result.status) == (solver.objective_value, "optimal")
    assert capfd.readouterr().out == ""


def test_highs_shows_that_tight_rules_clash_under_any_objective():
    items = np.arange(15 * 14).reshape(15, 14)
    weights = random_graph(items.size, 40).toarray()
    with pytest.raises(InfeasibleError):
        solve(Problem(weights, exactly_one=items, at_most_one=items.T), time_limit=1)


def test_ctrl_c_stops_highs():
    random = np.random.default_rng(0)
    costs = random.integers(1, 1000, (20, 300))
    budgets = [Budget(row, at_most=row.sum() // 2) for row in costs]
    problem = Problem(costs.mean(axis=0) + 500 * random.random(300), budgets=budgets)

    def interrupt(result):
        if any(thread.name == "coterie-highs" for thread in threading.enumerate()):
            raise KeyboardInterrupt

    assert solve(problem, method="exact", callback=interrupt).stop_reason == "interrupted"
    for thread in threading.enumerate():
        if thread.name == "coterie-highs":
            thread.join(60)
            assert not thread.is_alive()


@pytest.mark.parametrize("penalty", [1e9, 1e12, 1e14])
@pytest.mark.parametrize("unit", [1, 0.013])
def test_a_huge_penalty_makes_highs_prove_nothing_false(penalty, unit):
    for seed in range(4):
        random = np.random.default_rng(seed)
        costs = random.integers(10, 100, 40)
        scores, best = unit * (costs + random.integers(0, 10, 40)), np.zeros(501)
        scores = np.append(-penalty * unit, scores[1:])
        for cost, score in zip(costs[1:], scores[1:], strict=True):
            best[cost:] = np.maximum(best[cost:], best[:-cost] + score)
        rules = Problem(scores, budgets=[Budget(costs, at_most=500)]).rules
        last = list(Program(scores, rules, np.arange(40)).steps(Effort()))[-1]
        assert last.value == pytest.approx(best[-1]) and last.bound >= last.value


def test_a_time_limit_holds_on_one_thread_while_there_is_no_answer():
    edges = np.random.default_rng(0).integers(20_000, size=(60_000, 2))
    problem = Problem(np.ones(20_000), conflicts=edges[edges[:, 0] != edges[:, 1]], min_size=9500)
    with pytest.raises(NoSolutionError):
        solve(problem, time_limit=0.3, threads=1)

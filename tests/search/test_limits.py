"""Budgets, quotas and requirements, against brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest

from coterie import (
    Budget,
    InfeasibleError,
    InputError,
    Problem,
    Quota,
    explain,
    solve,
    solve_distinct,
)
from coterie.search.highs import prover
from oracle import indicator, keeps_rules, optimum, random_limited_case, valid_selections


def keeps(rule, x):
    """Which rows of `x` keep one rule of a clash."""
    chosen, size = x[:, list(rule.items)], x.sum(axis=1)
    if rule.kind in ("budget", "quota"):
        load = (chosen @ (rule.costs or np.ones(len(rule.items)))).round(6)
        least, most = rule.at_least, rule.at_most
        return (least is None or load >= least) & (most is None or load <= most)
    return {
        "include": lambda: chosen.all(axis=1),
        "exclude": lambda: ~chosen.any(axis=1),
        "exactly_one": lambda: chosen.sum(axis=1) == 1,
        "requires": lambda: chosen[:, 0] <= chosen[:, 1],
        "min_size": lambda: size >= rule.size,
        "max_size": lambda: size <= rule.size,
    }.get(rule.kind, lambda: chosen.sum(axis=1) <= 1)()


def check_clash(error, count):
    x = np.arange(2**count)[:, None] >> np.arange(count) & 1
    kept = np.array([keeps(rule, x) for rule in error.rules])
    assert error.minimal
    assert not kept.all(axis=0).any()
    assert all(np.delete(kept, k, axis=0).all(axis=0).any() for k in range(len(kept)))


@pytest.mark.parametrize("by_highs", [False, True])
def test_value_proof_top_three_and_clash_agree_with_brute_force(monkeypatch, by_highs):
    if by_highs:
        monkeypatch.setattr(prover, "TINY", 0)
    for seed in range(300 if by_highs else 1200):
        weights, rules = random_limited_case(seed)
        problem, values = Problem(weights, **rules), valid_selections(weights, rules)[1]
        if not len(values):
            with pytest.raises(InfeasibleError) as caught:
                solve(problem)
            check_clash(caught.value, len(weights))
            continue
        results = solve_distinct(problem, 3)
        assert [r.value for r in results] == pytest.approx(sorted(values)[::-1][:3]), seed
        assert {r.status for r in results} == {"optimal"}, seed
        assert all(keeps_rules(indicator(r.selected, len(weights)), rules) for r in results)


@pytest.mark.parametrize(("method", "share"), [("tabu", 0.99), ("particle-filter", 0.8)])
def test_heuristics_keep_the_rules_and_bound_the_optimum(method, share):
    hits = []
    for seed in range(200):
        weights, rules = random_limited_case(seed, 13)
        if (best := optimum(weights, rules)) is not None:
            result = solve(Problem(weights, **rules), method=method)
            assert keeps_rules(indicator(result.selected, 13), rules), seed
            assert result.value - 1e-9 <= best <= result.bound + 1e-9, seed
            hits.append(result.value >= best - 1e-9)
    assert np.mean(hits) >= share


def test_replacements_keep_the_rules():
    for seed in range(200):
        weights, rules = random_limited_case(seed, 9)
        problem, valid = Problem(weights, **rules), valid_selections(weights, rules)[0]
        for x in valid[len(valid) // 2 :][:1]:
            for part in explain(problem, np.flatnonzero(x)):
                near = valid[(np.abs(valid - x).sum(axis=1) == 2) & (valid.sum(axis=1) == x.sum())]
                changes = [y @ weights @ y - x @ weights @ x for y in near if not y[part.item]]
                assert part.change == pytest.approx(max(changes, default=None)), seed


@pytest.mark.parametrize("padding", [0, 40])
@pytest.mark.parametrize(
    ("costs", "limit", "chosen"),
    [
        ([0.1, 0.2, 0.31], 0.3, [0, 1]),
        (np.float32([0.1, 0.2, 0.31]), np.float32(0.3), [0, 1]),
        ([0.1, 0.2, 1 / 3], 0.3, [0, 1]),
        ([0.1, 0.2000000001, 1], 0.3, [1]),
        ([0.1, 0.2, 0.1 + 0.2], 0.3, [0, 1]),
        ([1e15, 1, 2e15], 1e15, [1]),
        ([1e-30, 2e-30, 4e-30], 3e-30, [0, 1]),
    ],
)
def test_decimals_count_as_typed(costs, limit, chosen, padding):
    costs = np.concatenate([costs, np.zeros(padding, np.asarray(costs).dtype)])
    problem = Problem([1, 2, 9, *[-1] * padding], budgets=[Budget(costs, at_most=limit)])
    assert solve(problem).selected.tolist() == chosen


def test_a_clash_says_what_the_cheapest_cost():
    salaries = pd.Series(4 + np.arange(60) / 10, name="Salary")
    problem = Problem(np.ones(60), size=11, budgets=[Budget(salaries, at_most=40)])
    with pytest.raises(
        InfeasibleError, match=r"the 11 cheapest cost 49\.5, and Salary is at most 40"
    ):
        solve(problem)


def test_violations_name_each_rule():
    frame = pd.DataFrame({"Salary": [1.5, 2.2, 3], "Club": list("aab")}, ["ana", "bo", "cy"])
    problem = Problem(
        pd.Series([1, 2, 3], ["cy", "bo", "ana"]),
        budgets=[Budget(frame["Salary"], at_most=3)],
        quotas=[Quota(frame["Club"], at_most=1, at_least={"b": 1})],
        requires=[("ana", "cy")],
    )
    assert problem.violations(["ana", "bo"]) == [
        "Salary must be at most 3, not 3.7",
        'the number with Club "b" must be at least 1, not 0',
        'the number with Club "a" must be at most 1, not 2',
        '"ana" requires "cy"',
    ]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (lambda: {"budgets": [Budget([1, 2])]}, "expected at_most, at_least or both"),
        (lambda: {"budgets": [Budget({"a": 1}, at_most=1)]}, 'expected a cost for "b"'),
        (lambda: {"budgets": [Budget(pd.Series([1, None]), at_most=1)]}, 'a cost for "b"'),
        (lambda: {"budgets": [Budget([1, "x"], at_most=1)]}, "expected a finite number"),
        (lambda: {"budgets": [Budget([1], at_most=1)]}, "expected 2 numbers"),
        (lambda: {"budgets": [[1, 2]]}, "expected a list of Budget"),
        (lambda: {"quotas": [Quota(["GK", "DEF"], at_least={"gk": 1})]}, 'did you mean "GK"'),
        (lambda: {"quotas": [Quota(["GK", "gk"], at_most=1)]}, "look like one label"),
        (lambda: {"quotas": [Quota(["GK", "DEF"], at_most=1.5)]}, "expected a whole number"),
        (lambda: {"requires": [("a", "c")]}, 'no item is named "c"'),
    ],
)
def test_bad_limits_name_the_cause(rules, message):
    with pytest.raises(InputError, match=message):
        Problem([1, 2], names=["a", "b"], **rules())


def test_limits_survive_the_problem_file(tmp_path):
    for seed in range(40):
        weights, rules = random_limited_case(seed, 6)
        (problem := Problem(weights, **rules)).save(tmp_path / "problem.json")
        loaded = Problem.load(tmp_path / "problem.json")
        for x in itertools.product([0, 1], repeat=6):
            assert loaded.violations(np.flatnonzero(x)) == problem.violations(np.flatnonzero(x))


@pytest.mark.parametrize("scale", [-0.3, 0.3])
def test_many_embeddings_keep_the_rules_and_beat_greedy(scale):
    random = np.random.default_rng(0)
    rows, scores, costs = (
        random.normal(size=(6000, 8)) / 3,
        random.random(6000),
        random.integers(5, 200, 6000),
    )
    sources = random.integers(0, 12, 6000)
    problem = Problem.from_features(
        rows,
        scores=scores,
        scale=scale,
        budgets=[Budget(costs, at_most=100)],
        quotas=[Quota(sources, at_most=2, at_least={0: 1})],
    )
    chosen = []
    for item in np.argsort(-scores / costs):
        if costs[[*chosen, item]].sum() <= 100 and (sources[chosen] == sources[item]).sum() < 2:
            chosen.append(item)
    for result in solve_distinct(problem, 2, iterations=60_000):
        assert costs[result.selected].sum() <= 100
        assert np.bincount(sources[result.selected]).max() <= 2 and 0 in sources[result.selected]
        assert result.bound >= result.value >= problem.value(chosen)


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_an_answer_that_is_over_by_rounding_costs_no_other_answer(method):
    budget = Budget([0.1 + 0.2, 0.1, 0.2, 0.15, 0.15], at_most=0.3)
    results = solve_distinct(Problem([10, 1, 2, 3, 4.0], budgets=[budget]), 5, method=method)
    assert [(r.value, r.status) for r in results] == [(v, "optimal") for v in (7, 5, 4, 4, 3)]

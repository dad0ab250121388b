"""Spreads and covers, against brute force and the usual greedy picks."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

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
from oracle import keeps_rules, random_limited_case


def random_problem(kind, seed):
    """The problem, every valid selection, and the value of each."""
    random = np.random.default_rng(seed)
    count, metric = int(random.integers(4, 10)), ["euclidean", "cosine", "precomputed"][seed % 3]
    rules = random_limited_case(seed, count)[1]
    rules = {key: rule for key, rule in rules.items() if rule is not None and random.random() < 0.7}
    rules |= {key: max(rules[key], 2) for key in ("size", "max_size") if key in rules}
    rows = random.integers(1, 6, (count, 2)) if seed % 2 else random.normal(size=(count, 3))
    table = cdist(rows, rows, "cityblock" if metric == "precomputed" else metric)
    rows = table if metric == "precomputed" else rows
    x = np.arange(2**count)[:, None] >> np.arange(count) & 1
    x = x[keeps_rules(x, rules) & (x.sum(axis=1) >= (2 if kind == "spread" else 1))] > 0
    if kind == "spread":
        apart = table + np.diag(np.full(count, np.inf))
        return Problem.spread(rows, metric=metric, **rules), x, [apart[y][:, y].min() for y in x]
    demand, scores = random.integers(0, 4, count), random.integers(-5, 2, count)
    values = [scores[y].sum() - demand @ table[:, y].min(axis=1) for y in x]
    return Problem.cover(rows, metric=metric, demand=demand, scores=scores, **rules), x, values


@pytest.mark.parametrize("kind", ["spread", "cover"])
def test_value_proof_and_top_three_agree_with_brute_force(kind):
    for seed in range(150):
        problem, _, values = random_problem(kind, seed)
        if not values:
            with pytest.raises(InfeasibleError):
                solve(problem)
            continue
        results = solve_distinct(problem, 3)
        best = sorted(values)[::-1][:3]
        assert [result.value for result in results] == pytest.approx(best, abs=1e-9), seed
        assert {result.status for result in results} == {"optimal"}, seed


@pytest.mark.parametrize("kind", ["spread", "cover"])
def test_replacements_and_the_problem_file(kind, tmp_path):
    for seed in range(90):
        problem, x, values = random_problem(kind, seed)
        problem.save(tmp_path / "problem.json")
        loaded = Problem.load(tmp_path / "problem.json")
        for own, value in list(zip(x, values, strict=True))[len(x) // 2 :][:1]:
            assert loaded.value(np.flatnonzero(own)) == pytest.approx(value, abs=1e-9)
            near = ((x != own).sum(axis=1) == 2) & (x.sum(axis=1) == own.sum())
            for part in explain(loaded, np.flatnonzero(own)):
                changes = (np.array(values) - value)[near & ~x[:, part.item]]
                assert part.change == pytest.approx(max(changes, default=None), abs=1e-9), seed
                rest = np.setdiff1d(np.flatnonzero(own), part.item)
                if len(rest) >= 2:
                    assert part.value == pytest.approx(value - loaded.value(rest), abs=1e-9)


@pytest.fixture(scope="module")
def clusters():
    random = np.random.default_rng(0)
    labels = random.integers(0, 10, 12_000)
    centres = 100 * np.column_stack(np.divmod(np.arange(10), 4))
    return 1e6 + centres[labels] + random.normal(size=(12_000, 2)), labels


@pytest.mark.parametrize("kind", [Problem.spread, Problem.cover])
def test_many_rows_give_one_pick_per_cluster_and_an_exact_value(clusters, kind):
    rows, labels = clusters
    result = solve(kind(rows, size=10), iterations=2_000_000)
    picks = rows[result.selected]
    exact = pdist(picks).min() if kind == Problem.spread else -cdist(rows, picks).min(axis=1).sum()
    assert sorted(labels[result.selected]) == list(range(10))
    assert result.bound >= result.value == pytest.approx(exact, rel=1e-12)


@pytest.mark.parametrize("kind", [Problem.spread, Problem.cover])
def test_many_rows_keep_budgets_and_quotas(clusters, kind):
    rows, labels = clusters
    costs, sources = np.random.default_rng(1).integers(1, 100, (2, len(rows)))
    rules = {"budgets": [Budget(costs, at_most=200)], "quotas": [Quota(sources % 5, at_most=2)]}
    result = solve(kind(rows, size=10, include=[0], **rules), iterations=4_000_000)
    assert costs[result.selected].sum() <= 200
    assert np.bincount(sources[result.selected] % 5).tolist() == [2] * 5
    assert sorted(labels[result.selected]) == list(range(10))


@pytest.mark.parametrize(
    "settings", [{}, {"method": "exact"}, {"time_limit": 20}, {"callback": lambda result: False}]
)
def test_new_picks_keep_away_from_earlier_ones_that_are_close_together(settings):
    line = np.append(np.arange(101.0), 0.001)[:, None]
    result = solve(Problem.spread(line, include=[0, 101], size=6), **settings)
    assert (result.value, result.status) == (pytest.approx(0.001), "optimal")
    assert np.diff(result.selected[:-1]).min() >= 24


@pytest.mark.parametrize("kind", ["spread", "cover"])
@pytest.mark.parametrize("rule", [{"size": 2}, {"exclude": range(2, 100)}])
def test_nothing_left_to_choose_is_proved_at_once(kind, rule):
    rows = np.random.default_rng(0).random((100, 3))
    result = solve(getattr(Problem, kind)(rows, include=[0, 1], **rule))
    assert (result.selected.tolist(), result.status, result.moves) == ([0, 1], "optimal", 0)


def test_a_far_included_site_is_not_taken_for_a_near_one():
    rows = np.random.default_rng(0).random((200, 2))
    rows[0] = 100
    problem = Problem.cover(rows, include=[0], scores=np.full(200, -150.0))
    assert solve(problem).value == pytest.approx(max(problem.value([0, k]) for k in range(1, 200)))


@pytest.mark.parametrize("far", [1e9, 1e12, 1e15])
def test_huge_distances_for_unreachable_sites_hide_no_better_cover(far):
    for seed in range(4):
        rows = np.random.default_rng(seed).random((16, 2))
        table = np.where(cdist(rows, rows) > 0.8, far, cdist(rows, rows))
        best = max(-table[:, own].min(axis=1).sum() for own in combinations(range(16), 3))
        result = solve(Problem.cover(table, metric="precomputed", size=3))
        assert result.value == pytest.approx(best) and result.bound >= result.value


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Problem.spread(np.eye(3), size=1), "at least two items"),
        (lambda: Problem.spread(np.eye(3)).value([0]), "at least two items"),
        (lambda: Problem.cover(np.eye(3), max_size=0), "at least one item"),
        (lambda: Problem.cover([[1, 2], [0, 0]], metric="cosine"), r"rows\[1\]: a row of zeros"),
        (lambda: Problem.spread([[1, 2], [np.nan, 0]]), r"rows\[1, 0\]: expected a finite"),
        (lambda: Problem.spread(np.ones((2, 3)), metric="precomputed"), "a square matrix"),
        (lambda: Problem.cover(np.eye(2), metric="precomputed"), "for similarities"),
        (lambda: Problem.cover(np.eye(2), demand=[1, -1]), "at least 0"),
        (lambda: Problem.cover(np.eye(2), metric="manhattan"), "expected one of euclidean"),
        (lambda: solve(Problem.cover(np.eye(3), size=1), method="particle-filter"), "pair weights"),
    ],
)
def test_bad_input_names_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()

"""`partition` as a caller meets it."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import coterie
from coterie import InfeasibleError, InputError, Quota, partition
from coterie.search.teams import engine, kernels
from coterie.search.teams.annealing import Cooling
from coterie.search.teams.stream import Coolings
from splits import keeps

NAMES = ["ana", "bo", "cy", "di", "ed", "flo"]


def random_weights(count, low=0):
    upper = np.triu(np.random.default_rng(count).integers(low, 100, (count, count)), 1)
    return upper + upper.T


def planted(count, size):
    """Sparse weights that are positive just within the teams; and their sum."""
    rng = np.random.default_rng(0)
    first = rng.integers(0, count, 5 * count)
    second = first // size * size + rng.integers(0, size, len(first))
    second[:count] = rng.integers(0, count, count)
    signs = np.where(first // size == second // size, 1.0, -1.0) * (first != second)
    order = rng.permutation(count)
    half = sparse.coo_array((signs, (order[first], order[second])), shape=(count, count))
    return half + half.T, signs.clip(0).sum()


@pytest.mark.parametrize("rules", [{}, {"teams": 30}, {"min_size": 7, "max_size": 12}])
def test_planted_teams_are_found(rules):
    weights, best = planted(300, 10)
    found = partition(weights, **rules)
    assert (found.value, found.status, found.stop_reason) == (best, "optimal", "proved")


def test_a_long_chain_of_friends_is_one_team():
    chain = sparse.diags_array([np.ones(1999)] * 2, offsets=[1, -1])
    assert len(partition(chain).teams) == 1


def test_names_come_from_a_data_frame_and_the_diagonal_is_ignored():
    weights = np.kron(np.eye(3), [[50, 2], [2, 50]])
    found = partition(pd.DataFrame(weights, NAMES, NAMES), teams=3)
    assert found.teams == [["ana", "bo"], ["cy", "di"], ["ed", "flo"]]
    assert (found.labels.tolist(), found.value) == ([0, 0, 1, 1, 2, 2], 6)


def test_numbers_that_are_names_count_as_names():
    found = partition(np.zeros((4, 4)), teams=2, names=[1, 2, 3, 4], together=[(1, 3)])
    assert found.teams == [[1, 3], [2, 4]]


def test_tight_rules_on_many_items_are_kept():
    rng, hidden = np.random.default_rng(0), np.arange(120) % 10
    pairs = rng.integers(0, 120, (200, 2))
    rules = {
        "teams": 10,
        "apart": pairs[hidden[pairs[:, 0]] != hidden[pairs[:, 1]]],
        "together": [(k, k + 10) for k in range(20)],
    }
    kinds = [(np.arange(120) // 10 % number).tolist() for number in (2, 3)]
    quotas = [Quota(own, at_most=12 // len(set(own))) for own in kinds]
    found = partition(random_weights(120), **rules, quotas=quotas, iterations=20_000)
    plain = [(own, {}, dict.fromkeys(own, 12 // len(set(own)))) for own in kinds]
    assert keeps(found.labels[None], **rules, quotas=plain).all()


@pytest.mark.parametrize("stated", [{"teams": 4}, {"max_size": 9, "apart": [(0, 1)]}])
def test_the_running_value_and_violation_stay_exact(stated):
    problem = coterie.problem.teams.TeamProblem.checked(
        random_weights(30, -90), None, None, together=[(2, 3, 4)], **stated
    )
    units = problem.rules.units
    model = engine.with_objective(engine.rules_model(problem.rules), problem.objective, units)
    state = Cooling(model, np.arange(28) % 4, 0, 100.0).state
    state.now["penalty"], state.now["late"], seen = 150, 1, set()
    for _ in range(300):
        kernels.advance(model, state, 5)
        assert state.now["value"] == problem.objective.value(state.labels[units])
        seen.add(broken := any(problem.rules.violations(state.labels[units])))
        assert (state.now["violation"] > 0) == broken
    assert seen == {False, True}


def test_counts_and_means_are_balanced():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "role": rng.choice(["a", "b", "c", None], 203),
            "floor": pd.Categorical(rng.integers(1, 5, 203)),
            "remote": rng.random(203) < 0.3,
            "pay": np.where(rng.random(203) < 0.1, np.nan, rng.normal(5e4, 1e4, 203)),
        },
        index=[f"p{k}" for k in range(203)],
    )
    found = partition(balance=table, teams=7)
    assert found.teams[0][0] == "p0"
    for labels in table.role.fillna(""), table.floor, table.remote, table.pay.isna():
        assert np.ptp(pd.crosstab(found.labels, labels).to_numpy(), axis=0).max() <= 1
    assert np.ptp(table.pay.groupby(found.labels).mean()) < 200


@pytest.mark.parametrize(
    "convert",
    [
        pd.Series,
        np.asarray,
        lambda days: list(days.to_numpy("M8[ns]")),
        lambda days: days.to_numpy("M8[ns]"),
        lambda days: days.date,
        lambda days: days.tz_localize("UTC"),
        lambda days: days.strftime("%Y-%m-%d"),
        lambda days: days - days[0],
    ],
)
def test_dates_and_durations_are_balanced_by_their_means(convert):
    days = pd.to_datetime(["2012-01-01", "2012-01-02", "2015-01-01", "2015-01-02", None, None])
    labels = partition(balance={"born": convert(days)}, teams=2).labels
    assert labels[:4].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("labels", ["ffFF", "1122"])
def test_a_category_is_counted_as_it_stands(labels):
    column = pd.Categorical(list(labels))
    for table in column, {"x": column}, pd.DataFrame({"x": column}):
        assert partition(balance=table, teams=2, together=[(0, 1)]).value == -4


@pytest.mark.parametrize("least", [None, 2])
def test_a_greatest_size_gives_the_fewest_teams_in_equal_sizes(least):
    found = partition(balance=np.arange(13) ** 3, min_size=least, max_size=4)
    assert sorted(map(len, found.teams)) == [3, 3, 3, 4]


def test_fair_shares_follow_the_sizes():
    sizes = [4, 8, 12]
    found = partition(balance={"sex": list("FFFM") * 6}, teams=3, min_size=sizes, max_size=sizes)
    assert np.bincount(found.labels[3::4]).tolist() == [1, 2, 3]
    assert (found.value, found.status) == (0, "optimal")


def test_balancing_needs_no_square_matrix():
    rows = np.random.default_rng(0).normal(size=(10_000, 2))
    engine.load_kernels()
    tracemalloc.start()
    found = partition(balance=rows, teams=100, iterations=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7
    assert np.ptp(np.bincount(found.labels, rows[:, 0]) / 100) < 0.05


@pytest.mark.parametrize("limit", [{}, {"iterations": 700_001}])
def test_a_seed_gives_one_split_on_any_number_of_threads(limit):
    one, three = (
        partition(random_weights(40), teams=8, seed=3, threads=k, **limit) for k in (1, 3)
    )
    assert (one.labels.tolist(), one.moves) == (three.labels.tolist(), three.moves)
    assert one.moves == limit.get("iterations", one.moves)


def test_no_problem_needs_other_kernels_than_the_loader_compiles():
    frozen = np.asfortranarray(random_weights(30).astype(np.float32))
    frozen.flags.writeable = False
    rules = {"together": [(0, 1)], "apart": [(1, 2)], "quotas": [Quota([0, 1] * 15, at_least=1)]}
    for weights in frozen, sparse.diags_array([np.ones(29)] * 2, offsets=[1, -1]):
        partition(weights, **rules, iterations=100)
    partition(balance=frozen, teams=2, min_size=[3, 4], iterations=100)
    assert len(kernels.advance.signatures) == len(kernels.place.signatures) == 1


def test_seeds_differ():
    splits = [partition(random_weights(90), teams=9, seed=k, iterations=2000) for k in (0, 1)]
    assert splits[0].teams != splits[1].teams


@pytest.mark.parametrize("seconds", [1e-6, 0.1])
def test_a_time_limit_gives_a_split(seconds):
    found = partition(random_weights(90), teams=9, apart=[(0, 1, 2)], time_limit=seconds)
    assert found.stop_reason == "time"
    assert len(set(found.labels[:3])) == 3


def test_a_large_split_under_easy_rules_is_finished_past_the_time_limit():
    quota, apart = Quota(np.arange(50_000) % 2, at_most=1250), np.arange(20_000).reshape(-1, 2)
    found = partition(
        balance=np.arange(50_000), teams=20, apart=apart, quotas=[quota], time_limit=1e-6
    )
    assert np.ptp(found.labels[apart], axis=1).all()


def test_ctrl_c_returns_the_best_so_far(monkeypatch):
    advance, calls, values = Coolings.advance, itertools.count(), []

    def interrupted(stream, moves, target):
        if next(calls) == 3:
            values.append(stream.best_value)
            raise KeyboardInterrupt
        return advance(stream, moves, target)

    monkeypatch.setattr(Coolings, "advance", interrupted)
    found = partition(random_weights(90), teams=9, time_limit=600, threads=1)
    assert (found.stop_reason, [found.value]) == ("interrupted", values)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (
            {"together": [("ana", "bo"), ("ed", "flo"), ("bo", "cy")], "apart": [("cy", "ana")]},
            '"ana" and "bo" must be together; and "bo" and "cy" must be together; '
            'but "ana" and "cy" must be apart',
        ),
        ({"together": [NAMES[:4]]}, '"di" must be together, but a team holds at most 3'),
        (
            {"apart": [("ed", "flo"), *itertools.combinations(NAMES[:3], 2)]},
            ': "ana" and "bo" must be apart; "ana" and "cy" must be apart; and "bo" and "cy" must',
        ),
        (
            {"quotas": [Quota(list("FMMMMM"), at_least=1, name="sex")]},
            'the number with sex "F" must be at least 1 in every team, of 1 in all',
        ),
        ({"max_size": [2, 3]}, "team 1 holds at most 2; and team 2 holds at most 3"),
    ],
)
def test_clashes_are_told_in_the_callers_names(rules, reason):
    with pytest.raises(InfeasibleError, match="No split of 6 items into 2 teams") as caught:
        partition(random_weights(6), teams=2, names=NAMES, **rules)
    assert reason in str(caught.value)


def test_a_small_clash_is_found_among_many_items():
    apart = [*itertools.combinations(range(4), 2), (10, 11)]
    with pytest.raises(InfeasibleError) as caught:
        partition(balance=np.arange(2000), teams=3, apart=apart)
    assert [rule.items for rule in caught.value.rules] == apart[:6]


def test_rules_that_are_not_settled_are_not_called_impossible():
    apart = list(itertools.combinations(range(13), 2))
    with pytest.raises(coterie.NoSolutionError, match="nor a proof"):
        partition(np.ones((30, 30)), teams=12, apart=apart, time_limit=1e-3)


def test_whole_weights_are_optimal_only_at_their_very_bound():
    weights = np.kron(np.eye(4), [[0, 1], [1, 0]])
    weights[:2, :2] = 1e14
    with pytest.warns(coterie.CoterieWarning):
        found = partition(weights, teams=4, together=[(0, 1)], apart=[(2, 3)])
    assert (found.value, found.status) == (1e14 + 1, "feasible")


def test_huge_weights_draw_a_warning():
    weights = random_weights(8) / 7
    weights[0, 1] = weights[1, 0] = -1e18
    with pytest.warns(coterie.CoterieWarning, match="use apart or together"):
        found = partition(weights, teams=2)
    assert found.warnings and found.labels[0] != found.labels[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": None}, "give weights or balance$"),
        ({"balance": np.ones(6)}, "not both"),
        ({"weights": np.ones((6, 2))}, "a table of attributes goes in balance"),
        ({"weights": np.triu(np.ones((6, 6)))}, r"symmetric.*give A \+ A.T$"),
        ({"weights": None, "balance": {"x": ["1,0", "5,0", "n/a"] * 2}}, "numbers held as text"),
        ({"weights": None, "balance": {"x": list("fFfFMM")}}, "two, make the column a pandas.Cat"),
        ({"weights": None, "balance": {"x": NAMES}}, "all different"),
        ({"weights": None, "balance": np.ones(6), "teams": None, "max_size": 0}, "at least 1"),
        ({"weights": np.zeros((0, 0)), "names": None}, "at least one item"),
        ({"teams": 0}, "teams: expected a whole number of at least 1"),
        ({"teams": 10**12}, "past the limit"),
        ({"weights": sparse.coo_array((10**12,) * 2), "names": None, "teams": 10**12}, "items is"),
        ({"min_size": [1, 2, 3]}, "min_size: expected one number, or 2"),
        ({"teams": None, "max_size": [3, 3]}, "a size for each team needs teams"),
        ({"apart": ("ana", "bo")}, "apart: expected a list of sets"),
        ({"apart": [("ana", "ana")]}, "two or more different items"),
        ({"together": [("ana", "bob")]}, 'did you mean "bo"'),
        ({"weights": None, "balance": {"x": [1, 2, 3, 4, 5, "n/a"]}}, "'n/a' among numbers"),
        ({"weights": None, "balance": {"x": [1, 2, 3, 4, 5, np.inf]}}, "finite"),
        ({"weights": None, "balance": {"x": [1, 2]}}, "expected 6 values"),
        ({"weights": None, "balance": np.ones(6), "teams": None}, "needs the number of teams"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        partition(**{"weights": np.ones((6, 6)), "teams": 2, "names": NAMES} | arguments)

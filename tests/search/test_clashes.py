"""The rules that `InfeasibleError` lists do clash, and none of them can be spared."""

import pickle

import networkx as nx
import numpy as np
import pytest

from coterie import InfeasibleError, Problem, Rule, solve
from coterie.search.analysis.clashes import shrinking
from oracle import optimum, random_case


def refusal(problem, **settings):
    with pytest.raises(InfeasibleError) as caught:
        solve(problem, **settings)
    return caught.value


def can_hold(rules, count):
    keywords = {}
    for rule in rules:
        if rule.size is not None:
            keywords[rule.kind] = rule.size
        elif rule.kind in ("include", "exclude"):
            keywords.setdefault(rule.kind, []).extend(rule.items)
        else:
            kind = "conflicts" if rule.kind == "conflict" else rule.kind
            keywords.setdefault(kind, []).append(list(rule.items))
    return optimum(np.zeros((count, count)), keywords) is not None


def test_the_clash_is_minimal_and_made_of_the_problems_own_rules():
    kinds = set()
    for seed in range(700):
        weights, rules = random_case(seed)
        if optimum(weights, rules) is not None:
            continue
        error, count = refusal(Problem(weights, **rules)), len(weights)
        assert error.minimal and not can_hold(error.rules, count), seed
        for k, rule in enumerate(error.rules):
            assert can_hold(error.rules[:k] + error.rules[k + 1 :], count), seed
            if rule.kind in ("include", "exclude"):
                assert rule.items[0] in rules[rule.kind]
            if rule.kind == "exactly_one":
                assert list(rule.items) in map(sorted, rules[rule.kind])
            kinds.add(rule.kind)
    assert len(kinds) == 7


def test_the_error_speaks_in_names_and_survives_a_journey():
    roles = ["goalkeepers", "goalkeepers", "backs", "backs"]
    names = ["ana", "bo", "cy", "di"]
    problem = Problem([1] * 4, names=names, groups=roles, include=[0, 1, 2], conflicts=[(1, 3)])
    error = pickle.loads(pickle.dumps(refusal(problem)))
    assert str(error) == (
        'No selection is possible: "ana" and "bo" must both be included, '
        'but group "goalkeepers" allows only one.'
    )
    assert error.minimal and error.rules == (
        Rule("include", (0,), ("ana",)),
        Rule("include", (1,), ("bo",)),
        Rule("at_most_one", (0, 1), ("ana", "bo"), 'group "goalkeepers"'),
    )


def test_a_clash_is_found_among_thousands_of_idle_rules():
    random, count = np.random.default_rng(0), 3000
    ring = {f"shift {k}": [k, (k + 1) % 5] for k in range(5)}
    idle = {"conflicts": random.integers(5, 1500, (9000, 2)) + np.array([0, 1500]), "min_size": 4}
    error = refusal(Problem(np.ones(count), exactly_one=ring, exclude=range(50, 90), **idle))
    assert error.minimal and [rule.label for rule in error.rules] == [f'set "{k}"' for k in ring]


def test_a_long_clash_is_listed_in_full_and_told_in_short():
    error = refusal(Problem(np.ones(90), groups=np.arange(90) // 3, size=31))
    assert error.minimal and len(error.rules) == 31
    assert "25 more sets" in str(error) and len(str(error)) < 400


@pytest.mark.parametrize(
    ("size", "ending"),
    [(4, "that leaves room for fewer than 4 of the 6 items."), (7, "there are only 6 items.")],
)
def test_a_size_that_is_out_of_reach(size, ending):
    assert str(refusal(Problem([1] * 6, groups=[0, 1, 2] * 2, size=size))).endswith(ending)


def test_a_clique_that_is_too_large():
    error = refusal(Problem.from_graph(nx.petersen_graph(), clique=True, size=3, exclude=[4]))
    assert error.rules == (Rule("clique"), Rule("min_size", size=3))


def test_many_embeddings_are_explained_too():
    vectors = np.random.default_rng(0).normal(size=(5000, 2))
    problem = Problem.from_features(vectors, groups=np.arange(5000) // 5, include=[6, 8], size=9)
    assert [rule.items[0] for rule in refusal(problem).rules] == [6, 8, 5]


def test_rules_that_could_not_be_tried_are_kept_and_not_called_minimal(monkeypatch):
    monkeypatch.setattr(shrinking, "_WORK", 1e5)
    error = refusal(Problem(np.ones(9), groups=np.arange(9) // 3, size=4, exclude=[0]))
    assert not error.minimal and not can_hold(error.rules, 9)

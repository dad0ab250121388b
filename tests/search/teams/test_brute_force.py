"""Small splits with every rule, against all splits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import coterie
from coterie.problem.teams import TeamProblem, TeamRules
from coterie.search.teams import clashes, model
from splits import all_splits, keeps, random_split, values

SEEDS = st.integers(0, 2**32)


def arguments(rules):
    quotas = [coterie.Quota(own, at_least=a, at_most=b) for own, a, b in rules["quotas"]]
    return rules | {"quotas": quotas}


def restated(blamed, count, teams):
    """The rules of an error, as the oracle takes them."""
    rules = {"min_size": 0, "max_size": count, "apart": [], "together": [], "quotas": []}
    for kind in "min_size", "max_size":
        if sizes := [rule.size for rule in blamed if rule.kind == kind]:
            rules[kind] = sizes if len(sizes) > 1 else sizes[0]
    for rule in blamed:
        if rule.kind == "quota":
            most = {} if rule.at_most is None else {True: rule.at_most}
            labels = [item in rule.items for item in range(count)]
            rules["quotas"].append((labels, {True: rule.at_least or 0}, most))
        elif rule.size is None:
            rules[rule.kind].append(rule.items)
    return rules | {"teams": teams}


def agree(seed, convert=np.asarray):
    weights, rules = random_split(seed)
    count, teams = len(weights), rules["teams"]
    splits = all_splits(count, teams)
    valid = splits[keeps(splits, **rules)]
    if len(valid):
        found = coterie.partition(convert(weights), **arguments(rules), threads=1)
        assert keeps(found.labels[None], **rules).all()
        assert found.value == pytest.approx(values(found.labels[None], weights)[0])
        assert found.value == pytest.approx(values(valid, weights).max())
        return
    with pytest.raises(coterie.InfeasibleError) as caught:
        coterie.partition(convert(weights), **arguments(rules))
    blamed = caught.value.rules
    assert not keeps(splits, **restated(blamed, count, teams)).any()
    assert caught.value.minimal
    for rule in (rule for rule in blamed if rule.size is None):
        rest = [other for other in blamed if other is not rule]
        assert keeps(splits, **restated(rest, count, teams)).any()


@settings(max_examples=60)
@given(SEEDS, st.sampled_from([np.asarray, sparse.csr_array]))
def test_the_best_split_or_a_minimal_clash(seed, convert):
    agree(seed, convert)


def test_sparse_weights_without_a_gain_table(monkeypatch):
    monkeypatch.setattr(model, "_LARGEST_SPARSE_TABLE", 0)
    monkeypatch.setattr(model, "_TABLE_OVER_WEIGHTS", 0)
    monkeypatch.setattr("coterie.problem.weights._DENSE_SHARE", 2)
    for seed in range(20):
        agree(seed, sparse.csr_array)


@settings(max_examples=60)
@given(SEEDS)
def test_the_checker_and_both_proofs(seed):
    weights, rules = random_split(seed)
    checked = TeamRules.checked(range(len(weights)), **arguments(rules))
    splits = all_splits(len(weights), rules["teams"])
    fine = keeps(splits, **rules)
    for row in [*np.flatnonzero(fine)[:10], *range(0, len(splits), len(splits) // 30 + 1)]:
        assert any(checked.violations(splits[row])) != fine[row]
    if clashes.by_counting(checked):
        assert not fine.any()
    elif fine.any():
        *_, labels = clashes.by_highs(checked, 1e10, 60)
        assert keeps(labels[checked.units][None], **rules).all()
    else:
        with pytest.raises(coterie.InfeasibleError):
            list(clashes.by_highs(checked, 1e10, 60))


@settings(max_examples=15)
@given(SEEDS)
def test_the_best_balance(seed):
    weights, rules = random_split(seed)
    rng, count = np.random.default_rng(seed), len(weights)
    rules["teams"] = rules["teams"] or 2
    table = {"x": rng.normal(size=count), "kind": rng.choice(["a", "b", None], count)}
    splits = all_splits(count, rules["teams"])
    if 0 < len(valid := splits[keeps(splits, **rules)]) < 500:
        objective = TeamProblem.checked(None, table, None, **arguments(rules)).objective
        found = coterie.partition(balance=table, **arguments(rules))
        assert found.value == pytest.approx(max(map(objective.value, valid)))

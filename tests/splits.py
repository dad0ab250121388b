"""Small random splits with every rule, and brute force that uses none of Coterie's code."""

import itertools
from collections import Counter

import numpy as np


def random_split(seed):
    """Weights, and the rules as plain data; a quota is (labels, at least, at most) per label."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 9))
    upper = np.triu(rng.integers(-9, 10, (count, count)) + rng.choice([0, 0, 8]), 1)
    upper = upper * (rng.random((count, count)) < rng.choice([0.12, 0.6, 1])) * rng.choice([1, 0.1])
    teams = [None, int(rng.integers(1, min(count, 4) + 1))][rng.random() < 0.65]
    rules = {"teams": teams}
    if rng.random() < 0.6:
        shape = teams if teams and rng.random() < 0.5 else None
        least = rng.integers(0, count // (teams or 2) + 1, shape)
        most = np.maximum(least, -(-count // (teams or 4)) + rng.integers(0, 3, shape))
        rules |= {"min_size": np.array(least).tolist(), "max_size": most.tolist()}
    for kind in "apart", "together":
        sizes = rng.choice([2, 2, 2, min(3, count)], rng.integers(0, 3))
        rules[kind] = [rng.choice(count, size, replace=False).tolist() for size in sizes]
    rules["quotas"] = []
    for _ in range(rng.integers(0, 3)):
        labels = rng.integers(0, 2, count).tolist()
        totals, number = Counter(labels), teams or int(rng.integers(1, 4))
        least = {key: n // number for key, n in totals.items() if rng.random() < 0.5}
        most = {key: -(-n // number) for key, n in totals.items() if rng.random() < 0.5}
        rules["quotas"].append((labels, least, most))
    return upper + upper.T, rules


def all_splits(count, teams):
    """With a free number of teams, each split once."""
    if teams:
        return np.array(list(itertools.product(range(teams), repeat=count)))
    splits = [[0]]
    for _ in range(count - 1):
        splits = [[*own, team] for own in splits for team in range(max(own) + 2)]
    return np.array(splits)


def keeps(splits, teams=None, min_size=None, max_size=None, apart=(), together=(), quotas=()):
    """For each row of labels, whether it keeps the rules."""
    count = splits.shape[1]
    if teams and min_size is None:
        min_size, max_size = count // teams, -(-count // teams)
    member = splits[:, :, None] == np.arange(teams or count)
    sizes = member.sum(axis=1)
    fine = (sizes >= (min_size or 0)) & (sizes <= (count if max_size is None else max_size))
    for labels, least, most in quotas:
        for label in set(labels):
            own = member[:, np.equal(labels, label)].sum(axis=1)
            fine &= (own >= least.get(label, 0)) & (own <= most.get(label, count))
    fine = (fine | (sizes == 0) & (teams is None)).all(axis=1)
    for same, sets in (False, apart), (True, together):
        for a, b in (pair for items in sets for pair in itertools.combinations(items, 2)):
            fine &= (splits[:, a] == splits[:, b]) == same
    return fine


def values(splits, weights):
    pairs = itertools.combinations(range(len(weights)), 2)
    return sum(weights[a, b] * (splits[:, a] == splits[:, b]) for a, b in pairs)

"""Random problems, and their optimum by brute force. Nothing here uses Coterie's own checker."""

import numpy as np

from coterie import Budget, Quota


def random_case(seed, count=None):
    """A symmetric matrix and keyword rules of every kind, which may contradict each other."""
    random = np.random.default_rng(seed)
    count = count or int(random.integers(1, 12))
    upper = np.triu(random.integers(-9, 10, (count, count)) + int(random.choice([-6, 0, 0, 6])))
    upper = upper * (random.random((count, count)) < random.choice([0.05, 0.5, 1.0]))
    weights = (upper + upper.T) * random.choice([1.0, 0.37])

    def some(most):
        return random.permutation(count)[: random.integers(1, most + 1)].tolist()

    apart = np.triu(random.random((count, count)) < 0.15, 1)
    candidates = {
        "include": some(2),
        "exclude": some(2),
        "groups": random.integers(0, count, count).tolist(),
        "at_most_one": [some(4), some(4)],
        "exactly_one": [some(5) for _ in range(random.integers(1, 4))],
        "conflicts": np.argwhere(np.triu(random.random((count, count)) < 0.1, 1)).tolist(),
        "conflict_matrix": apart | apart.T,
        "size": int(random.integers(0, count // 2 + 2)),
        "min_size": int(random.integers(0, count // 2 + 1)),
        "max_size": int(random.integers(count // 4, count + 1)),
    }
    return weights, {key: value for key, value in candidates.items() if random.random() < 0.35}


def random_limited_case(seed, count=None):
    """The same, with budgets in tenths, quotas and requirements, and fewer other rules."""
    weights, rules = random_case(seed, count)
    random, count = np.random.default_rng([seed, 1]), len(weights)
    rules = {key: value for key, value in rules.items() if random.random() < 0.6}
    if random.random() < 0.4:
        weights = np.diag(weights.diagonal() + random.integers(0, 9, count))

    def budget():
        costs = random.integers(random.choice([-20, 1, 1]), 30, count)
        met = int(costs @ (random.random(count) < 0.4))
        low, high = met - int(random.choice([0, 3, 20])), met + int(random.choice([0, 0, 9]))
        limits = [{"at_most": high / 10}] * 2 + [{"at_least": low / 10}]
        return Budget(costs / 10, **random.choice([*limits, limits[0] | limits[2]]))

    def quota():
        labels = random.integers(0, 3, count).tolist()
        most = {"at_most": int(random.integers(1, 2 + count // 4))}
        least = {"at_least": {labels[0]: int(random.integers(1, 3))}}
        return Quota(labels, **random.choice([most, least, most | least, {"at_least": 1}]))

    pairs = random.integers(0, count, (random.integers(0, 4), 2))
    return weights, rules | {
        "budgets": [budget() for _ in range(random.choice([0, 1, 1, 2]))],
        "quotas": [quota() for _ in range(random.choice([0, 1, 2]))],
        "requires": pairs[pairs[:, 0] != pairs[:, 1]].tolist(),
    }


def rows_of(rules):
    """(costs, least, most) in whole numbers, for each budget and each label of a quota."""
    for budget in rules.get("budgets", []):
        limits = (None if k is None else round(10 * k) for k in (budget.at_least, budget.at_most))
        yield np.rint(10 * budget.costs).astype(int), *limits
    for quota in rules.get("quotas", []):
        for label in set(quota.labels):
            limits = (
                k.get(label) if isinstance(k, dict) else k for k in (quota.at_least, quota.at_most)
            )
            yield np.equal(quota.labels, label).astype(int), *limits


def keeps_rules(x, rules):
    """Which rows of the 0/1 matrix `x` are valid."""
    x = np.atleast_2d(x)
    size, labels = x.sum(axis=1), np.array(rules.get("groups", []))
    loose = [*rules.get("at_most_one", []), *rules.get("conflicts", [])]
    loose += np.argwhere(rules.get("conflict_matrix", np.zeros((0, 0)))).tolist()
    loose += [np.flatnonzero(labels == label) for label in set(labels.tolist())]
    valid = (size >= rules.get("min_size", 0)) & (size <= rules.get("max_size", np.inf))
    valid &= size == rules.get("size", size)
    valid &= x[:, rules.get("include", [])].all(axis=1)
    valid &= ~x[:, rules.get("exclude", [])].any(axis=1)
    for members in loose:
        valid &= x[:, members].sum(axis=1) <= 1
    for members in rules.get("exactly_one", []):
        valid &= x[:, members].sum(axis=1) == 1
    for costs, least, most in rows_of(rules):
        valid &= (least is None or x @ costs >= least) & (most is None or x @ costs <= most)
    for item, needed in rules.get("requires", []):
        valid &= x[:, item] <= x[:, needed]
    return valid


def valid_selections(weights, rules):
    """Every valid selection as a 0/1 row, and its value."""
    x = np.arange(2 ** len(weights))[:, None] >> np.arange(len(weights)) & 1
    x = x[keeps_rules(x, rules)]
    return x, ((x @ weights) * x).sum(axis=1)


def optimum(weights, rules):
    """The best value, or None if no selection is valid."""
    values = valid_selections(weights, rules)[1]
    return values.max() if len(values) else None


def indicator(selected, count):
    return np.bincount(selected, minlength=count)


def random_weights(count, seed=0, low=-10):
    upper = np.triu(np.random.default_rng(seed).integers(low, 11, (count, count)))
    return upper + upper.T

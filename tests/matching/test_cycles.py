import itertools
import math

import numpy as np
import pytest

from coterie._runtime.limits import Limits
from coterie.matching.cycles import MultiCosts, PairCosts, consistent_labels, search_labels
from coterie.matching.cycles.rematch import rematch


def instance(seed, sizes, edges):
    """Some blocks are missing or turned round, and some assignments are not listed."""
    random, costs = np.random.default_rng(seed), {}
    for ends in itertools.combinations(range(len(sizes)), 2):
        if random.random() < 0.85:
            g, h = random.permutation(ends).tolist()
            pairs = np.argwhere(random.random((sizes[g], sizes[h])) < 0.8)
            links = random.integers(len(pairs) or 1, size=(edges if len(pairs) else 0, 2))
            unary, binary = random.normal(-0.3, 1, len(pairs)), random.normal(size=len(links))
            costs[g, h] = PairCosts(pairs, unary, links, binary)
    return costs


def cost_of(labels, costs, unlisted):
    total = 0.0
    for (g, h), block in costs.items():
        made = [labels[g][i] == labels[h][j] >= 0 for i, j in block.pairs]
        total += sum(block.costs[made])
        total += sum(block.edge_costs[[made[a] and made[b] for a, b in block.edges]])
        if missing := len(set(labels[g]) & set(labels[h]) - {-1}) - sum(made):
            total += missing * unlisted
    return total


def every_labeling(sizes, earlier=()):
    if not sizes:
        yield earlier
        return
    used = 1 + max(itertools.chain([-1], *earlier))
    for choice in itertools.product(range(-1, used), repeat=sizes[0]):
        own = [used + k if label < 0 else label for k, label in enumerate(choice)]
        if len(set(own)) == len(own):
            yield from every_labeling(sizes[1:], (*earlier, own))


@pytest.mark.parametrize("unlisted", [math.inf, 0.3])
@pytest.mark.parametrize("edges", [0, 6])
@pytest.mark.parametrize("seed", range(4))
def test_the_optimum_of_tiny_problems(seed, edges, unlisted):
    sizes = [2, 2, 1, 2]
    costs = instance(seed, sizes, edges)
    least = min(cost_of(labels, costs, unlisted) for labels in every_labeling(sizes))
    whole = MultiCosts(sizes, costs, unlisted)
    found = search_labels(whole, Limits(iterations=150))
    assert -found.value == pytest.approx(least)
    assert -found.value == pytest.approx(cost_of(whole.per_set(found.selected), costs, unlisted))
    assert whole.lower_bound() <= least + 1e-9


@pytest.mark.parametrize("unlisted", [math.inf, 0.0, 0.3])
@pytest.mark.parametrize("edges", [0, 5, 200])
def test_every_cut_saves_what_it_says(edges, unlisted):
    sizes, random = [5, 4, 6, 0, 5, 3], np.random.default_rng(edges)
    costs = MultiCosts(sizes, instance(1, sizes, edges), unlisted)
    labels = np.arange(sum(sizes))
    for seed in range(25):
        before = costs.total(labels)
        labels, saving = rematch(costs, labels, random.choice([-1, 1], len(sizes)), seed)
        assert before - costs.total(labels) == pytest.approx(saving, abs=1e-9)
        assert saving > -1e-9
        assert len(set(zip(labels, costs.set_of, strict=True))) == len(labels)
    assert costs.total(labels) < 0


def test_a_wrong_pairwise_answer_is_outvoted():
    same = np.column_stack([np.arange(3)] * 2)
    costs = {ends: PairCosts(same, -np.ones(3)) for ends in itertools.combinations(range(5), 2)}
    costs[0, 1] = PairCosts(np.array([[0, 1], [1, 0]]), -np.ones(2))
    found = consistent_labels([3, 3, 3, 3, 4], costs, unlisted=0.0)
    assert [own.tolist() for own in found] == [[0, 1, 2]] * 4 + [[0, 1, 2, -1]]


@pytest.mark.parametrize("sizes", [[], [2], [0, 0], [1, 2]])
def test_nothing_to_match(sizes):
    found = consistent_labels(sizes, {})
    assert [own.tolist() for own in found] == [[-1] * n for n in sizes]

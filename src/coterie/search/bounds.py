"""Bounds that take a pass or two over the problem, and say more than `Objective.bound`."""

import math

import numpy as np

from coterie._base.arrays import Floats, Rows
from coterie._jit import loader
from coterie._runtime.runner import Step, Steps
from coterie.problem.features import FeaturePairs
from coterie.problem.rules import Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs
from coterie.search.context import Search
from coterie.search.engine import DelayedProver
from coterie.search.reduction.kernels import cover_by_cliques

_ENTRY_WORK, _LEAST_WORK, _DELAY = 20, 2e5, 20
_CLIQUES_COST = 10
_ROUNDING = 1e-12
_MOST_RANKED = 10**7


class Relaxations(DelayedProver):
    """Each ignores some rules, which only makes it higher. A brief search does without them."""

    def __init__(self, search: Search) -> None:
        self._price = _LEAST_WORK + _ENTRY_WORK * search.entries
        delay = min(_DELAY * self._price, 0.05e9 * search.run.seconds_left())
        super().__init__(search, 0.0 if search.settings.method == "exact" else delay)

    def closing(self) -> Steps:
        affordable = 0.2e9 * self.search.run.seconds_left() / self._price
        if self._due < math.inf and not self._too_brief and affordable >= 1:
            self._due = math.inf
            objective, rules, base = self.search.free_problem
            bound = _bound(objective, rules, by_cliques=affordable >= _CLIQUES_COST)
            bound = base + bound + _ROUNDING * (abs(bound) + objective.swing)
            yield Step(bound=math.floor(bound) if self.search.pairs.whole else bound)


def _bound(objective: PairObjective, rules: Rules, *, by_cliques: bool) -> float:
    """Bound each item's worth, with and without the negative pairs, and relax the rules."""
    pairs, most = objective.pairs, rules.largest_size
    assert not isinstance(pairs, FeaturePairs)
    if rules.compatible is not None:
        most = min(most, 1 + int(rules.compatible.lengths().max(initial=0)))
    positive, absolute, _ = pairs.row_sums()
    negative = absolute - positive
    if most < rules.count:
        positive = np.minimum(positive, _best_partners(pairs, most - 1))
    worth = objective.scores + positive
    bound = _relaxed(worth, rules, most, by_cliques)
    if negative.any() and most > rules.count // 8:
        # For w < 0, ``w x y <= w (x + y - 1) / 2``. For a cut, this gives its positive edges.
        constant = float(negative.sum()) / 2
        bound = min(
            bound, _relaxed(worth - negative, rules, most, by_cliques) + constant * (1 + _ROUNDING)
        )
    return bound


def _best_partners(pairs: DensePairs | SparsePairs, count: int) -> Floats | float:
    """A limit on each item's positive halves with so many partners."""
    if count <= 0:
        return 0.0
    if isinstance(pairs, DensePairs):
        if 2 * count > len(pairs.values) or pairs.values.size > _MOST_RANKED:
            return np.asarray(count * pairs.values.max(axis=1, initial=0.0))
        best = np.partition(pairs.values, -count, axis=1)[:, -count:]
        return np.asarray(np.maximum(best, 0).sum(axis=1))
    largest = np.zeros(len(pairs.rows.starts) - 1)
    np.maximum.at(largest, pairs.rows.owners(), pairs.values)
    return count * largest


def _relaxed(worth: Floats, rules: Rules, most: int, by_cliques: bool) -> float:
    """The lowest of: the best items that fit the size, a fractional knapsack, a clique cover."""
    gains = np.sort(worth)[::-1]
    bound = float(gains[: min(max(int(np.count_nonzero(gains > 0)), rules.min_size), most)].sum())
    rows = rules.whole_budgets[0]
    for row in np.flatnonzero((rows.upper < np.inf) & (rows.upper >= 0)):
        (_, items), costs, _, (room,) = rows.take(np.array([row]))
        paying = (costs > 0) & (worth[items] > 0)
        ratios = worth[items[paying]] / costs[paying]
        order = np.argsort(-ratios)
        for price in ratios[order][costs[paying][order].cumsum() > room][:1]:
            left = worth - price * np.bincount(items, costs, len(worth))
            bound = min(bound, (1 + _ROUNDING) * float(np.maximum(left, 0).sum() + price * room))
    if len(rules.conflicts.columns) and by_cliques:
        load_kernel()
        bound = min(bound, _covered(rules.conflicts, worth))
    elif len(rules.conflicts.columns):
        # Each item spreads its worth over its conflicts, and each of those yields one end at most.
        degrees = rules.conflicts.lengths()
        spread = np.maximum(worth, 0) / np.maximum(degrees, 1)
        ends = np.maximum(spread.repeat(degrees), spread.take(rules.conflicts.columns))
        bound = min(bound, float(ends.sum() / 2 + spread[degrees == 0].sum()))
    return bound


def _covered(conflicts: Rows, worth: Floats) -> float:
    order, scratch = conflicts.lengths().argsort(kind="stable"), np.zeros((2, len(worth)), np.int32)
    return cover_by_cliques(conflicts, order, worth.copy(), scratch[0], scratch[1])


@loader
def load_kernel() -> None:
    _covered(Rows.empty(1), np.ones(1))

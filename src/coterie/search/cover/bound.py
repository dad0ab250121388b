"""An upper bound on the value of a cover."""

import math

import numpy as np

from coterie._base.arrays import largest
from coterie._runtime.runner import Step, Steps
from coterie.problem.diversity import Cover
from coterie.search.context import Search
from coterie.search.cover.engine import LARGEST_TABLE, Covering, cost_table, table_size
from coterie.search.engine import Prover

_SUBGRADIENT_STEPS, _BOUND_SHARE = 400, 0.06


class CoverBound(Prover):
    """The Lagrangian bound in which each row may be served any number of times, at a price."""

    objective, keeps = Cover, Covering.keeps

    @classmethod
    def suits(cls, search: Search) -> bool:
        return table_size(search) <= LARGEST_TABLE

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._bounds, self._credit = self._subgradient_steps(), 0.0

    def turn(self, step: Step) -> Steps:
        self._credit += _BOUND_SHARE * step.work
        while self._credit > 0 and (bound := next(self._bounds, None)):
            self._credit -= 4e4 + 2 * table_size(self.search)
            yield bound

    def _subgradient_steps(self) -> Steps:
        search, rules, cover = self.search, self.search.problem.rules, self.search.problem.objective
        assert isinstance(cover, Cover)
        (costs, caps), scores = cost_table(search, cover), cover.scores[search.free]
        base, least, most = cover.scores[rules.include].sum(), rules.min_size, rules.largest_size
        assert search.incumbent.items is not None
        chosen = np.union1d(search.incumbent.items, rules.include)
        prices = cover.demand * cover.distances.nearest(np.arange(len(caps)), chosen)[0]
        pace, lowest, idle = 1.0, math.inf, 0
        for _ in range(_SUBGRADIENT_STEPS):
            savings = np.maximum(prices - costs, 0)
            worth = scores + savings.sum(axis=1)
            size = min(
                max(int((worth > 0).sum()), least - len(rules.include)), most - len(rules.include)
            )
            opened = largest(worth, size)
            terms = np.concatenate([worth[opened], -prices, [base]])
            bound = float(terms.sum() + 1e-12 * np.abs(terms).sum())
            yield Step(bound=math.floor(bound) if cover.whole else bound)
            idle, lowest = 0 if bound < lowest else idle + 1, min(bound, lowest)
            pace *= 0.5 if idle % 8 == 7 else 1
            slack = 1.0 - (savings[opened] > 0).sum(axis=0)
            slack[(prices >= caps) & (slack > 0)] = 0
            if not slack.any():
                return
            step = pace * (bound - search.incumbent.value) / np.square(slack).sum()
            prices = np.clip(prices + step * slack, 0, caps)

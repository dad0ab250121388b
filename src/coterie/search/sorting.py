"""Scores under sizes and sets that do not overlap are solved by sorting."""

import numpy as np

from coterie._base.arrays import champions, largest
from coterie._runtime.runner import Step, Steps
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Prover


class Sorting(Prover):
    keeps = BASIC_RULES - {"conflicts", "compatible"}

    @classmethod
    def suits(cls, search: Search) -> bool:
        rules = search.problem.rules
        if not search.pairs.linear:
            return False
        sets = np.bincount(rules.sets.members.columns, minlength=rules.count)
        return bool(sets[search.free].max(initial=0) <= 1)

    def opening(self) -> Steps:
        """Each set's best item stands for it. Those that must be chosen go first, then the best."""
        rules, scores, items = self.search.problem.rules, self.search.pairs.scores, self.search.free
        worth = scores[items]
        if "sets" in rules.kinds:
            sets = rules.sets.members.main_sets(rules.count)[items]
            best = champions(worth, sets)
            needed = np.isin(sets[best], np.flatnonzero(rules.sets.exact))
            items, worth = items[best], np.where(needed, np.inf, worth[best])
        size = max(int(np.count_nonzero(worth > 0)), rules.min_size - len(rules.include))
        size = min(size, rules.largest_size - len(rules.include))
        selected = np.append(items[largest(worth, size)], rules.include)
        value = self.search.pairs.value(np.sort(selected))
        yield Step(0, selected, value, bound=value)

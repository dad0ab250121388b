"""A problem's rules, indexed so that asking about a few items costs little."""

from collections.abc import Sequence

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie.problem import Problem
from coterie.problem.rules import LINEAR
from coterie.problem.weights import PairObjective
from coterie.search.features import scan


class IndexedProblem:
    """Selections here are sorted indices, with the included items among them."""

    def __init__(self, problem: Problem) -> None:
        objective = problem.objective
        assert isinstance(objective, PairObjective) and objective.features
        self.pairs, self.scores, self.rules = objective.features, objective.scores, problem.rules
        count, sets = self.rules.count, self.rules.sets
        members, owners = sets.members.columns, sets.members.owners()
        self.sets_of = self.rules.sets_of
        self.main_sets = sets.members.main_sets(count)
        """One set of each item, an exactly-one set if it has any; else a number of its own."""
        exact = sets.exact[owners]
        self.main_sets[members[exact]] = owners[exact]

        self._shares = self.rules.linear.shares(count) if self.rules.kinds & LINEAR else None

    def per_cost(self, gains: Floats) -> Floats:
        """Gains over the share of all budgets and quotas that each item uses."""
        if self._shares is None:
            return gains
        return np.where(gains > 0, gains / self._shares, gains * self._shares)

    def value(self, selected: Indices) -> float:
        return float(self.scores[selected].sum()) + self.pairs.total(selected)

    def movable(self, selected: Indices) -> Indices:
        return np.setdiff1d(selected, self.rules.include, assume_unique=True)

    def gains(self, selected: Indices, items: Indices | None = None) -> Floats:
        """What all items would add to `selected`, or what some of its own `items` contribute."""
        if items is None:
            return self.scores + self.pairs.earnings(selected)
        earned = self.pairs.dots(self.pairs.summed(selected), items)
        return self.scores[items] + earned - self.pairs.scale * self.pairs.squares[items]

    def sets(self, items: Indices) -> Indices:
        """The sets that hold these items."""
        return self.sets_of.columns[self.sets_of.entries(items)[1]].astype(np.int64)

    def unmet(self, selected: Indices) -> Mask:
        """Which sets need an item and have none of these."""
        unmet = self.rules.sets.exact.copy()
        unmet[self.sets(selected)] = False
        return unmet

    def rivals(self, items: Indices) -> Indices:
        """These items and all that cannot be chosen with them, with repeats."""
        members, conflicts = self.rules.sets.members, self.rules.conflicts
        fellows = members.columns[members.entries(self.sets(items))[1]]
        return np.concatenate([items, fellows, conflicts.columns[conflicts.entries(items)[1]]])

    def open_beside(self, selected: Indices) -> Mask:
        """Which items could be added, size apart."""
        available = np.ones(self.rules.count, bool)
        available[self.rules.exclude] = available[self.rivals(selected)] = False
        return available

    def best_additions(
        self, kept: Indices, extras: Sequence[Indices], count: int, late: scan.Late
    ) -> scan.Hits:
        """For `kept` with each of `extras`, the best of all items that could be added.

        Where an exactly-one set has no item, the additions come from the first such set.
        """
        bits = np.left_shift(1, np.arange(len(extras)))
        unmet, members = np.flatnonzero(self.unmet(kept)), self.rules.sets.members
        needs = [np.setdiff1d(unmet, self.sets(extra))[:1] for extra in extras]
        barred = np.full(self.rules.count, bits[[len(need) > 0 for need in needs]].sum())
        for bit, extra, need in zip(bits, extras, needs, strict=True):
            barred[members.columns[members.entries(need)[1]]] &= ~bit
            barred[self.rivals(extra)] |= bit
        barred[~self.open_beside(kept)] = -1
        sums = self.pairs.summed(kept) + np.array([self.pairs.summed(extra) for extra in extras])
        return scan.best_companions(self.pairs, self.scores, sums, barred, count, late)

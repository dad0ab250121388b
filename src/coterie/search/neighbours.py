"""The valid selections one step away from another: by an addition, a drop or an exchange."""

import numpy as np
from numpy.typing import NDArray

from coterie.problem import Problem
from coterie.problem.arrays import Floats, Indices, Rows, distinct
from coterie.problem.weights import AnyPairs, DensePairs, SparsePairs

_BAND_ENTRIES = 2**18


class Neighbours:
    """Around a valid selection, given as sorted indices."""

    def __init__(self, problem: Problem, selected: Indices) -> None:
        rules, weights = problem._rules, problem._weights
        self._rules, self._pairs, self._selected = rules, weights.pairs, selected
        self.gains = weights.scores + weights.pairs.earnings(selected)
        """What an unchosen item would add, and what a chosen one contributes."""

        chosen = np.zeros(rules.count, bool)
        chosen[selected] = True
        members = rules.sets.members
        held = np.flatnonzero(chosen[members.columns])
        sets = members.starts.searchsorted(held, "right") - 1
        self._sets_of = Rows.from_entries(rules.count, members.columns[held], sets)
        blockers, self._blocker = np.zeros(rules.count, np.int64), np.full(rules.count, -1)
        for item in selected.tolist():
            rivals = self._rivals(item)
            blockers[rivals] += 1
            self._blocker[rivals] = item
        blockers[selected] = blockers[rules.exclude] = 2
        self.unblocked = np.flatnonzero(blockers == 0)
        """The items that could be added, size apart."""
        lone = np.flatnonzero(blockers == 1)
        self._blocked_by = Rows.from_entries(rules.count, self._blocker[lone], lone)

    def unneeded(self) -> NDArray[np.bool_]:
        """Which chosen items could be dropped, size apart."""
        needed = np.zeros(self._rules.count, bool)
        needed[self._rules.include] = True
        needed[self._sets_of.owners()[self._rules.sets.exact[self._sets_of.columns]]] = True
        return ~needed[self._selected]

    def replacements(self) -> tuple[Indices, Floats]:
        """For each chosen item, the best to take its place or -1, and the change in value."""
        selected, sets = self._selected, self._rules.sets
        best, gain = np.full(len(selected), -1), np.full(len(selected), -np.inf)

        def consider(places: Indices, others: Indices) -> None:
            band = max(1, _BAND_ENTRIES // len(places))
            for first in range(0, len(others), band):
                some = others[first : first + band]
                gains = self.gains[some] - _earned(self._pairs, selected[places], some)
                tops = gains.max(axis=1)
                better = tops > gain[places]
                best[places[better]] = some[gains.argmax(axis=1)[better]]
                gain[places[better]] = tops[better]

        if len(places := np.flatnonzero(self.unneeded())):
            consider(places, self.unblocked)
        for place in np.flatnonzero(~np.isin(selected, self._rules.include)).tolist():
            own = self._sets_of.row(selected[place])
            others = self._blocked_by.row(selected[place]).astype(np.int64)
            for k in own[sets.exact[own]].tolist():
                others = np.intersect1d(others, sets.members.row(k), assume_unique=True)
            consider(np.array([place]), others)
        return best, gain - self.gains[selected]

    def _rivals(self, item: int) -> Indices:
        rules, members = self._rules, self._rules.sets.members
        lists = [members.row(k) for k in self._sets_of.row(item).tolist()]
        if rules.compatible is not None:
            lists.append(np.delete(np.arange(rules.count), rules.compatible.row(item)))
        return distinct(np.concatenate([*lists, rules.conflicts.row(item)], dtype=np.int64))


def _earned(pairs: AnyPairs, rows: Indices, columns: Indices) -> Floats:
    """What each of the sorted `rows` earns with each of `columns`, which are other items."""
    if isinstance(pairs, DensePairs):
        return 2 * pairs.values[rows[:, None], columns]
    if not isinstance(pairs, SparsePairs):
        first, second = (pairs.vectors[items].astype(np.float64) for items in (rows, columns))
        return (pairs.scale * first) @ second.T
    earned = np.zeros((len(rows), len(columns)))
    owners, positions = pairs.rows.entries(columns)
    others = pairs.rows.columns[positions]
    places = np.minimum(rows.searchsorted(others), len(rows) - 1)
    hit = rows[places] == others
    earned[places[hit], columns.searchsorted(owners[hit])] = 2 * pairs.values[positions[hit]]
    return earned

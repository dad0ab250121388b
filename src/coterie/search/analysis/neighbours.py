"""The valid selections one step away from another: by an addition, a drop or an exchange."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices, distinct
from coterie.problem import Problem
from coterie.problem.rules import LINEAR
from coterie.problem.weights import AnyPairs, DensePairs, PairObjective, SparsePairs
from coterie.search.analysis.room import NOBODY, Room

_BAND_ENTRIES = 2**18
_PAIRED_BAND = 2**12
_SPARSE_BAND = 64


class Neighbours:
    """Around a valid selection, given as sorted indices."""

    def __init__(self, problem: Problem, selected: Indices) -> None:
        rules, weights = problem.rules, problem.objective
        assert isinstance(weights, PairObjective)
        self._pairs, self._selected = weights.pairs, selected
        self.gains = weights.scores + weights.pairs.earnings(selected)
        """What an unchosen item would add, and what a chosen one contributes."""
        self._room, self._rules = Room(rules, selected), rules
        self._blocker, self._covers = self._room.blocker, self._room.covers
        self.unblocked = np.flatnonzero(self._blocker == NOBODY)
        """The items that could be added, sizes and budgets apart."""

    def unneeded(self) -> NDArray[np.bool_]:
        """Which chosen items could be dropped, sizes and budgets apart."""
        return np.equal(self._covers[self._selected], 0)

    def replacements(self) -> tuple[Indices, Floats]:
        """For each chosen item, the best to take its place or -1, and the change in value."""
        selected = self._selected
        best, gain = np.full(len(selected), -1), np.full(len(selected), -np.inf)
        contests = chain(self._best_unblocked(), self._best_blocked())
        for old, new, gains in self._best_within_rows() if self._rules.kinds & LINEAR else contests:
            places = selected.searchsorted(old)
            better = gains > gain[places]
            best[places[better]], gain[places[better]] = new[better], gains[better]
        return best, gain - self.gains[selected]

    def _best_within_rows(self) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Under budgets and quotas each chosen item has its own rivals, at a pass over the rows."""
        for old in self._selected[:, None]:
            new = np.flatnonzero(self._room.substitutes(old[0]))
            gains = self.gains[new] - _earned(self._pairs, old[:, None], new)[0]
            if (best := self._room.best(old[0], new, gains)) >= 0:
                yield old, new[[best]], gains[[best]]

    def _best_unblocked(self) -> Iterator[tuple[Indices, Indices, Floats]]:
        for old, others in self._contests():
            band = max(1, _BAND_ENTRIES // len(old))
            for first in range(0, len(others), band):
                some = others[first : first + band]
                gains = self.gains[some] - _earned(self._pairs, old[:, None], some)
                yield old, some[gains.argmax(axis=1)], gains.max(axis=1)

    def _contests(self) -> Iterator[tuple[Indices, Indices]]:
        """Chosen items that could be dropped, and the unblocked items that may replace them best.

        With sparse weights these are their partners, and enough of the best to hold a stranger.
        """
        droppable, pairs = self._selected[self.unneeded()], self._pairs
        if not isinstance(pairs, SparsePairs):
            yield from [(droppable, self.unblocked)] if len(droppable) else []
            return
        ranked = self.unblocked[(-self.gains[self.unblocked]).argsort(kind="stable")]
        lengths = pairs.rows.lengths()
        for first in range(0, len(droppable), _SPARSE_BAND):
            old = droppable[first : first + _SPARSE_BAND]
            partners = pairs.rows.columns[pairs.rows.entries(old)[1]]
            partners = partners[self._blocker[partners] == NOBODY]
            yield old, distinct(np.append(ranked[: lengths[old].max() + 1], partners))

    def _best_blocked(self) -> Iterator[tuple[Indices, Indices, Floats]]:
        """An item with one blocker shares all its exactly-one sets with it, so counts can tell."""
        lone = np.flatnonzero(self._blocker >= 0)
        lone = lone[self._covers[lone] == self._covers[self._blocker[lone]]]
        lone = lone[self._blocker[lone].argsort(kind="stable")]
        for first in range(0, len(lone), _PAIRED_BAND):
            new = lone[first : first + _PAIRED_BAND]
            old = self._blocker[new]
            gains = self.gains[new] - _earned(self._pairs, old, new)
            tops = np.lexsort((-gains, old))[np.diff(old, prepend=-1) > 0]
            yield old[tops], new[tops], gains[tops]


def _earned(pairs: AnyPairs, rows: Indices, columns: Indices) -> Floats:
    """What `rows` earn with `columns`: item by item, or all with all if `rows` is a column."""
    if isinstance(pairs, DensePairs):
        return 2 * pairs.values[rows, columns]
    if not isinstance(pairs, SparsePairs):
        first, second = (pairs.vectors[k.ravel()].astype(np.float64) for k in (rows, columns))
        dots: Floats = first @ second.T if rows.ndim == 2 else np.einsum("ij,ij->i", first, second)
        return pairs.scale * dots
    owners, positions = pairs.rows.entries(distinct(rows.ravel()))
    keys = np.append(owners << 32 | pairs.rows.columns[positions], 2**62)
    wanted = rows << 32 | columns
    places = keys.searchsorted(wanted)
    return np.where(keys[places] == wanted, 2 * np.append(pairs.values[positions], 0)[places], 0.0)

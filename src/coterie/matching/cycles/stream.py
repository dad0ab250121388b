"""Which cuts to try: build a labeling set by set, polish it, then break up part and rebuild."""

import itertools
import math
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Indices
from coterie._runtime.streams import Stream
from coterie.matching.cycles.costs import MultiCosts
from coterie.matching.cycles.rematch import rematch

_ROUNDING, _REMEMBERED = 1e-10, 8
_CLOSE = 0.02
"""Wide cuts are dear, and are tried on labels that cost at most this share more than the best."""


class CycleStream(Stream):
    """A move is one `rematch`. It ends after `patience` rounds in a row without a better answer."""

    step = 1

    def __init__(self, costs: MultiCosts, seed: int, patience: float) -> None:
        self._costs, self._random = costs, np.random.default_rng(seed)
        self._sets = len(costs.linked)
        self._labels, self._cost = np.arange(len(costs.set_of)), 0.0
        self._best = self._labels, self._cost
        self._polished: deque[float] = deque(maxlen=_REMEMBERED)
        self._moves, self.finished = self._rounds(patience), False

    def advance(self, moves: int, target: float) -> int:
        made = sum(1 for _ in itertools.islice(self._moves, moves))
        self.finished = made < moves
        return made

    @property
    def best_value(self) -> float:
        return -self._best[1]

    def best_items(self) -> Indices:
        return self._best[0]

    def _rounds(self, patience: float) -> Iterator[None]:
        idle = 0
        for number in itertools.count():
            before = self._best[1]
            order = self._order()
            # Even rounds start afresh, and odd ones keep the best labels on some of the sets.
            kept = int(self._random.integers(2, max(3, self._sets - 1))) if number % 2 else 1
            yield from self._rebuild(order, min(kept, self._sets - 1))
            yield from self._polish(order)
            self._polished.append(self._cost)
            idle = 0 if _lower(self._best[1], before) else idle + 1
            if idle >= patience:
                return

    def _order(self) -> Indices:
        """The sets at random, except that each is linked to an earlier one where it can be."""
        priority, order = self._random.random(self._sets), []
        reached = np.zeros(self._sets)
        for _ in range(self._sets):
            order.append(chosen := int((priority + reached).argmax()))
            priority[chosen] = -np.inf
            reached = np.maximum(reached, self._costs.linked[chosen])
        return np.array(order)

    def _rebuild(self, order: Indices, kept: int) -> Iterator[None]:
        """Keep the best labels of the first sets in `order`, and add the others one at a time."""
        sides = np.zeros(self._sets, np.int64)
        sides[order[:kept]] = -1
        labels, points = self._best[0], len(self._labels)
        self._labels = np.where(sides[self._costs.set_of], labels, points + np.arange(points))
        self._cost = self._costs.total(self._labels) if kept > 1 else 0.0
        for added in order[kept:]:
            sides[added] = 1
            self._move(sides)
            sides[added] = -1
            yield

    def _polish(self, order: Indices) -> Iterator[None]:
        """Match each set again to all others, until none of them gains; then try wider cuts."""
        alone = np.eye(self._sets, dtype=bool)[order]
        settled = 1
        while True:
            for group in itertools.cycle(alone):
                # A cost that ended an earlier round all but surely belongs to the same labels.
                if any(math.isclose(self._cost, c, rel_tol=_ROUNDING) for c in self._polished):
                    return
                if settled >= self._sets:
                    break
                settled = 1 if self._move(np.where(group, 1, -1)) else settled + 1
                yield
            if self._cost > self._best[1] + _CLOSE * abs(self._best[1]):
                return
            for group in self._holders():
                if self._move(np.where(group, 1, -1)):
                    settled = 0
                yield
            if settled:
                return

    def _holders(self) -> NDArray[np.bool_]:
        """The sets that have some label. A cut there can unite two labels of one landmark."""
        holders = self._costs.members(self._labels, np.arange(len(self._labels))) > 0
        counts = holders.sum(axis=1)
        cuts = holders[(counts > 1) & (counts < self._sets - 1)]
        cuts = np.unique(cuts ^ cuts[:, :1], axis=0)
        return self._random.permutation(cuts)[: 2 * self._sets]

    def _move(self, sides: Indices) -> bool:
        seed, before = int(self._random.integers(2**62)), self._cost
        self._labels, saving = rematch(self._costs, self._labels, sides, seed)
        self._cost -= saving
        if _lower(self._cost, self._best[1]):
            self._best = self._labels, self._cost
        return _lower(self._cost, before)


def _lower(cost: float, other: float) -> bool:
    return cost < other - _ROUNDING * abs(other)

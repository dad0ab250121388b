"""Searches that can be paused and resumed. Each wraps a kernel and the state it works on."""

from abc import ABC, abstractmethod

import numpy as np

from coterie._base.arrays import Indices
from coterie.search.model import DENSE, Model

_STEP_NANOSECONDS = 4_000_000


class Stream(ABC):
    """A search whose course depends on its seed alone, however it is cut into calls."""

    step: int
    """How many moves take a few milliseconds at most."""

    shared: object = None
    """For a stream that may be pickled and go on elsewhere: the large part that never changes."""

    @abstractmethod
    def advance(self, moves: int, target: float) -> int:
        """Make `moves` moves, or fewer on reaching `target` or the end, and say how many."""

    @property
    @abstractmethod
    def best_value(self) -> float:
        """The value of the best valid selection so far; minus infinity before the first."""

    @abstractmethod
    def best_items(self) -> Indices:
        """That selection, without the included items."""

    @property
    def finished(self) -> bool:
        return False


def moves_per_step(nanoseconds_per_move: float) -> int:
    return max(1, int(_STEP_NANOSECONDS / nanoseconds_per_move))


def flip_nanoseconds(model: Model) -> float:
    """A rough cost of adding an item. It follows from sizes alone, never from a clock."""
    conflicts = model.conflicts
    cost = len(model.gain) * (0.5 if model.pairs.kind == DENSE else 0.05)
    if not len(conflicts.table):
        set_sizes = conflicts.sets.lengths()[conflicts.sets_of.columns]
        row = np.bincount(conflicts.sets_of.owners(), set_sizes, 1).max()
        for rows in (conflicts.listed, conflicts.compatible):
            row += rows.lengths().max(initial=0)
        cost += 2 * row
    return float(cost)

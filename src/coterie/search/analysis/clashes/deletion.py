"""From rules that clash to a minimal few: drop whatever the clash does not need."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices

_GRACE_SECONDS = 0.02
"""Even past the deadline, small clashes are worth this long."""


class Deletion(ABC):
    """The `kept` rules clash at every moment, so it may stop at any."""

    def __init__(self, numbers: Indices, work: float, deadline: float) -> None:
        self.kept, self.minimal = numbers, False
        self._work_left, self._deadline = work, max(deadline, clock.now() + _GRACE_SECONDS)

    @abstractmethod
    def _clash(self, numbers: Indices) -> bool | None:
        """Whether these rules clash, or None if that could not be decided. It pays its work."""

    def shrink(self, kinds: Iterable[Indices]) -> None:
        """Try without each kind of rule, then without halves, quarters, and at last single ones."""
        for kind in kinds:
            if 1 < len(kind) < len(self.kept) and not self._spent():
                self._try_without(kind)
        run = len(self.kept)
        while len(self.kept):
            numbers, decided = self.kept, True
            run = (min(run, len(numbers)) + 1) // 2
            for first in range(0, len(numbers), run):
                if self._spent():
                    return
                decided &= self._try_without(numbers[first : first + run])
            if run == 1:
                self.minimal = decided
                return
        self.minimal = True

    def _try_without(self, numbers: Indices) -> bool:
        """Drop these rules if the rest still clash. False if that could not be decided."""
        rest = np.setdiff1d(self.kept, numbers, assume_unique=True)
        clash = self._clash(rest)
        if clash:
            self.kept = rest
        return clash is not None

    def _spent(self) -> bool:
        return self._work_left <= 0 or clock.now() >= self._deadline

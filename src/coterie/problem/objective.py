"""What a problem maximises. Only an objective's own engines know what its value is made of."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.problem.rules import Rules


class Objective(ABC):
    whole: bool
    """Whether every value is a whole number, and is summed exactly."""
    ill_conditioned: bool
    """Whether the largest terms swamp the typical ones in a running sum."""
    least_size: ClassVar[int] = 0
    too_few: ClassVar[str] = ""
    """How many items a selection needs to have a value, and what an error says of that."""

    @abstractmethod
    def value(self, selected: Indices) -> float:
        """The value of these distinct items, computed afresh."""

    @abstractmethod
    def value_work(self, size: int) -> float:
        """The rough nanoseconds of `value` for so many items, which a time limit keeps back."""

    @abstractmethod
    def bound(self, rules: Rules, free: Indices) -> float:
        """What no valid selection of the included items and some `free` ones exceeds.

        It must be quick. It may ignore any kind of rule, since that only makes it higher.
        """

    @abstractmethod
    def stored(self, place: str) -> dict[str, Any]:
        """Its keys in the problem file `place`: values for JSON, or bytes that are JSON already."""


def best_sum(gains: Floats, rules: Rules) -> float:
    """The highest sum of as many `gains` as fit the size beside the included items.

    `gains` are reordered.
    """
    size = max(int(np.count_nonzero(gains > 0)), rules.min_size - len(rules.include))
    size = min(size, rules.largest_size - len(rules.include), len(gains))
    if 0 < size < len(gains):
        gains.partition(-size)
    return float(gains[len(gains) - size :].sum())

"""What a problem maximises. Only an objective's own engines know what its value is made of."""

from abc import ABC, abstractmethod
from typing import Any

from coterie._base.arrays import Indices
from coterie.problem.rules import Rules


class Objective(ABC):
    whole: bool
    """Whether every value is a whole number, and is summed exactly."""
    ill_conditioned: bool
    """Whether the largest terms swamp the typical ones in a running sum."""

    @abstractmethod
    def value(self, selected: Indices) -> float:
        """The value of these distinct items, computed afresh."""

    @abstractmethod
    def bound(self, rules: Rules, free: Indices) -> float:
        """What no valid selection of the included items and some `free` ones exceeds.

        It must be quick. It may ignore any kind of rule, since that only makes it higher.
        """

    @abstractmethod
    def restricted(self, items: Indices, fixed: Indices) -> "Objective":
        """What selections of the sorted `items` add to the value of the `fixed` ones."""

    @abstractmethod
    def stored(self, place: str) -> dict[str, Any]:
        """Its keys in the problem file `place`: values for JSON, or bytes that are JSON already."""

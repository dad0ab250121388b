"""What every kind of rule must be able to do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from coterie._base.arrays import Indices, Mask
from coterie._base.errors import Rule, RuleKind
from coterie.problem.names import Lookup, Names

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules


class Restriction(NamedTuple):
    """A smaller problem: choose among `items`, given that the `fixed` ones are chosen."""

    items: Indices
    positions: Indices
    """Where each item of the large problem stands in `items`, or -1."""
    fixed: Mask


class Kind(ABC):
    """The code for one field of `Rules`. Methods that derive other rules return its new value.

    A field holds any number of single rules, which `subset` and `described` number from 0.
    """

    field: str
    """Its name in `Rules`, in the problem file, and in what an engine declares that it keeps."""
    arguments: tuple[str, ...] = ()
    """The arguments of `Problem` that state such rules."""

    @abstractmethod
    def count(self, rules: Rules) -> int:
        """How many single rules of this kind there are."""

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> Any:
        """With the rules that `given` states, under some of the `arguments`."""
        return getattr(rules, self.field)

    @abstractmethod
    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        """A sentence per broken rule. This is the checker, and no engine may share its code."""

    @abstractmethod
    def restricted(self, rules: Rules, part: Restriction) -> Any:
        """The same rules, for the smaller problem."""

    @abstractmethod
    def subset(self, rules: Rules, numbers: Indices) -> Any:
        """Only the single rules with these sorted numbers."""

    @abstractmethod
    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        """Those rules, as `InfeasibleError` lists them."""

    @abstractmethod
    def touching(self, rules: Rules, near: Mask) -> Mask:
        """Which single rules could play a part in a clash among the `near` items alone."""

    @abstractmethod
    def stored(self, rules: Rules) -> Any:
        """The field as JSON."""

    def loaded(self, rules: Rules, stored: Any, lookup: Lookup) -> Any:
        """The field from that JSON, checked."""
        return self.extended(rules, {self.field: stored}, lookup)


def about(kind: RuleKind, items: list[int], names: Names, label: str | None = None) -> Rule:
    return Rule(kind, tuple(items), tuple(names[item] for item in items), label)

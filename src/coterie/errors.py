"""The errors that Coterie raises on purpose."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

RuleKind = Literal[
    "include", "exclude", "at_most_one", "exactly_one", "conflict", "clique", "min_size", "max_size"
]


@dataclass(frozen=True)
class Rule:
    """One rule of a problem, as `InfeasibleError` lists it.

    Attributes
    ----------
    kind
        A group is ``"at_most_one"``, and ``size`` is two rules. ``"clique"`` stands for all the
        missing edges of a graph.
    items, names
        The one item that is included or excluded, the two that conflict, or a set's members.
    label
        What messages call a set, such as ``group "goalkeepers"``. Its wording may change.
    size
        The number in a size rule.
    """

    kind: RuleKind
    items: tuple[int, ...] = ()
    names: tuple[Hashable, ...] = ()
    label: str | None = None
    size: int | None = None


class CoterieError(Exception):
    """The base of every error that Coterie raises on purpose."""


class InputError(CoterieError, ValueError):
    """An argument or a file is not what was expected. The message names the place."""


class InfeasibleError(CoterieError):
    """The rules cannot all hold.

    Attributes
    ----------
    rules
        Some of the problem's rules, which cannot all hold even without the others.
    minimal
        Whether the rest of `rules` can hold if any one is dropped. It is False only where showing
        that would have taken too long.
    """

    def __init__(self, message: str, rules: tuple[Rule, ...] = (), minimal: bool = False) -> None:
        super().__init__(message)
        self.rules, self.minimal = rules, minimal


class ClusterError(CoterieError):
    """An executor cannot be reached, or cannot run Coterie's tasks."""


class NoSolutionError(CoterieError):
    """The search ended with neither an answer nor a proof that there is none."""

"""The errors and warnings that Coterie raises on purpose."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

RuleKind = Literal[
    "include",
    "exclude",
    "at_most_one",
    "exactly_one",
    "conflict",
    "clique",
    "min_size",
    "max_size",
    "budget",
    "quota",
    "requires",
    "apart",
    "together",
]


@dataclass(frozen=True)
class Rule:
    """One rule of a problem, as `InfeasibleError` lists it.

    Attributes
    ----------
    kind
        ``"include"``, ``"exclude"``, ``"at_most_one"`` (also a group), ``"exactly_one"``,
        ``"conflict"``, ``"min_size"``, ``"max_size"`` (``size`` is both), ``"budget"``,
        ``"quota"``, ``"requires"``, or ``"clique"`` for all the missing edges of a graph.
        A split into teams also has ``"apart"`` and ``"together"``.
    items, names
        The one item that is included or excluded, the two that conflict, an item and the one that
        it requires, or the members of a set, a quota or a budget.
    label
        What messages call a set or a sum, such as ``group "goalkeepers"``. Its wording may change.
    size
        The number in a size rule.
    at_least, at_most, costs
        The limits of a budget, or of a quota on one label; and a budget's cost for each of `items`.
    """

    kind: RuleKind
    items: tuple[int, ...] = ()
    names: tuple[Hashable, ...] = ()
    label: str | None = None
    size: int | None = None
    at_least: float | None = None
    at_most: float | None = None
    costs: tuple[float, ...] = ()


class Argument(NamedTuple):
    """The part of a message that names an argument. The command line shows its flag instead.

    ``Argument("seed")`` reads ``seed``; ``Argument("score", ...)`` reads ``score=...``; and
    ``Argument("split", "all")`` reads ``split="all"``.
    """

    name: str
    value: object = None

    def __str__(self) -> str:
        if self.value is None:
            return self.name
        shown = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"{self.name}={'...' if shown is ... else shown}"


class Message(Exception):
    """An error or a warning whose text is joined from `parts`, of which some name arguments."""

    def __init__(self, *parts: str | Argument) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts

    def worded(self, spell: Callable[[Argument], str]) -> str:
        """The text, with each argument as `spell` writes it."""
        return "".join(part if isinstance(part, str) else spell(part) for part in self.parts)


class CoterieWarning(Message, UserWarning):
    """The base of Coterie's warnings. Results also carry theirs, as ``.warnings``."""


class CoterieError(Message):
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

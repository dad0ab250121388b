"""What an engine and a prover must be able to do."""

from abc import ABC, abstractmethod
from typing import ClassVar

from coterie._runtime.runner import Step, Steps
from coterie.problem.features import FeaturePairs
from coterie.problem.objective import Objective
from coterie.problem.rules import LINEAR
from coterie.problem.weights import PairObjective
from coterie.search.context import Search

BASIC_RULES = frozenset(
    {"include", "exclude", "sets", "conflicts", "compatible", "min_size", "max_size"}
)

TINY = 20
"""With so few items left to decide, branch and bound from scratch is as quick as any search."""


class Component:
    """Something that `routes` may give a problem to. It declares what it understands."""

    objective: ClassVar[type[Objective]] = PairObjective
    keeps: ClassVar[frozenset[str]] = BASIC_RULES
    """Kinds of rule, as in `Rules.kinds`. A new kind is kept by none until they say so."""
    proves: ClassVar[bool] = False
    """Whether, given time, it settles any problem that it supports."""

    @classmethod
    def supports(cls, search: Search) -> bool:
        problem = search.problem
        known = isinstance(problem.objective, cls.objective) and problem.rules.kinds <= cls.keeps
        return known and cls.suits(search)

    @classmethod
    def suits(cls, search: Search) -> bool:
        """Any further condition, such as one on size."""
        return True


class Engine(Component, ABC):
    """Leads a search: it finds the answers, in steps of a few milliseconds."""

    move_work: float
    """The rough nanoseconds of a move."""
    default_moves: int | None
    """Its budget if the caller sets none; None if it ends by itself."""

    @classmethod
    def leads(cls, search: Search) -> bool:
        """Whether it goes before the engines that follow it in the route."""
        return cls.supports(search)

    @classmethod
    def joins(cls, search: Search) -> bool:
        """Whether it also takes a share of the time where another engine leads."""
        return False

    def __init__(self, search: Search) -> None:
        self.search = search

    @abstractmethod
    def steps(self, moves: int | None) -> Steps:
        """Make so many moves, or with None go on until stopped."""


class Prover(Component):
    """Takes turns beside the engine, for a bound, a first answer or the proof that there is none.

    It earns its effort from the engine's work, not from a clock, so that threads change nothing.
    """

    def __init__(self, search: Search) -> None:
        self.search = search

    def opening(self) -> Steps:
        """Before the engine's first step."""
        yield from ()

    def turn(self, step: Step) -> Steps:
        """After this step of the engine."""
        yield from ()

    def closing(self) -> Steps:
        """After the engine has made all its moves."""
        yield from ()


class DelayedProver(Prover):
    """Works in `closing`, or sooner once the engine has done so much that it costs little more."""

    keeps = BASIC_RULES | LINEAR

    @classmethod
    def suits(cls, search: Search) -> bool:
        return not isinstance(search.pairs.pairs, FeaturePairs)

    def __init__(self, search: Search, delay: float) -> None:
        super().__init__(search)
        self._due = delay

    def turn(self, step: Step) -> Steps:
        self._due -= step.work
        if self._due <= 0:
            yield from self.closing()

    @property
    def _too_brief(self) -> bool:
        """Whether the caller asked for so few moves that it is not worth its time."""
        return self._due > 0 and self.search.settings.iterations is not None

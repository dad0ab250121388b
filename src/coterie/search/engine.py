"""What an engine is, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from coterie._base.arrays import Indices
from coterie._runtime.runner import Runner, Step, Steps
from coterie.problem import Problem
from coterie.problem.objective import Objective
from coterie.problem.weights import PairObjective
from coterie.search.model import Model
from coterie.search.presolve import build_model, free_items
from coterie.search.settings import Settings

BASIC_RULES = frozenset(
    {"include", "exclude", "sets", "conflicts", "compatible", "min_size", "max_size"}
)


@dataclass(frozen=True, eq=False)
class Search:
    """One search, as all its engines see it."""

    problem: Problem
    settings: Settings
    run: Runner

    @cached_property
    def free(self) -> Indices:
        """The items left to decide. Raises `Contradiction` if the forced choices already clash."""
        return free_items(self.problem.rules)

    @cached_property
    def model(self) -> Model:
        return build_model(self.problem, self.free)

    @property
    def pairs(self) -> PairObjective:
        """The objective, for the engines that take this kind."""
        assert isinstance(self.problem.objective, PairObjective)
        return self.problem.objective


class Component:
    """Something that `routes` may give a problem to. It declares what it understands."""

    objective: ClassVar[type[Objective]] = PairObjective
    keeps: ClassVar[frozenset[str]] = BASIC_RULES
    """Kinds of rule, as in `Rules.kinds`. A new kind is kept by none until they say so."""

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

    def __init__(self, search: Search) -> None:
        self.search = search

    @abstractmethod
    def steps(self, moves: int | None) -> Steps:
        """Make so many moves, or with None go on until stopped."""


class Prover(Component):
    """Takes turns beside the engine, to lower the bound or to settle whether the rules can hold.

    It earns its effort from the engine's work, not from a clock, so that threads change nothing.
    """

    def __init__(self, search: Search, engine: Engine) -> None:
        self.search, self.engine = search, engine

    def opening(self) -> Steps:
        """Before the engine's first step."""
        yield from ()

    def turn(self, step: Step) -> Steps:
        """After this step of the engine."""
        yield from ()

    def closing(self) -> Steps:
        """After the engine has made all its moves."""
        yield from ()

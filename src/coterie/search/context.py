"""What the engines and provers of one search are given, and what they share."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import tee

from coterie._base import clock
from coterie._base.arrays import Indices
from coterie._runtime.runner import Runner, Step, Steps
from coterie.problem import Problem
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective, SparsePairs
from coterie.search.adjacency import adjacency
from coterie.search.model import Model
from coterie.search.presolve import free_items
from coterie.search.settings import Settings

_ALWAYS_GREEDY = 4e6
"""The greedy selections of so many entries take about a second."""


@dataclass(eq=False)
class Search:
    """One search, as all its engines see it. What they share is computed when first needed."""

    problem: Problem
    settings: Settings
    run: Runner
    incumbent: Step = field(default_factory=Step)
    """The best answer that has been reported in this problem's own terms."""
    has_greedy: bool = False
    """Whether the runner has had the greedy selections, of this problem or of a larger one."""
    default_moves: int | None = None
    move_work: float = 0.0
    """As the leading engine has them."""

    @cached_property
    def free(self) -> Indices:
        """The items left to decide. Raises `Contradiction` if the forced choices already clash."""
        return free_items(self.problem.rules)

    @cached_property
    def model(self) -> Model:
        with clock.paused():
            from coterie.search.layout import build_model

        return build_model(self.problem, self.free)

    @cached_property
    def free_problem(self) -> tuple[PairObjective, Rules, float]:
        """The problem of the `free` items alone, and the value of the included ones."""
        objective, rules, free = self.pairs, self.problem.rules, self.free
        if len(free) == rules.count:
            return objective, rules, 0.0
        fixed = rules.include
        return (
            objective.restricted(free, fixed),
            rules.restricted(free, fixed),
            objective.value(fixed),
        )

    def first_answers(self) -> Steps:
        """The greedy selections from both ends, unless the runner has had them.

        They are made however late it is. Only on a huge problem does one valid answer suffice.
        """
        if not self.has_greedy:
            self.has_greedy = True
            for step in copy(self._greedy):
                found = self.run.found or step.items is not None
                yield step._replace(urgent=not found or self.entries <= _ALWAYS_GREEDY)
            yield Step(urgent=not self.run.found)

    @cached_property
    def entries(self) -> float:
        """The size of the problem, for guesses at what a pass over it costs."""
        rules, pairs = self.problem.rules, self.pairs.pairs
        listed = rules.conflicts, rules.compatible, rules.sets.members
        weights = pairs.values.size / (1 if isinstance(pairs, SparsePairs) else 8)
        return rules.count + weights + sum(len(rows.columns) for rows in listed if rows)

    @property
    def greedy(self) -> Step:
        """The best of them; empty if none is valid."""
        return max(copy(self._greedy), key=lambda step: step.value)

    @cached_property
    def _greedy(self) -> Steps:
        """Each copy of this iterator gives them all, and each is made only once."""
        return tee(self._constructions(), 1)[0]

    def _constructions(self) -> Steps:
        from coterie.search.greedy.construction import from_both_ends

        objective, rules, base = self.free_problem
        for step in from_both_ends(adjacency(objective, rules, expand=False)):
            yield step if step.items is None else Step(0, self.free[step.items], step.value + base)

    @property
    def pairs(self) -> PairObjective:
        """The objective, for the engines that take this kind."""
        assert isinstance(self.problem.objective, PairObjective)
        return self.problem.objective

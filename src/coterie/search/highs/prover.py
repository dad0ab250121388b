"""When HiGHS runs, and for how long."""

import math
from functools import cached_property

import numpy as np

from coterie._runtime.runner import Step, Steps
from coterie.problem.rules import LINEAR, Rules
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, TINY, Prover
from coterie.search.highs.program import Effort, Program, costs_of

_DEFAULT_WORK = 2e9
_SHARE, _GROWTH = 0.15, 4
_OPENING_CHECKS = 150
_HIGHEST_PRICE = 1e12
"""Even "exact" refuses a program whose first look would take a quarter of an hour."""


class Highs(Prover):
    """For linear objectives. It starts afresh from the best answer, each time for longer.

    Where the rules are more than conflicts and sizes, it also opens, since the linear relaxation is
    then often nearly the answer.
    """

    keeps, proves = BASIC_RULES - {"compatible"} | LINEAR, True

    @classmethod
    def suits(cls, search: Search) -> bool:
        objective, settings = search.pairs, search.settings
        if not objective.linear or objective.ill_conditioned or len(search.free) <= TINY:
            return False
        rules, count = search.problem.rules, len(search.free)
        if settings.method == "exact":
            return costs_of(rules, count)[0] <= _HIGHEST_PRICE
        if len(rules.conflicts.columns) > 30 * count:
            return False
        share = 0.5 if _relaxes_well(rules) else _SHARE
        return costs_of(rules, count)[0] <= share * _horizon(search)

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._price, self._check = costs_of(search.problem.rules, len(search.free))
        self._due, self._effort = self._price, max(_SHARE * _horizon(search), self._price)
        if not search.settings.limited and _relaxes_well(search.problem.rules):
            self._effort = max(self._effort, min(_OPENING_CHECKS * self._check, _DEFAULT_WORK))

    @cached_property
    def _program(self) -> Program:
        return Program(self.search.pairs.scores, self.search.problem.rules, self.search.free)

    def opening(self) -> Steps:
        # A short limit must leave time for the first answers.
        roomy = self.search.run.seconds_left() > 0.06 + 3e-9 * self._price
        if roomy and _relaxes_well(self.search.problem.rules):
            yield from self._attempt()

    def turn(self, step: Step) -> Steps:
        self._due -= step.work
        if self._due <= 0:
            yield from self._attempt()

    def closing(self) -> Steps:
        if self._due < self._price and self.search.settings.iterations is None:
            yield from self._attempt()

    def _attempt(self) -> Steps:
        search, work = self.search, self._effort
        exact, seconds = search.settings.method == "exact", search.run.seconds_left()
        effort = Effort(checks=3 + work / self._check)
        if seconds < math.inf:
            effort = Effort(min(work / 1e9, seconds))
        yield from self._program.steps(effort, search.incumbent.items)
        # Under "auto" it tries again only while there is no answer at all.
        again = 0.25 if exact else math.inf if search.run.found else 1.0
        self._effort, self._due = _GROWTH * work, again * work


class TightRules(Prover):
    """With pairs too: while the engine finds no valid selection, HiGHS looks for one."""

    keeps = Highs.keeps

    @classmethod
    def suits(cls, search: Search) -> bool:
        if search.run.found or len(search.free) <= TINY:
            return False
        if search.settings.method != "tabu" and Highs.supports(search):
            return False
        return costs_of(search.problem.rules, len(search.free))[0] <= 5 * _horizon(search)

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        price, self._check = costs_of(search.problem.rules, len(search.free))
        self._due = self._effort = price

    def turn(self, step: Step) -> Steps:
        self._due -= step.work
        if self._due <= 0:
            self._due = self._effort = _GROWTH * self._effort
            yield from self._attempt()

    def closing(self) -> Steps:
        self._effort = max(self._effort, _DEFAULT_WORK)
        return self._attempt()

    def _attempt(self) -> Steps:
        search, problem = self.search, self.search.problem
        if not search.run.found:
            program = Program(np.zeros(len(problem)), problem.rules, search.free)
            effort = Effort(search.run.seconds_left(), 3 + self._effort / self._check)
            for step in program.steps(effort):
                found = step.items
                yield Step() if found is None else Step(0, found, problem.objective.value(found))


def _relaxes_well(rules: Rules) -> bool:
    """Whether the linear relaxation is likely near the answer. With many conflicts it is not."""
    covering = bool(rules.kinds & LINEAR) or bool(rules.sets.exact.any())
    return covering and len(rules.conflicts.columns) <= rules.count


def _horizon(search: Search) -> float:
    """The rough nanoseconds of the whole search."""
    seconds, moves = search.run.seconds_left(), search.settings.iterations
    horizon = min(1e9 * seconds, 300.0 * min(moves, 10**15) if moves else math.inf)
    return horizon if horizon < math.inf else _DEFAULT_WORK

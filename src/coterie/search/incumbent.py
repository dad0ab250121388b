"""The best answer so far. Nothing leaves the search without passing the checker here."""

import math
import time

import numpy as np

from coterie._base.arrays import Indices
from coterie.problem import Problem, checker
from coterie.search.result import Result, StopReason

_ROUNDING = 1e-12


class Incumbent:
    """Takes the streams' word for a value until it matters, and then sums and checks afresh.

    Its fields change together, after the work is done, so that Ctrl-C never finds them at odds.
    """

    def __init__(self, problem: Problem, bound: float, began: float) -> None:
        self._problem, self._began = problem, began
        self._rounding = 0.0 if problem.objective.whole else _ROUNDING
        self._selected: Indices | None = None
        self._value = -math.inf
        self._unchecked: Indices | None = None
        self._history: list[tuple[float, float]] = []
        self.bound, self.moves = bound, 0

    @property
    def found(self) -> bool:
        return bool(self._history)

    def reaching(self, value: float) -> float:
        """The least that counts as `value`: itself for whole numbers, else less by rounding."""
        return value - self._rounding * abs(value)

    def offer(self, items: Indices, claimed: float) -> None:
        """Take `items`, with the included ones, if they are said to be better."""
        if not self._history or self.reaching(claimed) > self._history[-1][1]:
            history = [*self._history, (time.perf_counter() - self._began, claimed)]
            self._unchecked, self._history = items, history
            if self._problem.objective.ill_conditioned:
                self.checked_value()

    def offer_selection(self, selected: Indices) -> None:
        """The same for a whole selection, which is summed here."""
        items = np.setdiff1d(selected, self._problem.rules.include, assume_unique=True)
        self.offer(items, self._problem.objective.value(selected))

    def reaches(self, value: float) -> bool:
        least = self.reaching(value)
        return self.found and self._history[-1][1] >= least and self.checked_value() >= least

    def checked_value(self) -> float:
        if self._unchecked is not None:
            problem, history = self._problem, self._history.copy()
            selected = np.concatenate([self._unchecked, problem.rules.include])
            selected.sort()
            for violation in checker.violations(problem.rules, selected, problem.names):
                raise RuntimeError(f"Coterie has a fault: its answer breaks a rule: {violation}")
            value, (seconds, _) = problem.objective.value(selected), history.pop()
            # Rounding may have flattered earlier claims too.
            while history and history[-1][1] > self._value and history[-1][1] >= value:
                history.pop()
            if value > self._value:
                history.append((seconds, value))
                self._selected, self._value = selected, value
            self._unchecked, self._history = None, history
        return self._value

    def result(self, stop_reason: StopReason) -> Result:
        value, optimal = self.checked_value(), self.reaches(self.bound)
        assert self._selected is not None
        names = self._problem.names
        return Result(
            selected=self._selected.copy(),
            names=[names[item] for item in self._selected.tolist()],
            value=value,
            status="optimal" if optimal else "feasible",
            bound=value if optimal else self.bound,
            stop_reason=stop_reason,
            moves=self.moves,
            history=np.array(self._history),
            elapsed=time.perf_counter() - self._began,
        )

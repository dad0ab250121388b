"""The best answer so far. Nothing leaves the search without passing the checker here."""

import time

import numpy as np

from coterie.problem import Problem, checker
from coterie.problem.arrays import Indices
from coterie.search.result import Result, StopReason

_ROUNDING = 1e-12


class Incumbent:
    def __init__(self, problem: Problem, bound: float, began: float) -> None:
        self._problem, self._began = problem, began
        self._selected: Indices | None = None
        self._checked = False
        self._history: list[tuple[float, float]] = []
        self.value, self.bound, self.moves = -np.inf, bound, 0

    @property
    def found(self) -> bool:
        return self._selected is not None

    def reaching(self, value: float) -> float:
        """The least that counts as `value`: itself for whole numbers, else less by rounding."""
        return value if self._problem._weights.whole else value - _ROUNDING * abs(value)

    def offer(self, items: Indices, claimed: float = np.inf) -> None:
        """Take `items` with the included ones, if they are worth more when summed afresh."""
        if claimed <= self.value:
            return
        selected = np.sort(np.concatenate([items, self._problem._rules.include]))
        value = self._problem._weights.value(selected)
        if self.reaching(value) > self.value:
            self._selected, self.value, self._checked = selected, value, False
            self._history.append((time.perf_counter() - self._began, value))

    def result(self, stop_reason: StopReason) -> Result:
        problem, selected = self._problem, self._selected
        assert selected is not None
        if not self._checked:
            for violation in checker.violations(problem._rules, selected, problem.names):
                raise RuntimeError(f"Coterie has a fault: its answer breaks a rule: {violation}")
            self._checked = True
        optimal = self.value >= self.reaching(self.bound)
        return Result(
            selected=selected.copy(),
            names=[problem.names[item] for item in selected.tolist()],
            value=self.value,
            status="optimal" if optimal else "feasible",
            bound=self.value if optimal else self.bound,
            stop_reason=stop_reason,
            moves=self.moves,
            history=np.array(self._history),
            elapsed=time.perf_counter() - self._began,
        )

"""Runs streams whose answers are not selections, such as permutations, until a limit is met."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from coterie._base.arrays import Indices
from coterie.search.methods import Limits
from coterie.search.result import StopReason

if TYPE_CHECKING:
    from coterie.search.schedule import Outcome, Plan

_ROUNDING = 1e-12


class Cheapest(NamedTuple):
    """The best answer to a minimisation, and how it was found."""

    answer: Indices
    cost: float
    """Summed afresh from the answer."""
    bound: float
    """No answer costs less."""
    stop_reason: StopReason
    elapsed: float
    moves: int

    @property
    def optimal(self) -> bool:
        return self.cost <= self.bound


Progress = Callable[[Cheapest], object]


class Minimisation:
    """Follows streams whose value is minus the cost. The clock starts when this is made.

    `limits.target` is a cost. `first` is any valid answer, so that there always is one.
    """

    def __init__(self, cost: Callable[[Indices], float], first: Indices, limits: Limits) -> None:
        self._began = time.perf_counter()
        self._cost, self._limits = cost, limits
        self._best = Cheapest(first, cost(first), -math.inf, "iterations", 0.0, 0)

    def offer(self, answer: Indices) -> None:
        if (cost := self._cost(answer)) < self._best.cost:
            self._best = self._best._replace(answer=answer, cost=cost)

    def run(self, plan: "Plan", bound: float, progress: Progress | None = None) -> Cheapest:
        """Search until a limit or `bound` is reached, or Ctrl-C is pressed."""
        from coterie.search.schedule import Schedule  # This loads Numba.

        limits, self._best = self._limits, self._best._replace(bound=bound)
        goal = _with_rounding(bound if limits.target is None else max(bound, limits.target))
        deadline = self._began + (limits.time_limit or math.inf)
        schedule = Schedule(plan, -goal, deadline, limits.threads)
        reason: StopReason = "iterations"
        try:
            for outcome in schedule.outcomes() if self._best.cost > goal else ():
                self._take(outcome)
                if progress:
                    progress(self._report("callback"))
                if self._best.cost <= goal or outcome.finished:
                    break
                if time.perf_counter() >= deadline:
                    reason = "time"
                    break
        except KeyboardInterrupt:
            reason = "interrupted"
        finally:
            schedule.halt()
        if reason != "iterations":
            self._take(schedule.remainder())
        if self._best.cost <= _with_rounding(bound):
            self._best, reason = self._best._replace(bound=self._best.cost), "proved"
        if limits.target is not None and self._best.cost <= _with_rounding(limits.target):
            reason = "target"
        return self._report(reason)

    def _take(self, outcome: "Outcome") -> None:
        self._best = self._best._replace(moves=self._best.moves + outcome.moves)
        if outcome.items is not None and -outcome.value < self._best.cost:
            self.offer(outcome.items)

    def _report(self, reason: StopReason) -> Cheapest:
        return self._best._replace(stop_reason=reason, elapsed=time.perf_counter() - self._began)


def _with_rounding(cost: float) -> float:
    """The most that counts as `cost`. It is never a whole unit more."""
    return cost + min(_ROUNDING * abs(cost), 0.25)

"""The one loop that drives every search. It holds the best answer, and decides when to stop."""

import math
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices
from coterie._base.errors import CoterieWarning
from coterie._runtime.limits import Limits
from coterie._runtime.result import Result, StopReason

_ROUNDING = 1e-12


class Step(NamedTuple):
    """What an engine reports after a few milliseconds of search. Every search maximises."""

    moves: int = 0
    items: Indices | None = None
    """A valid answer, if there is a new one."""
    value: float = -math.inf
    """Its value, as the engine has summed it."""
    bound: float = math.inf
    """No answer that the runner has yet to see is worth more."""
    work: float = 0.0
    """Rough nanoseconds. They are counted from sizes, so what they decide is reproducible."""
    urgent: bool = False
    """The next step must follow, whatever the clock and the callback would say."""
    last: bool = False
    """Its stream has finished."""
    preferred: bool = False
    """Its answer is to replace one of the same value, being better in some second respect."""


Steps = Iterator[Step]


class Checker(NamedTuple):
    """How the runner judges answers, without trusting the engine."""

    check: Callable[[Indices], tuple[Indices, float]]
    """An engine's items as the caller's answer, with its value. It raises if a rule is broken."""
    names: Sequence[Hashable] | None = None
    whole: bool = False
    """Whether values are exact. If not, they count as equal within one part in 10^12."""
    distrust: bool = False
    """Whether claims can be far off, so that each must be checked at once."""


class Runner:
    """Engines yield steps to `run`. They may read the runner, but only it changes the best answer.

    A claimed value is believed until it matters, and is then checked and summed afresh. Fields
    change together, after the work is done, so that Ctrl-C never finds them at odds. The clock
    starts when the runner is made.
    """

    def __init__(self, checker: Checker, limits: Limits) -> None:
        self.checker, self.limits, self.began = checker, limits, clock.now()
        self.deadline = self.began + (limits.time_limit or math.inf)
        self.grace = 0.0
        """Seconds past the deadline that a search may use while it has no answer at all."""
        self.bound, self.moves, self._offset = math.inf, 0, 0.0
        self._selected: Indices | None = None
        self._value = -math.inf
        self._unchecked: tuple[Checker, Indices] | None = None
        self._history: list[tuple[float, float]] = []
        self._at_stop: list[Callable[[], Step | None]] = []
        self._stopped = False

    def run(self, steps: Generator[Step, None, None]) -> StopReason:
        """Take steps until they end or a limit is met. Ctrl-C is raised if there is no answer."""
        reason: StopReason | None = None
        try:
            for step in steps:
                self._take(step)
                if reason := self._stop_reason(step):
                    break
            reason = reason or ("time" if self.late() else "iterations")
        except KeyboardInterrupt:
            reason = "interrupted"
        finally:
            self._stopped = True
            last_steps = [finish() for finish in self._at_stop]
            steps.close()
        # What threads found by running ahead is used only where the clock has decided anyway.
        for step in filter(None, last_steps) if reason in ("time", "interrupted") else ():
            self._take(step)
        self.best()
        if reason == "interrupted" and not self.found:
            raise KeyboardInterrupt
        return self._goal_reason() or reason

    def narrow(self, lift: Callable[[Indices], Indices], offset: float) -> None:
        """Go on with a smaller problem that has the same optimum.

        `lift` turns its answers into the earlier problem's, which are worth `offset` more. From now
        on, steps, `value` and `goal` are the smaller problem's; results stay the caller's.
        """
        check = self.checker.check
        self.checker = self.checker._replace(check=lambda items: check(lift(items)))
        self._offset += offset

    def at_stop(self, finish: Callable[[], Step | None]) -> None:
        """Have `finish` called when the search stops, to end its threads and report the rest."""
        self._at_stop.append(finish)

    def seconds_left(self) -> float:
        return self.deadline + (0.0 if self._history else self.grace) - clock.now()

    def late(self) -> bool:
        """Whether work should end now. Any thread may ask."""
        expired = self.limits.expired
        return self._stopped or self.seconds_left() <= 0 or bool(expired and expired())

    @property
    def found(self) -> bool:
        return bool(self._history)

    @property
    def value(self) -> float:
        """The best value, checked; minus infinity before the first answer."""
        return self.best()[1] - self._offset

    @property
    def _claimed(self) -> float:
        return self._history[-1][1] if self._history else -math.inf

    @property
    def goal(self) -> float:
        """The least value that ends the search."""
        target = self.limits.target
        return (
            self._lenient(self.bound if target is None else min(self.bound, target)) - self._offset
        )

    def best(self) -> tuple[Indices | None, float]:
        """The best answer and its value, checked."""
        if self._unchecked is not None:
            (checker, items), history = self._unchecked, self._history.copy()
            (selected, value), (seconds, _) = checker.check(items), history.pop()
            # Rounding may have flattered earlier claims too.
            while history and history[-1][1] > self._value and history[-1][1] >= value:
                history.pop()
            if value > self._value:
                history.append((seconds, value))
            if value >= self._value and value > -math.inf:
                self._selected, self._value = selected, value
            self._unchecked, self._history = None, history
        return self._selected, self._value

    def result(self, stop_reason: StopReason, warnings: tuple[CoterieWarning, ...] = ()) -> Result:
        (selected, value), optimal, names = (
            self.best(),
            self._reaches(self.bound),
            self.checker.names,
        )
        assert selected is not None
        return Result(
            selected=selected.copy(),
            names=[names[item] for item in selected.tolist()] if names else selected.tolist(),
            value=value,
            status="optimal" if optimal else "feasible",
            bound=value if optimal else self.bound,
            stop_reason=stop_reason,
            moves=self.moves,
            history=np.array(self._history),
            warnings=warnings,
            elapsed=clock.now() - self.began,
        )

    def _take(self, step: Step) -> None:
        self.moves += step.moves
        better = step.preferred or self._lenient(step.value + self._offset) > self._claimed
        if step.items is not None and better:
            history = [*self._history, (clock.now() - self.began, step.value + self._offset)]
            self._unchecked, self._history = (self.checker, step.items), history
            if self.checker.distrust:
                self.best()
        self.bound = min(self.bound, step.bound + self._offset)

    def _stop_reason(self, step: Step) -> StopReason | None:
        callback = None if step.urgent or not self.found else self.limits.callback
        asked = callback and callback(self.result("callback"))
        if reason := self._goal_reason():
            return reason
        if self.found and self.bound < self.limits.floor:
            return "iterations"
        return "callback" if asked else "time" if not step.urgent and self.late() else None

    def _goal_reason(self) -> StopReason | None:
        """Reaching the caller's target comes first; `Result.status` still tells of a proof."""
        if self.limits.target is not None and self._reaches(self.limits.target):
            return "target"
        return "proved" if self._reaches(self.bound) else None

    def _reaches(self, value: float) -> bool:
        least = self._lenient(value)
        return self.found and self._claimed >= least and self.best()[1] >= least

    def _lenient(self, value: float) -> float:
        """The least that counts as `value`."""
        exact = self.checker.whole or math.isinf(value)
        return value if exact else value - _ROUNDING * abs(value)

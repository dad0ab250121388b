"""A result as the user reads it: in the file's own convention and under its own names."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from coterie import Result
    from coterie.formats import ProblemFile

_REASONS = {
    "proved": "proved",
    "target": "reached the target",
    "time": "reached the time limit",
    "iterations": "used up its moves",
    "interrupted": "interrupted",
}


class Answer(NamedTuple):
    objective: float
    minimised: bool
    content: dict[str, Any]
    """What was chosen, as JSON."""
    description: list[str]
    """The same as lines of text."""
    optimal: bool
    bound: float
    stop_reason: str
    seconds: float

    def as_json(self) -> str:
        return json.dumps(self.as_object())

    def as_object(self) -> dict[str, Any]:
        return {
            "objective": tidy(self.objective),
            **self.content,
            "status": "optimal" if self.optimal else "feasible",
            "bound": tidy(self.bound),
            "stop_reason": self.stop_reason,
            "seconds": round(self.seconds, 6),
        }

    def as_lines(self, target: float | None) -> list[str]:
        side = "below" if self.minimised else "above"
        unproved = f"feasible; the optimum is not {side} {tidy(self.bound)}"
        return [
            f"Objective: {tidy(self.objective)}" + " (minimised)" * self.minimised,
            *self.description,
            f"Status:    {'optimal' if self.optimal else unproved}",
            f"Stopped:   {_REASONS[self.stop_reason]} after {self.seconds:.3f} s",
            *self._missed(target),
        ]

    def _missed(self, target: float | None) -> list[str]:
        if target is None or self.stop_reason == "target":
            return []
        objective = tidy(self.objective)
        reached = objective <= target if self.minimised else objective >= target
        return [] if reached else [f"Target:    {tidy(target)} was not reached"]


def of_selection(result: Result, source: ProblemFile) -> Answer:
    numbered = all(isinstance(name, int) for name in result.names)
    names = wrapped(result.names) if numbered else [f"  {name}" for name in result.names]
    return Answer(
        objective=source.objective(result.value),
        minimised=source.sign < 0,
        content={"selected": list(result.names)},
        description=[f"Selected:  {len(result.names)} of {len(source.problem)} items", *names],
        optimal=result.status == "optimal",
        bound=source.objective(result.bound),
        stop_reason=result.stop_reason,
        seconds=result.elapsed,
    )


def wrapped(words: Iterable[object]) -> list[str]:
    return [f"  {line}" for line in textwrap.wrap(" ".join(map(str, words)), 76)]


def as_progress(objective: float, seconds: float) -> str:
    return f"{seconds:.1f} s: best so far {tidy(objective)} (Ctrl-C stops and prints it)"


def tidy(value: float) -> int | float:
    """Whole numbers exactly, and others without the last digits, which summing has spoilt."""
    if not value.is_integer() and abs(value) < 1e12:
        value = float(f"{value:.14g}")
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value

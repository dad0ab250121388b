"""A result as the user reads it: in the file's own convention and under its own names."""

from __future__ import annotations

import json
import textwrap
from typing import TYPE_CHECKING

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


def as_json(result: Result, source: ProblemFile) -> str:
    return json.dumps(
        {
            "objective": _tidy(source.objective(result.value)),
            "selected": list(result.names),
            "status": result.status,
            "bound": _tidy(source.objective(result.bound)),
            "stop_reason": result.stop_reason,
            "seconds": round(result.elapsed, 6),
        }
    )


def as_lines(result: Result, source: ProblemFile, target: float | None) -> list[str]:
    minimised = source.sign < 0
    status = "optimal"
    if result.status != "optimal":
        side = "below" if minimised else "above"
        status = f"feasible; the optimum is not {side} {_tidy(source.objective(result.bound))}"
    names = [str(name) for name in result.names]
    if all(isinstance(name, int) for name in result.names):
        names = textwrap.wrap(" ".join(names), 76)
    return [
        f"Objective: {_tidy(source.objective(result.value))}" + " (minimised)" * minimised,
        f"Selected:  {len(result.names)} of {len(source.problem)} items",
        *(f"  {name}" for name in names),
        f"Status:    {status}",
        f"Stopped:   {_REASONS[result.stop_reason]} after {result.elapsed:.3f} s",
        *_missed(result, source, target),
    ]


def _missed(result: Result, source: ProblemFile, target: float | None) -> list[str]:
    if target is None or result.stop_reason == "target":
        return []
    reached = _tidy(result.value) >= source.sign * target
    return [] if reached else [f"Target:    {_tidy(target)} was not reached"]


def as_progress(result: Result, source: ProblemFile) -> str:
    best = _tidy(source.objective(result.value))
    return f"{result.elapsed:.1f} s: best so far {best} (Ctrl-C stops and prints it)"


def _tidy(value: float) -> int | float:
    """Whole numbers exactly, and others without the last digits, which summing has spoilt."""
    if not value.is_integer() and abs(value) < 1e12:
        value = float(f"{value:.14g}")
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value

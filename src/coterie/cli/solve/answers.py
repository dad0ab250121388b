"""A result as the user reads it: in the file's own convention and under its own names."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from coterie.cli.spelling import warning_texts

if TYPE_CHECKING:
    from coterie import Contribution, Result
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
        return json.dumps({**self.as_object(), "warnings": warning_texts()})

    def as_object(self) -> dict[str, Any]:
        return {
            "objective": tidy(self.objective),
            "sense": "minimise" if self.minimised else "maximise",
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


def with_contributions(answer: Answer, parts: list[Contribution], source: ProblemFile) -> Answer:
    """A table takes the place of the list of names. Numbers are in the file's own convention."""
    entries = [
        {
            "item": part.name,
            "contribution": tidy(source.objective(part.value)),
            "replacement": part.replacement_name,
            "change": None if part.change is None else tidy(source.objective(part.change)),
        }
        for part in parts
    ]
    rows = [
        ("Item", "Contribution", "Best replacement", "Change"),
        *(tuple(map(_cell, entry, entry.values())) for entry in entries),
    ]
    a, b, c, d = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = [f"  {row[0]:{a}}  {row[1]:>{b}}  {row[2]:{c}}  {row[3]:>{d}}" for row in rows]
    return answer._replace(
        content={**answer.content, "contributions": entries},
        description=[answer.description[0], *(table if parts else [])],
    )


def _cell(key: str, value: object) -> str:
    if value is None:
        return "-"
    if key in ("item", "replacement"):
        return str(value)
    sign = "+" if key == "change" and value else ""
    return f"{value:{sign}.6g}" if isinstance(value, float) else f"{value:{sign}}"


def ranked_json(answers: list[Answer], *, complete: bool) -> str:
    """The best answer's object, as without ``--top``, which also lists them all."""
    objects = [answer.as_object() for answer in answers]
    return json.dumps(
        {**objects[0], "answers": objects, "complete": complete, "warnings": warning_texts()}
    )


def ranked_lines(
    answers: list[Answer], wanted: int, *, complete: bool, explained: bool
) -> list[str]:
    """`complete` says that there is proved to be no further answer."""
    lines = []
    for rank, answer in enumerate(answers, 1):
        lines += ["", f"Answer {rank} of {len(answers)}", *answer.as_lines(None)]
    if explained and len(answers) > 1:
        lines += ["", "A replacement keeps the rules, but may lead to or near another answer."]
    if len(answers) < wanted:
        verdict = "exists" if complete else "was found"
        lines += ["", f"No further answer {verdict}, of the {wanted} asked for."]
    return lines[1:]


def wrapped(words: Iterable[object]) -> list[str]:
    return [f"  {line}" for line in textwrap.wrap(" ".join(map(str, words)), 76)]


def as_progress(objective: float, seconds: float) -> str:
    return f"{seconds:.1f} s: best so far {tidy(objective)} (Ctrl-C stops and prints it)"


def tidy(value: float) -> int | float:
    """Whole numbers exactly, and others to 14 digits, which hides the rounding of a sum."""
    if not value.is_integer() and abs(value) < 1e12:
        value = float(f"{value:.14g}")
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value

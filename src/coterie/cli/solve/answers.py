"""A result as the user reads it: in the file's own convention and under its own names."""

from __future__ import annotations

import json
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from coterie.cli.spelling import warning_texts
from coterie.problem.rules.linear import exact_sum

if TYPE_CHECKING:
    from coterie import Contribution, Problem, Result
    from coterie.formats import ProblemFile

_REASONS = {
    "proved": "proved",
    "target": "reached the target",
    "time": "reached the time limit",
    "iterations": "used up its moves",
    "interrupted": "interrupted",
}
_LISTED_USES = 50


class Use(NamedTuple):
    """How much an answer takes of a budget, or of a quota on one label."""

    kind: str
    name: str
    used: float
    at_least: float | None
    at_most: float | None

    @property
    def limit(self) -> str:
        if self.at_least is None:
            return f"at most {self.at_most}"
        if self.at_most is None:
            return f"at least {self.at_least}"
        exact = self.at_least == self.at_most
        return f"exactly {self.at_most}" if exact else f"{self.at_least} to {self.at_most}"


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
    uses: Sequence[Use] = ()

    @property
    def gap(self) -> float | None:
        """How far the bound is, as a share of the objective; None if that has no value."""
        if self.optimal:
            return 0.0
        gap = abs((self.bound - self.objective) / self.objective) if self.objective else math.inf
        return float(f"{gap:.6g}") if math.isfinite(gap) else None

    @property
    def status(self) -> str:
        if self.optimal:
            return "optimal"
        side, gap = "below" if self.minimised else "above", self.gap
        percent = "" if gap is None else f" (gap {100 * gap:{'.3g' if gap < 1 else ',.0f'}}%)"
        return f"feasible; the optimum is not {side} {tidy(self.bound)}{percent}"

    @property
    def stopped(self) -> str:
        return stopped(self.stop_reason, self.seconds)

    def as_json(self) -> str:
        return json.dumps({**self.as_object(), "warnings": warning_texts()})

    def as_object(self) -> dict[str, Any]:
        return {
            "objective": tidy(self.objective),
            "sense": "minimise" if self.minimised else "maximise",
            **self.content,
            **{
                kind: [
                    dict(zip(use._fields[1:], use[1:], strict=True))
                    for use in self.uses
                    if use.kind == kind
                ]
                for kind in dict.fromkeys(use.kind for use in self.uses)
            },
            "status": "optimal" if self.optimal else "feasible",
            "bound": tidy(self.bound),
            "gap": self.gap,
            "stop_reason": self.stop_reason,
            "seconds": round(self.seconds, 6),
        }

    def as_lines(self, target: float | None) -> list[str]:
        return [
            f"Objective: {tidy(self.objective)}" + " (minimised)" * self.minimised,
            *self.description,
            *_use_lines(self.uses),
            f"Status:    {self.status}",
            f"Stopped:   {self.stopped}",
            *self._missed(target),
        ]

    def _missed(self, target: float | None) -> list[str]:
        if target is None or self.stop_reason == "target":
            return []
        objective = tidy(self.objective)
        reached = objective <= target if self.minimised else objective >= target
        return [] if reached else [f"Target:    {tidy(target)} was not reached"]


def _use_lines(uses: Sequence[Use]) -> list[str]:
    """Of many labels, those that are neither chosen nor called for are only counted."""
    busy = [use for use in uses if use.kind == "budgets" or use.used or use.at_least]
    listed = (uses if len(uses) - len(busy) < 3 else busy)[:_LISTED_USES]
    a, b = (max((len(str(use[k])) for use in listed), default=0) for k in (1, 2))
    lines = [f"  {use.name:{a}}  {use.used!s:>{b}}  {use.limit}" for use in listed]
    if rest := len(uses) - len(listed):
        remark = ", which --json lists" if len(busy) > len(listed) else " with none chosen"
        lines.append(f"  and {rest:,} more{remark}")
    return ["Limits:", *lines] if uses else []


def _uses(problem: Problem, result: Result) -> Iterator[Use]:
    chosen = problem.rules.mask(result.selected)
    for kind in "budgets", "quotas":
        (members, costs, lower, upper), labels = getattr(problem.rules, kind)
        for row, label in enumerate(labels):
            own = slice(members.starts[row], members.starts[row + 1])
            used = float(exact_sum(costs[own][chosen[members.columns[own]]].tolist()))
            numbers: list[Any] = [_plain(float(k)) for k in (used, lower[row], upper[row])]
            yield Use(kind, label.removeprefix("the number with "), *numbers)


def _plain(number: float) -> float | None:
    return None if math.isinf(number) else tidy(number) if number.is_integer() else number


def of_selection(result: Result, source: ProblemFile, problem: Problem) -> Answer:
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
        uses=list(_uses(problem, result)),
    )


def with_contributions(answer: Answer, parts: list[Contribution], source: ProblemFile) -> Answer:
    """A table takes the place of the list of names. Numbers are in the file's own convention."""
    entries = [
        {
            "item": part.name,
            "contribution": tidy(source.sign * part.value),
            "replacement": part.replacement_name,
            "change": None if part.change is None else tidy(source.sign * part.change),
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


def stopped(reason: str, seconds: float) -> str:
    return f"{_REASONS[reason]} after {seconds:.3f} s"


def wrapped(words: Iterable[object]) -> list[str]:
    return [f"  {line}" for line in textwrap.wrap(" ".join(map(str, words)), 76)]


def as_progress(objective: float, seconds: float) -> str:
    return f"{seconds:.1f} s: best so far {tidy(objective)} (Ctrl-C stops and prints it)"


def tidy(value: float, *, beside: float = 0.0) -> int | float:
    """Whole numbers exactly, and others to 14 digits, which hides the rounding of a sum.

    A difference has only the digits of the larger number that it stands `beside`.
    """
    if not value.is_integer() and abs(value) < 1e12:
        digits = 12 - math.floor(math.log10(abs(beside))) if beside else None
        value = float(f"{value if digits is None else round(value, digits):.14g}")
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value

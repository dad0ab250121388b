"""The `explain` function."""

from collections.abc import Hashable
from dataclasses import dataclass

from coterie._base.errors import Argument, InputError
from coterie._runtime.result import Result
from coterie.problem import Problem
from coterie.problem.problem import Items
from coterie.search.analysis.neighbours import Neighbours
from coterie.search.settings import checked_selection


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """What one chosen item is worth to a selection.

    Attributes
    ----------
    item, name
        Its index and its name.
    value
        What the selection would lose without it: its score and all its pairs. Each pair counts for
        both of its items, so these do not add up to the selection's value.
    replacement, replacement_name
        The best unchosen item that can take its place with every rule kept; None if none can.
    change
        What that exchange would add to the selection's value; negative for a loss.
    """

    item: int
    name: Hashable
    value: float
    replacement: int | None
    replacement_name: Hashable | None
    change: float | None


def explain(problem: Problem, answer: Result | Items) -> list[Contribution]:
    """Each chosen item's contribution and its best replacement, in the order of their indices.

    Parameters
    ----------
    problem
        The problem that was solved.
    answer
        A `Result`, or the items of any selection that keeps the rules.
    """
    selected = checked_selection(problem, answer, "answer")
    for violation in problem.rules.violations(selected, problem.names):
        raise InputError(
            Argument("answer"), f": expected a selection that keeps the rules, but {violation}"
        )
    near, names = Neighbours(problem, selected), problem.names
    columns = selected, near.gains[selected], *near.replacements()
    return [
        Contribution(
            item=item,
            name=names[item],
            value=value,
            replacement=None if other < 0 else other,
            replacement_name=None if other < 0 else names[other],
            change=None if other < 0 else change,
        )
        for item, value, other, change in zip(*(c.tolist() for c in columns), strict=True)
    ]

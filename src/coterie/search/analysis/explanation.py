"""The `explain` function."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from coterie._base.arrays import Floats, Indices, largest
from coterie._base.errors import Argument, InputError
from coterie._runtime.result import Result
from coterie.problem import Problem
from coterie.problem.diversity import Cover, Spread
from coterie.problem.problem import Items
from coterie.search.analysis.neighbours import Neighbours
from coterie.search.analysis.room import Room
from coterie.search.settings import checked_selection

_MOST_DISTANCES = 6 * 10**8
"""Past so many, only the likeliest items are tried as replacements in a spread or a cover."""


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """What one chosen item is worth to a selection.

    Attributes
    ----------
    item, name
        Its index and its name.
    value
        What the selection would lose without it: its score and all its pairs. Each pair counts for
        both of its items, so these do not add up to the selection's value. A spread can only gain
        without an item. Where too few items would be left to have a value, this is the whole value.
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

    In very large spreads and covers, only the likeliest rows are tried as replacements.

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
    objective, names = problem.objective, problem.names
    if isinstance(objective, Spread | Cover):
        columns = selected, *_by_distances(problem, objective, selected)
    else:
        near = Neighbours(problem, selected)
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


def _by_distances(
    problem: Problem, objective: Spread | Cover, selected: Indices
) -> tuple[Floats, Indices, Floats]:
    """The contributions, the best replacements or -1, and their changes."""
    (values, exchanges), distances = objective.sensitivity(selected), objective.distances
    items, room = np.setdiff1d(np.arange(len(problem)), selected), Room(problem.rules, selected)
    if len(items) > (
        most := _MOST_DISTANCES
        // (len(problem) if isinstance(objective, Cover) else 20 * len(selected))
    ):
        gaps = distances.nearest(items, selected)[0]
        items = items[largest(-gaps if isinstance(objective, Cover) else gaps, most)]
    changes = np.vstack(
        [np.zeros((0, len(selected))), *map(exchanges, distances.bands(items, len(selected)))]
    )
    best, change = np.full(len(selected), -1), np.zeros(len(selected))
    for k, old in enumerate(selected.tolist()):
        fitting = np.flatnonzero(room.substitutes(old)[items])
        if (place := room.best(old, items[fitting], changes[fitting, k])) >= 0:
            best[k], change[k] = items[fitting[place]], changes[fitting[place], k]
    return values, best, change

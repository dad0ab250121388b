"""Rules that cannot all hold, explained in the user's own names."""

import math
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from coterie.errors import InfeasibleError
from coterie.problem import Problem
from coterie.problem.arrays import Floats, Indices
from coterie.problem.names import listing
from coterie.problem.rules import Rules

_SETS_NAMED = 4


def check_included(problem: Problem, taken: Indices) -> None:
    """`taken` counts the included items of each set."""
    rules, names = problem._rules, problem.names
    for item in np.intersect1d(rules.include, rules.exclude, assume_unique=True)[:1]:
        _refuse(f"{listing([item], names)} must be both included and excluded")
    for k in np.flatnonzero(taken > 1)[:1].tolist():
        both = listing(np.intersect1d(rules.sets.members.row(k), rules.include)[:2], names)
        _refuse(f"{both} must both be included, but {rules.sets.labels[k]} allows only one")
    for item in rules.include[rules.in_conflict(rules.include)[rules.include]][:1]:
        other = rules.include[rules.in_conflict(np.array([item]))[rules.include]][0]
        _refuse(f"{listing([item, other], names)} must both be included, but they conflict")


def check_needy_sets(
    rules: Rules, needy: NDArray[np.bool_], available: NDArray[np.bool_], covers: Floats
) -> None:
    """`needy` marks the sets that still need an item, and `covers` counts those of each item."""
    for k in np.flatnonzero(needy & (rules.sets.members.count_marked(available) == 0))[:1]:
        _refuse(f"{rules.sets.labels[k]} needs one item, but none of its items can be chosen")
    needed = len(rules.include) + math.ceil(needy.sum() / covers[available].max())
    if needed > rules.largest_size and rules.max_size is not None:
        _refuse(
            f"the exactly-one sets need {needed} items, "
            f"but the size must be at most {rules.largest_size}"
        )


def check_sizes(rules: Rules, available: NDArray[np.bool_]) -> None:
    included, least, most = len(rules.include), rules.min_size, rules.max_size
    if most is not None and least > most:
        _refuse(f"the size must be at least {least} and at most {most}")
    if most is not None and included > most:
        _refuse(f"{included} items must be included, but the size must be at most {most}")
    if least > included and (room := included + _room(rules, available)) < least:
        _refuse(f"the size must be at least {least}, but at most {room} items can be chosen")


def refuse_after_search(rules: Rules, needy: Indices) -> NoReturn:
    """Backtracking has tried everything. Only a least size and `needy` sets can be unmet."""
    needs = [f"at least {rules.min_size} items"] if rules.min_size > len(rules.include) else []
    if len(needy):
        labels = [rules.sets.labels[k] for k in needy[:_SETS_NAMED]]
        if len(needy) > _SETS_NAMED:
            labels.append(f"and {len(needy) - _SETS_NAMED} more")
        needs.append(f"one item from {'each of ' * (len(labels) > 1)}{', '.join(labels)}")
    _refuse(f"the other rules leave no way to choose {' with '.join(needs)}")


def _room(rules: Rules, available: NDArray[np.bool_]) -> int:
    """File each item under one of its sets, if it has any: a set yields one item at most."""
    members = rules.sets.members
    if not len(members.columns):
        return int(np.count_nonzero(available))
    return int(np.count_nonzero(np.bincount(members.homes(rules.count)[available])))


def _refuse(reason: str) -> NoReturn:
    raise InfeasibleError(f"No selection is possible: {reason}.")

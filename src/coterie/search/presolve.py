"""The forced choices, and the clashes between rules that show without a search."""

import math

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie._base.errors import InfeasibleError
from coterie.problem.rules import LINEAR, Rules


class Contradiction(InfeasibleError):
    """The bare fact that the rules clash; `analysis.clashes` finds the rules to blame.

    If there is a `focus`, the rules about those items clash, whatever the size.
    """

    def __init__(self, focus: Indices | None = None) -> None:
        super().__init__("No selection is possible: the rules cannot all hold.")
        self.focus = focus


def free_items(rules: Rules) -> Indices:
    """The items that may join the included ones. Raises `Contradiction` where that shows one."""
    (members, uncovered, _), include = rules.sets, rules.include
    free = np.ones(rules.count, bool)
    free[rules.exclude] = False
    if len(include):
        taken = members.count_marked(rules.mask(include))
        _check_included(rules, taken)
        free &= ~rules.in_conflict(include)
        free[include] = free[members.take(taken.nonzero()[0]).columns] = False
        uncovered = uncovered & (taken == 0)
    if rules.kinds & LINEAR:
        _narrow_by_rows(rules, free)
    if max(rules.min_size, len(include)) > rules.largest_size:
        raise Contradiction
    if rules.min_size > len(include):
        # File each item under one of its sets, if it has any: a set yields one item at most.
        room = np.bincount(members.main_sets(rules.count)[free]) if len(uncovered) else free
        if len(include) + np.count_nonzero(room) < rules.min_size:
            raise Contradiction
    if uncovered.any():
        for k in np.flatnonzero(uncovered & (members.count_marked(free) == 0))[:1]:
            focus = np.union1d(members.row(k), include)
            raise Contradiction(None if rules.kinds & LINEAR else focus)
        widest = covers_of(rules, uncovered)[free].max()
        if len(include) + math.ceil(uncovered.sum() / widest) > rules.largest_size:
            raise Contradiction
    return free.nonzero()[0]


def _narrow_by_rows(rules: Rules, free: Mask) -> None:
    """Rule out the items that would break a row whatever else is chosen."""
    rows, owners = rules.linear, rules.linear.members.owners()
    loads, costs = rows.loads(rules.mask(rules.include)), rows.costs * free[rows.members.columns]
    spare = rows.upper - loads - rows.sums(np.minimum(costs, 0))
    surplus = loads + rows.sums(np.maximum(costs, 0)) - rows.lower
    if ((spare < 0) | (surplus < 0) | (rows.lower > rows.upper)).any():
        raise Contradiction
    free[rows.members.columns[(costs > spare[owners]) | (-costs > surplus[owners])]] = False


def _check_included(rules: Rules, taken: Indices) -> None:
    """`taken` counts the included items of each set."""
    if len(both := np.intersect1d(rules.include, rules.exclude, assume_unique=True)):
        raise Contradiction(both[:1])
    for k in np.flatnonzero(taken > 1)[:1].tolist():
        raise Contradiction(np.intersect1d(rules.sets.members.row(k), rules.include)[:2])
    for item in rules.include[rules.in_conflict(rules.include)[rules.include]][:1]:
        other = rules.include[rules.in_conflict(np.array([item]))[rules.include]][0]
        raise Contradiction(np.array([item, other]))


def covers_of(rules: Rules, uncovered: Mask) -> Floats:
    """How many of these sets each item is in."""
    members = rules.sets.members
    return np.bincount(members.columns, uncovered.repeat(members.lengths()), rules.count)  # type: ignore[return-value]

"""Clashes between rules that show without a search."""

import math

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InfeasibleError
from coterie.problem.rules import Rules


class Contradiction(InfeasibleError):
    """The bare fact; `clashes` finds the rules to blame.

    If there is a `focus`, the rules about those items clash, whatever the size.
    """

    def __init__(self, focus: Indices | None = None) -> None:
        super().__init__("No selection is possible: the rules cannot all hold.")
        self.focus = focus


def check_included(rules: Rules, taken: Indices) -> None:
    """`taken` counts the included items of each set."""
    if len(both := np.intersect1d(rules.include, rules.exclude, assume_unique=True)):
        raise Contradiction(both[:1])
    for k in np.flatnonzero(taken > 1)[:1].tolist():
        raise Contradiction(np.intersect1d(rules.sets.members.row(k), rules.include)[:2])
    for item in rules.include[rules.in_conflict(rules.include)[rules.include]][:1]:
        other = rules.include[rules.in_conflict(np.array([item]))[rules.include]][0]
        raise Contradiction(np.array([item, other]))


def check_needy_sets(
    rules: Rules, needy: NDArray[np.bool_], available: NDArray[np.bool_], covers: Floats
) -> None:
    """`needy` marks the sets that still need an item, and `covers` counts those of each item."""
    for k in np.flatnonzero(needy & (rules.sets.members.count_marked(available) == 0))[:1]:
        raise Contradiction(np.union1d(rules.sets.members.row(k), rules.include))
    if len(rules.include) + math.ceil(needy.sum() / covers[available].max()) > rules.largest_size:
        raise Contradiction


def check_sizes(rules: Rules, available: NDArray[np.bool_]) -> None:
    included, least = len(rules.include), rules.min_size
    if max(least, included) > rules.largest_size:
        raise Contradiction
    if least > included and included + _room(rules, available) < least:
        raise Contradiction


def _room(rules: Rules, available: NDArray[np.bool_]) -> int:
    """File each item under one of its sets, if it has any: a set yields one item at most."""
    members = rules.sets.members
    if not len(members.columns):
        return int(np.count_nonzero(available))
    return int(np.count_nonzero(np.bincount(members.homes(rules.count)[available])))

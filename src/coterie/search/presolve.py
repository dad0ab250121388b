"""From a `Problem` to a `Model`: make the forced choices, and lay out the rest for the kernels."""

import math

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask, Rows
from coterie._base.errors import InfeasibleError
from coterie._jit import loader
from coterie._jit.buffers import new_bits, new_floats, pack
from coterie.problem import Problem
from coterie.problem.rules import Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs
from coterie.search.model import DENSE, NO_PAIRS, SPARSE, Conflicts, Model, Pairs
from coterie.search.relations import tabulate

TABLE_BYTES = 2**23
"""Conflicts are tabulated if that takes no more than this, or little more than their lists do."""

_NO_ROWS, _NO_VALUES, _NO_MATRIX = Rows.empty(0), np.zeros(0), np.zeros((0, 0))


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
    if max(rules.min_size, len(include)) > rules.largest_size:
        raise Contradiction
    if rules.min_size > len(include):
        # File each item under one of its sets, if it has any: a set yields one item at most.
        room = np.bincount(members.main_sets(rules.count)[free]) if len(uncovered) else free
        if len(include) + np.count_nonzero(room) < rules.min_size:
            raise Contradiction
    if uncovered.any():
        for k in np.flatnonzero(uncovered & (members.count_marked(free) == 0))[:1]:
            raise Contradiction(np.union1d(members.row(k), include))
        widest = _covers(rules, uncovered)[free].max()
        if len(include) + math.ceil(uncovered.sum() / widest) > rules.largest_size:
            raise Contradiction
    return free.nonzero()[0]


def _check_included(rules: Rules, taken: Indices) -> None:
    """`taken` counts the included items of each set."""
    if len(both := np.intersect1d(rules.include, rules.exclude, assume_unique=True)):
        raise Contradiction(both[:1])
    for k in np.flatnonzero(taken > 1)[:1].tolist():
        raise Contradiction(np.intersect1d(rules.sets.members.row(k), rules.include)[:2])
    for item in rules.include[rules.in_conflict(rules.include)[rules.include]][:1]:
        other = rules.include[rules.in_conflict(np.array([item]))[rules.include]][0]
        raise Contradiction(np.array([item, other]))


def _covers(rules: Rules, uncovered: Mask) -> Floats:
    """How many of these sets each item is in."""
    members = rules.sets.members
    return np.bincount(members.columns, uncovered.repeat(members.lengths()), rules.count)  # type: ignore[return-value]


def build_model(problem: Problem, items: Indices | None = None) -> Model:
    """`items` are the `free_items`, if they are at hand."""
    weights, rules = problem.objective, problem.rules
    assert isinstance(weights, PairObjective)
    items = free_items(rules) if items is None else items
    gain, max_gain, base, uncovered = weights.scores, weights.max_gain, 0.0, rules.sets.exact
    if len(rules.include):
        uncovered = uncovered & (rules.sets.members.count_marked(rules.mask(rules.include)) == 0)
        earnings = weights.pairs.earnings(rules.include)
        gain, max_gain, base = gain + earnings, max_gain + earnings, weights.value(rules.include)
    uncovered_sets, bonus = uncovered.nonzero()[0], 0.0
    numbers = new_floats(rules.count, 2)
    numbers[0, : rules.count] = gain
    if len(uncovered_sets):
        numbers[1, : rules.count] = covers = _covers(rules, uncovered)
        bonus = _bonus(weights, covers)
    conflicts = _conflicts(rules)
    return Model(
        pairs=_pairs(weights, conflicts.any),
        conflicts=conflicts,
        open=pack(rules.mask(items)),
        items=items,
        gain=numbers[0],
        max_gain=max_gain,
        base=base,
        min_size=max(0, rules.min_size - len(rules.include)),
        max_size=min(rules.largest_size - len(rules.include), len(items)),
        uncovered=uncovered_sets,
        covers=numbers[1],
        bonus=bonus,
    )


def _bonus(weights: PairObjective, covers: Floats) -> float:
    """More than any exchange of items is worth, unless whole gains would then be rounded."""
    ample = math.ldexp(2.0, math.frexp(weights.swing)[1])
    return min(ample, float(2**52 // int(covers.max()))) if weights.whole else ample


def _pairs(weights: PairObjective, overlap: bool) -> Pairs:
    pairs = weights.pairs
    if isinstance(pairs, DensePairs):
        return Pairs(DENSE, pairs.values, _NO_ROWS, _NO_VALUES, overlap)
    assert isinstance(pairs, SparsePairs), "many embeddings have a search of their own"
    kind = SPARSE if len(pairs.values) else NO_PAIRS
    return Pairs(kind, _NO_MATRIX, pairs.rows, pairs.values, overlap)


def _conflicts(rules: Rules) -> Conflicts:
    count, sets, clique = rules.count, rules.sets.members, rules.compatible is not None
    compatible = rules.compatible or _NO_ROWS
    some = clique or len(sets.columns) + len(rules.conflicts.columns) > 0
    listed_bytes = rules.conflicts.columns.nbytes + compatible.columns.nbytes
    tabulated = some and _table_pays(count, listed_bytes)
    table = new_bits(count, count if tabulated else int(not some))
    sets_of = _NO_ROWS if len(table) else rules.sets_of
    conflicts = Conflicts(some, sets, sets_of, rules.conflicts, clique, compatible, table)
    if tabulated:
        _load_kernel()
        tabulate(conflicts, new_bits(count))
    return conflicts


def _table_pays(count: int, listed_bytes: int) -> bool:
    return count**2 // 8 <= max(TABLE_BYTES, 2 * listed_bytes)


@loader
def _load_kernel() -> None:
    none = Rows.empty(0)
    tabulate(Conflicts(True, none, none, none, False, none, new_bits(0, 0)), new_bits(0))


def sample_model() -> Model:
    """A tiny model, on which a loader runs its kernels."""
    return build_model(Problem(np.ones((2, 2))))

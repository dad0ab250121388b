"""From a `Problem` to a `Model`: the forced choices folded in, the rest laid out for kernels."""

import math

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows
from coterie._jit import loader
from coterie._jit.buffers import new_bits, new_floats, pack
from coterie.problem import Problem
from coterie.problem.rules import LINEAR, Inequalities, Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs
from coterie.search.model import DENSE, NO_PAIRS, SPARSE, Conflicts, Model, Pairs, SideRows
from coterie.search.presolve import covers_of, free_items
from coterie.search.relations import tabulate

TABLE_BYTES = 2**23
"""Conflicts are tabulated if that takes no more than this, or little more than their lists do."""

_NO_ROWS, _NO_VALUES, _NO_MATRIX = Rows.empty(0), np.zeros(0), np.zeros((0, 0))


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
        numbers[1, : rules.count] = covers = covers_of(rules, uncovered)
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
        load_kernel()
        tabulate(conflicts, new_bits(count))
    return conflicts


def _table_pays(count: int, listed_bytes: int) -> bool:
    return count**2 // 8 <= max(TABLE_BYTES, 2 * listed_bytes)


@loader
def load_kernel() -> None:
    none = Rows.empty(0)
    tabulate(Conflicts(True, none, none, none, False, none, new_bits(0, 0)), new_bits(0))


def sample_model() -> Model:
    """A tiny model, on which a loader runs its kernels."""
    return build_model(Problem(np.ones((2, 2))))


def side_rows(rules: Rules, items: Indices, *more: Inequalities) -> SideRows | None:
    """The linear rules and `more`, over the free `items`; None if there are no linear rules."""
    if not rules.kinds & LINEAR:
        return None
    positions = np.where(rules.mask(items), np.arange(rules.count), -1)
    rows = Inequalities.stacked([rules.linear, *more])
    rows = rows.restricted(positions, rules.mask(rules.include))
    return SideRows(*rows, *rows.by_item(rules.count))


def sample_rows() -> SideRows | None:
    """Rows to go with `sample_model`."""
    return side_rows(Rules.none(2).extended(requires=[(0, 1)]), np.arange(2))

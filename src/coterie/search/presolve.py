"""From a `Problem` to a `Model`: make the forced choices, and lay out the rest for the kernels."""

import math

import numpy as np

from coterie._base.arrays import Floats, Rows
from coterie._jit.buffers import new_bits, new_floats, pack
from coterie.problem import Problem
from coterie.problem.rules import Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs
from coterie.search import contradictions
from coterie.search.kernels.relations import tabulate
from coterie.search.model import DENSE, NO_PAIRS, SPARSE, Conflicts, Model, Pairs

TABLE_BYTES = 2**23
"""Conflicts are tabulated if that takes no more than this, or little more than their lists do."""

_NO_ROWS, _NO_VALUES, _NO_MATRIX = Rows.empty(0), np.zeros(0), np.zeros((0, 0))


def build_model(problem: Problem) -> Model:
    """Raises `Contradiction` if the forced choices already show that the rules clash."""
    weights, rules = problem.objective, problem.rules
    members, needy = rules.sets.members, rules.sets.exact
    available = np.ones(rules.count, bool)
    available[rules.exclude] = False
    gain, promise, base = weights.scores, weights.upside, 0.0
    if len(rules.include):
        included = np.zeros(rules.count, bool)
        included[rules.include] = True
        taken = members.count_marked(included)
        contradictions.check_included(rules, taken)
        available &= ~(included | rules.in_conflict(rules.include))
        available[members.columns[members.entries(taken.nonzero()[0])[1]]] = False
        needy = needy & (taken == 0)
        earnings = weights.pairs.earnings(rules.include)
        gain, promise, base = gain + earnings, promise + earnings, weights.value(rules.include)
    contradictions.check_sizes(rules, available)

    items, needy_sets, bonus = available.nonzero()[0], needy.nonzero()[0], 0.0
    numbers = new_floats(rules.count, 2)
    numbers[0, : rules.count] = gain
    if len(needy_sets):
        covers = numbers[1, : rules.count]
        covers[:] = np.bincount(members.columns, needy[members.owners()], rules.count)
        contradictions.check_needy_sets(rules, needy, available, covers)
        bonus = _bonus(weights, covers)
    conflicts = _conflicts(rules)
    return Model(
        pairs=_pairs(weights, conflicts.any),
        conflicts=conflicts,
        open=pack(available),
        items=items,
        gain=numbers[0],
        promise=promise,
        base=base,
        min_size=max(0, rules.min_size - len(rules.include)),
        max_size=min(rules.largest_size - len(rules.include), len(items)),
        needy=needy_sets,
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
    sets_of = _NO_ROWS if len(table) else Rows.from_entries(count, sets.columns, sets.owners())
    conflicts = Conflicts(some, sets, sets_of, rules.conflicts, clique, compatible, table)
    if tabulated:
        tabulate(conflicts, new_bits(count))
    return conflicts


def _table_pays(count: int, listed_bytes: int) -> bool:
    return count**2 // 8 <= max(TABLE_BYTES, 2 * listed_bytes)

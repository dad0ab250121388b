"""A problem as adjacency lists, for the kernels whose moves cost O(degree)."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows
from coterie.problem.rules import Inequalities, Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs

_LARGEST_EXPANDED_SET = 32
_MOST_EXPANDED_ENTRIES = 2e7


class Adjacency(NamedTuple):
    """All items are free. Every rule but conflicts is a row ``lower <= C x <= upper``."""

    scores: Floats
    pairs: Rows
    halves: Floats
    """Half of what each of `pairs` earns."""
    dense: Floats
    """The same as a matrix, instead; or no rows."""
    conflicts: Rows
    clique: bool
    compatible: Rows
    rows_of: Rows
    costs: Floats
    """The entries of C, item by item."""
    lower: Floats
    upper: Floats
    min_size: int
    max_size: int
    """These two are among the rows as well."""
    shares: Floats
    """As `Inequalities.shares`."""


def adjacency(objective: PairObjective, rules: Rules, *, expand: bool) -> Adjacency:
    """For rules without included or excluded items. `expand` is as for `conflicts_and_rows`."""
    pairs, empty, dense = objective.pairs, Rows.empty(rules.count), np.zeros((0, 0))
    if isinstance(pairs, DensePairs):
        pairs, dense = SparsePairs(empty, np.zeros(0)), pairs.values
    assert isinstance(pairs, SparsePairs)
    conflicts, rows = conflicts_and_rows(rules, expand=expand)
    clique, compatible = rules.compatible is not None, rules.compatible or empty
    rows_of, costs = rows.by_item(rules.count)
    return Adjacency(
        scores=objective.scores,
        pairs=pairs.rows,
        halves=pairs.values,
        dense=dense,
        conflicts=conflicts,
        clique=clique,
        compatible=compatible,
        rows_of=rows_of,
        costs=costs,
        lower=rows.lower,
        upper=rows.upper,
        min_size=rules.min_size,
        max_size=rules.largest_size,
        shares=rows.shares(rules.count),
    )


def conflicts_and_rows(rules: Rules, *, expand: bool) -> tuple[Rows, Inequalities]:
    """The pairs that conflict; and sets, sizes, budgets, quotas and requirements as rows.

    With `expand`, small sets become conflicts, so that one move can exchange their items.
    """
    (members, exact, _), conflicts = rules.sets, rules.conflicts
    sizes = members.lengths()
    largest = _LARGEST_EXPANDED_SET * expand
    while np.square(sizes[sizes <= largest]).sum() > _MOST_EXPANDED_ENTRIES:
        largest //= 2
    small = sizes <= largest
    if len(entries := members.entries(np.flatnonzero(small))[1]):
        owners = members.owners()[entries]
        first = members.columns[entries].repeat(sizes[owners])
        second = members.columns[members.entries(owners)[1]]
        first, second = np.append(first, conflicts.owners()), np.append(second, conflicts.columns)
        conflicts = Rows.from_entries(rules.count, first[first != second], second[first != second])
    sets = Inequalities.counting(members, np.where(exact, 1, -np.inf), np.where(small, np.inf, 1))
    blocks = [sets.take(np.flatnonzero(exact | ~small)), rules.linear, *size_row(rules)]
    return conflicts, Inequalities.stacked(blocks)


def size_row(rules: Rules) -> list[Inequalities]:
    """The limits on the size, if they can be broken."""
    lower = rules.min_size or -np.inf
    upper = rules.largest_size if rules.largest_size < rules.count else np.inf
    if np.isinf(lower) and np.isinf(upper):
        return []
    everything: Indices = np.arange(rules.count)
    return [Inequalities.counting(Rows.from_lists([everything]), lower, upper)]

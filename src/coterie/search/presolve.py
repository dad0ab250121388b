"""From a `Problem` to a `Model`: make the forced choices, and explain plain contradictions."""

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from coterie.errors import InfeasibleError
from coterie.problem import Problem
from coterie.problem.arrays import Floats, Indices, Rows
from coterie.problem.names import listing
from coterie.problem.rules import Rules
from coterie.problem.weights import DensePairs, Weights
from coterie.search.kernels.relations import tabulate
from coterie.search.model import (
    DENSE,
    NO_PAIRS,
    SPARSE,
    Conflicts,
    Model,
    Pairs,
    new_bits,
    pack,
    padded,
)

TABLE_ITEMS = 8192
"""Up to this many items, conflicts are tabulated (8 MB). Beyond, each row is built when needed."""


def build_model(problem: Problem) -> Model:
    weights, rules = problem._weights, problem._rules
    sets = rules.sets
    included = np.zeros(rules.count, bool)
    included[rules.include] = True
    taken = sets.members.count_marked(included)
    available = ~included
    available[rules.exclude] = False
    if len(rules.include):
        _check_included(problem, taken)
        available &= ~_blocked_by_included(rules, taken)

    needy = sets.exact & (taken == 0)
    covers = np.zeros(rules.count)
    if needy.any():
        for k in np.flatnonzero(needy & (sets.members.count_marked(available) == 0))[:1]:
            refuse(f"{sets.labels[k]} needs one item, but none of its items can be chosen")
        covers += np.bincount(sets.members.columns, needy[sets.members.owners()], rules.count)
    _check_sizes(rules, available)

    items = np.flatnonzero(available)
    conflicts = _conflicts(rules)
    return Model(
        pairs=_pairs(weights, conflicts.any),
        conflicts=conflicts,
        open=pack(available),
        items=items,
        gain=padded(weights.scores + _earnings(weights, rules.include)),
        promise=weights.upside,
        base=weights.value(rules.include) if len(rules.include) else 0.0,
        min_size=max(0, rules.min_size - len(rules.include)),
        max_size=min(rules.largest_size - len(rules.include), len(items)),
        needy=np.flatnonzero(needy),
        covers=padded(covers),
        swing=weights.swing,
    )


def refuse(reason: str) -> NoReturn:
    raise InfeasibleError(f"No selection is possible: {reason}.")


def _check_included(problem: Problem, taken: Indices) -> None:
    rules, names = problem._rules, problem.names
    for item in np.intersect1d(rules.include, rules.exclude, assume_unique=True)[:1]:
        refuse(f"{listing([item], names)} must be both included and excluded")
    for k in np.flatnonzero(taken > 1)[:1].tolist():
        both = listing(np.intersect1d(rules.sets.members.row(k), rules.include)[:2], names)
        refuse(f"{both} must both be included, but {rules.sets.labels[k]} allows only one")
    for item in rules.include[_in_conflict(rules, rules.include)[rules.include]][:1]:
        other = rules.include[_in_conflict(rules, np.array([item]))[rules.include]][0]
        refuse(f"{listing([item, other], names)} must both be included, but they conflict")


def _in_conflict(rules: Rules, items: Indices) -> NDArray[np.bool_]:
    """Which items are in a pairwise conflict with one of `items`."""
    blocked = np.zeros(rules.count, bool)
    blocked[rules.conflicts.columns[rules.conflicts.entries(items)[1]]] = True
    if rules.compatible is not None:
        friends = rules.compatible.columns[rules.compatible.entries(items)[1]]
        blocked |= np.bincount(np.append(friends, items), minlength=rules.count) < len(items)
    return blocked


def _blocked_by_included(rules: Rules, taken: Indices) -> NDArray[np.bool_]:
    blocked, members = _in_conflict(rules, rules.include), rules.sets.members
    blocked[members.columns[members.entries(np.flatnonzero(taken))[1]]] = True
    return blocked


def _check_sizes(rules: Rules, available: NDArray[np.bool_]) -> None:
    included, least, most = len(rules.include), rules.min_size, rules.max_size
    if most is not None and least > most:
        refuse(f"the size must be at least {least} and at most {most}")
    if most is not None and included > most:
        refuse(f"{included} items must be included, but the size must be at most {most}")
    members = rules.sets.members
    if least > included:
        # Each item is filed under one of its sets, if it has any, and a set yields one item.
        home = np.arange(rules.count) + len(rules.sets.labels)
        home[members.columns] = members.owners()
        room = included + np.count_nonzero(np.bincount(home[available]))
        if room < least:
            refuse(f"the size must be at least {least}, but at most {room} items can be chosen")
    if most is not None and rules.sets.exact.any():
        exact = members.columns[rules.sets.exact[members.owners()]]
        needed = -(-int(rules.sets.exact.sum()) // int(np.bincount(exact).max()))
        if needed > most:
            refuse(f"the exactly-one sets need {needed} items, but the size must be at most {most}")


def _earnings(weights: Weights, included: Indices) -> Floats | float:
    """What each item earns with the included ones."""
    pairs, count = weights.pairs, len(weights.scores)
    if not len(included):
        return 0.0
    if isinstance(pairs, DensePairs):
        return 2 * pairs.matrix[included, :count].sum(axis=0)  # type: ignore[no-any-return]
    positions = pairs.rows.entries(included)[1]
    return 2.0 * np.bincount(pairs.rows.columns[positions], pairs.values[positions], count)


def _pairs(weights: Weights, overlap: bool) -> Pairs:
    pairs = weights.pairs
    if isinstance(pairs, DensePairs):
        return Pairs(DENSE, pairs.matrix, Rows.empty(0), np.zeros(0), overlap)
    kind = SPARSE if len(pairs.values) else NO_PAIRS
    return Pairs(kind, np.zeros((0, 0)), pairs.rows, pairs.values, overlap)


def _conflicts(rules: Rules) -> Conflicts:
    count, sets, clique = rules.count, rules.sets.members, rules.compatible is not None
    some = clique or len(sets.columns) + len(rules.conflicts.columns) > 0
    rows = 1 if not some else count if count <= TABLE_ITEMS else 0
    sets_of = Rows.empty(0 if rows else count)
    if len(sets.columns) and not rows:
        sets_of = Rows.from_entries(count, sets.columns, sets.owners())
    compatible = rules.compatible or Rows.empty(0)
    table = new_bits(count, rows)
    conflicts = Conflicts(some, sets, sets_of, rules.conflicts, clique, compatible, table)
    if some and rows:
        tabulate(conflicts, new_bits(count))
    return conflicts

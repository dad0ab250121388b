"""From a `Problem` to a `Model`: make the forced choices, and explain plain contradictions."""

import math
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
    new_floats,
    pack,
)

TABLE_ITEMS = 8192
"""Up to this many items, conflicts are tabulated (8 MB). Beyond, each row is built when needed."""

_NO_ROWS, _NO_VALUES, _NO_MATRIX = Rows.empty(0), np.zeros(0), np.zeros((0, 0))


def build_model(problem: Problem) -> Model:
    weights, rules = problem._weights, problem._rules
    available, needy = np.ones(rules.count, bool), rules.sets.exact
    available[rules.exclude] = False
    gain, promise, base = weights.scores, weights.upside, 0.0
    if len(rules.include):
        included = np.zeros(rules.count, bool)
        included[rules.include] = True
        taken = rules.sets.members.count_marked(included)
        _check_included(problem, taken)
        available &= ~(included | _blocked_by_included(rules, taken))
        needy = needy & (taken == 0)
        earnings = _earnings(weights, rules.include)
        gain, promise, base = gain + earnings, promise + earnings, weights.value(rules.include)

    items, needy_sets = available.nonzero()[0], needy.nonzero()[0]
    numbers = new_floats(rules.count, 2)
    numbers[0, : rules.count] = gain
    if len(needy_sets):
        numbers[1, : rules.count] = _covers(rules, needy, available)
    _check_sizes(rules, available)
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
        swing=weights.swing,
    )


def _covers(rules: Rules, needy: NDArray[np.bool_], available: NDArray[np.bool_]) -> Floats:
    members, most = rules.sets.members, rules.max_size
    for k in np.flatnonzero(needy & (members.count_marked(available) == 0))[:1]:
        refuse(f"{rules.sets.labels[k]} needs one item, but none of its items can be chosen")
    covers = np.bincount(members.columns, needy[members.owners()], rules.count)
    needed = len(rules.include) + math.ceil(needy.sum() / covers[available].max())
    if most is not None and needed > most:
        refuse(f"the exactly-one sets need {needed} items, but the size must be at most {most}")
    return covers  # type: ignore[return-value]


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
    if least > included:
        room = included + _room(rules, available)
        if room < least:
            refuse(f"the size must be at least {least}, but at most {room} items can be chosen")


def _room(rules: Rules, available: NDArray[np.bool_]) -> int:
    """File each item under one of its sets, if it has any: a set yields one item at most."""
    members = rules.sets.members
    if not len(members.columns):
        return int(np.count_nonzero(available))
    home = np.arange(rules.count) + len(rules.sets.labels)
    home[members.columns] = members.owners()
    return int(np.count_nonzero(np.bincount(home[available])))


def _earnings(weights: Weights, included: Indices) -> Floats:
    """What each item earns with the included ones."""
    pairs, count = weights.pairs, len(weights.scores)
    if isinstance(pairs, DensePairs):
        return 2 * pairs.matrix[included, :count].sum(axis=0)  # type: ignore[no-any-return]
    positions = pairs.rows.entries(included)[1]
    halves = np.bincount(pairs.rows.columns[positions], pairs.values[positions], count)
    return 2 * halves.astype(np.float64)


def _pairs(weights: Weights, overlap: bool) -> Pairs:
    pairs = weights.pairs
    if isinstance(pairs, DensePairs):
        return Pairs(DENSE, pairs.matrix, _NO_ROWS, _NO_VALUES, overlap)
    kind = SPARSE if len(pairs.values) else NO_PAIRS
    return Pairs(kind, _NO_MATRIX, pairs.rows, pairs.values, overlap)


def _conflicts(rules: Rules) -> Conflicts:
    count, sets, clique = rules.count, rules.sets.members, rules.compatible is not None
    some = clique or len(sets.columns) + len(rules.conflicts.columns) > 0
    rows = 1 if not some else count if count <= TABLE_ITEMS else 0
    sets_of = _NO_ROWS
    if not rows:
        sets_of = Rows.from_entries(count, sets.columns, sets.owners())
    compatible = rules.compatible or _NO_ROWS
    table = new_bits(count, rows)
    conflicts = Conflicts(some, sets, sets_of, rules.conflicts, clique, compatible, table)
    if some and rows:
        tabulate(conflicts, new_bits(count))
    return conflicts

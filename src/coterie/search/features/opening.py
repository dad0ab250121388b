"""Selections to start from, or the proof that there is none."""

import sys

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.problem import assembled
from coterie.problem.weights import PairObjective
from coterie.search.context import Search
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.picks import fill
from coterie.search.features.scan import Late
from coterie.search.solver import subsearch


def first_selection(search: Search, indexed: IndexedProblem, merits: Floats) -> Indices:
    """The items of most merit if they keep the rules, and otherwise the ordinary search's repair.

    Whether the rules can hold does not depend on the pairs, so that search runs without them.
    """
    selected = fill(indexed, merits)
    if not indexed.rules.allows(selected) and indexed.rules.sets.exact.any():
        selected = fill(indexed, merits, _covering(indexed, merits))
    if indexed.rules.allows(selected):
        return selected
    scaled = merits / (np.abs(merits).max() or 1.0)
    plain = assembled(PairObjective.from_matrix(scaled), indexed.rules, search.problem.names)
    return subsearch(
        plain,
        method="auto",
        time_limit=search.settings.time_limit,
        target=-sys.float_info.max,
        seed=search.settings.seed,
        start=selected,
    ).selected


def _covering(indexed: IndexedProblem, merits: Floats) -> Indices:
    """For exactly-one sets that overlap: the best item still open in each, smallest set first."""
    include, members = indexed.rules.include, indexed.rules.sets.members
    available, unmet, chosen = indexed.open_beside(include), indexed.unmet(include), [include]
    uncovered = np.flatnonzero(unmet)
    for k in uncovered[np.argsort(members.lengths()[uncovered], kind="stable")].tolist():
        items = members.row(k)
        if len(items := items[available[items]]):
            chosen.append(items[[merits[items].argmax()]].astype(np.int64))
            available[indexed.rivals(chosen[-1])] = False
    return np.sort(np.concatenate(chosen))


def greedy(indexed: IndexedProblem, late: Late) -> Indices:
    """Keep adding the item that gains most. The result may be too small, or leave a set unmet."""
    pairs, rules, selected = indexed.pairs, indexed.rules, indexed.rules.include
    gains = np.where(indexed.open_beside(selected), indexed.gains(selected), -np.inf)
    while len(selected) < rules.largest_size and not late():
        item = gains.argmax()
        if gains[item] <= (-np.inf if len(selected) < rules.min_size else 0.0):
            break
        selected = np.append(selected, item)
        # A unit vector lets the pass stay in the features' precision without overflowing.
        length = np.sqrt(pairs.squares[item]) or np.float64(1)
        unit = (pairs.vectors[item] / length).astype(pairs.vectors.dtype)
        gains += pairs.scale * length * np.einsum("ij,j->i", pairs.vectors, unit)
        gains[indexed.rivals(selected[-1:])] = -np.inf
    return np.sort(selected)

"""Selections to start from, or the proof that there is none."""

import sys

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.problem import Problem, assembled
from coterie.problem.weights import PairObjective
from coterie.search.driver import Search
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.picks import fill
from coterie.search.features.scan import Late
from coterie.search.methods import Settings
from coterie.search.result import uninterrupted


def first_selection(
    problem: Problem, catalogue: Catalogue, merits: Floats, settings: Settings
) -> Indices:
    """The items of most merit if they keep the rules, and otherwise the ordinary search's repair.

    Whether the rules can hold does not depend on the pairs, so that search runs without them.
    """
    selected = fill(catalogue, merits)
    if not catalogue.is_valid(selected):
        selected = fill(catalogue, merits, _covering(catalogue, merits))
    if catalogue.is_valid(selected):
        return selected
    scaled = merits / (np.abs(merits).max() or 1.0)
    plain = assembled(PairObjective.from_matrix(scaled), problem.rules, problem.names)
    anything = Settings(
        "tabu",
        settings.time_limit,
        target=-sys.float_info.max,
        seed=settings.seed,
        start=selected,
        quiet=True,
    )
    return uninterrupted(Search(plain, anything).run()).selected


def _covering(catalogue: Catalogue, merits: Floats) -> Indices:
    """For exactly-one sets that overlap: the best item still open in each, smallest set first."""
    include, members = catalogue.rules.include, catalogue.rules.sets.members
    available, unmet, chosen = catalogue.open_beside(include), catalogue.unmet(include), [include]
    needy = np.flatnonzero(unmet)
    for k in needy[np.argsort(members.lengths()[needy], kind="stable")].tolist():
        items = members.row(k)
        if len(items := items[available[items]]):
            chosen.append(items[[merits[items].argmax()]].astype(np.int64))
            available[catalogue.rivals(chosen[-1])] = False
    return np.sort(np.concatenate(chosen))


def greedy(catalogue: Catalogue, late: Late) -> Indices:
    """Keep adding the item that gains most. The result may be too small, or leave a set unmet."""
    pairs, rules, selected = catalogue.pairs, catalogue.rules, catalogue.rules.include
    gains = np.where(catalogue.open_beside(selected), catalogue.gains(selected), -np.inf)
    while len(selected) < rules.largest_size and not late():
        item = gains.argmax()
        if gains[item] <= (-np.inf if len(selected) < rules.min_size else 0.0):
            break
        selected = np.append(selected, item)
        # A unit vector lets the pass stay in the features' precision without overflowing.
        length = np.sqrt(pairs.squares[item]) or np.float64(1)
        unit = (pairs.vectors[item] / length).astype(pairs.vectors.dtype)
        gains += pairs.scale * length * np.einsum("ij,j->i", pairs.vectors, unit)
        gains[catalogue.rivals(selected[-1:])] = -np.inf
    return np.sort(selected)

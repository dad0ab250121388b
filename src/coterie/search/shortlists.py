"""For engines that work among a few of many items: a valid selection to start from, and the few."""

import math

import numpy as np

from coterie._base.arrays import Floats, Indices, distinct, largest
from coterie.problem import assembled
from coterie.problem.rules import LINEAR, Rules
from coterie.problem.weights import PairObjective
from coterie.search.context import Search
from coterie.search.solver import subsearch

_MOST_ROWS = 300


def valid_selection(search: Search, wanted: Indices, filler: float) -> Indices:
    """`wanted` if that is valid, and else a valid selection with many of its items.

    Each other item is worth `filler`, against 1. Raises `Contradiction` if the rules clash.
    """
    rules, settings = search.problem.rules, search.settings
    if rules.allows(wanted):
        return wanted
    scores = PairObjective.from_matrix(np.where(rules.mask(wanted), 1.0, filler))
    problem, seconds = assembled(scores, rules, range(rules.count)), search.run.seconds_left()
    found = subsearch(
        problem,
        method="exact" if settings.method == "exact" and rules.compatible is None else "auto",
        time_limit=max(seconds, 1e-3) if seconds < math.inf else None,
        seed=settings.seed,
        expired=settings.expired,
        callback=lambda result: True,
    )
    return np.asarray(found.selected)


def shortlist(rules: Rules, items: Indices, merits: Floats, count: int) -> Indices:
    """About `count` of the sorted `items`: those of most merit, overall and under each rule."""
    if len(items) <= count:
        return items
    if not (rules.kinds & LINEAR or rules.sets.exact.any()):
        return items[largest(merits, count)]
    ranks = np.full(rules.count, np.inf)
    ranks[items[np.argsort(-merits, kind="stable")]] = 1 + np.arange(len(items))
    dearness = rules.linear.shares(rules.count)[items] ** 2
    listed = [
        items[largest(merits, count // 2)],
        items[largest(-ranks[items] * dearness, count // 4)],
    ]
    groups = rules.quotas.rows.members.stacked(
        rules.sets.members.take(np.flatnonzero(rules.sets.exact))
    )
    rows = min(len(groups.starts) - 1, _MOST_ROWS)
    for row in range(rows):
        own = groups.row(row)[ranks[groups.row(row)] < np.inf]
        listed.append(own[largest(-ranks[own], 1 + count // 4 // rows)].astype(np.int64))
    return distinct(np.concatenate(listed))

"""Annealing for facility location. A move tries one site in the place of each open one at once.

Each client knows its two nearest open sites, as in FasterPAM (Schubert and Rousseeuw, 2021).
Conflicts and sizes are never broken. Other rows may be, at a penalty that rises while they are.
"""

from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie._jit import inline, kernel
from coterie._jit.random import chance
from coterie._jit.simd import LANES, at_least, load, lowest_bit, natural
from coterie.search.adjacency import Adjacency

NOW = np.dtype(
    [
        ("random", "i8"),
        ("site", "i8"),  # The next to try.
        ("size", "i8"),
        ("flips", "i8"),
        ("broken", "i8"),
        ("value", "f8"),
        ("best", "f8"),
        ("temperature", "f8"),
        ("cooling", "f8"),  # What each move takes off the temperature.
        ("slope", "f8"),  # The sum of the losses of the moves that were refused, ...
        ("refused", "i8"),  # ... and their number.
    ]
)

_GROWTH = 1.01


class Sites(NamedTuple):
    costs: Floats
    """For each site, what each client would pay there. Rows are padded with zeros."""
    caps: Floats
    """What each client pays at most, at a site that is open anyway."""
    rules: Adjacency


class Plan(NamedTuple):
    opened: Indices
    """The open sites come first."""
    slot: Indices
    """Each site's position there, or -1."""
    blockers: Indices
    first: Floats
    second: Floats
    nearest: Indices
    """For each client, the slots of its two nearest open sites. The last stands for its cap."""
    loss: Floats
    """For each slot, what its clients would pay more without it."""
    scratch: Floats
    loads: Floats
    penalties: Floats
    best: Mask
    now: Any


@kernel
def anneal(sites: Sites, plan: Plan, moves: int, forced: Indices) -> None:
    """Open or close the `forced` sites, and then make so many moves."""
    now, rules, count = plan.now, sites.rules, len(plan.slot)
    for move in range(-len(forced), moves):
        site, other = forced[move] if move < 0 else now.site, -1
        if move >= 0:
            now.site = site + 1 if site + 1 < count else 0
            now.temperature = max(now.temperature - now.cooling, 0.0)
            change, other = _best_move(sites, plan, natural(site))
            if not change > now.temperature * np.log((chance(now) + 1) / 2.0**32) + 1e-13 * abs(
                now.value
            ):
                site = other = -1
                if change > -np.inf:
                    now.slope, now.refused = now.slope - change, now.refused + 1
            if len(rules.lower) and not chance(now) & 15:
                _adapt_penalties(rules, plan)
        for k in range(2):
            if (other if k else site) >= 0:
                _flip(sites, plan, natural(other if k else site))
        valid = not now.broken and rules.min_size <= now.size <= rules.max_size
        if valid and move >= -1 and now.value > now.best:
            now.best = now.value
            for k in range(count):
                plan.best[k] = plan.slot[k] >= 0


@inline
def _best_move(sites: Sites, plan: Plan, site: int) -> tuple[float, int]:
    """The gain of closing an open site; or of opening another, with the best one to close or -1."""
    rules, size, loss = sites.rules, plan.now.size, plan.scratch
    if plan.slot[site] >= 0:
        gain = (
            -rules.scores[site] - plan.loss[plan.slot[site]] - _shift(rules, plan, site, -1, True)
        )
        return gain if size > rules.min_size else -np.inf, -1
    if plan.blockers[site] > 1:
        return -np.inf, -1
    for k in range(size):
        loss[k] = plan.loss[k]
    gain, costs = rules.scores[site], sites.costs[site]
    for block in range(0, len(costs), LANES):
        closer = at_least(load(costs, block), load(plan.second, block)) ^ 0xFF
        while closer:
            client = natural(block + lowest_bit(closer))
            closer &= closer - 1
            gain += max(plan.first[client] - costs[client], 0.0)
            saved = plan.second[client] - max(plan.first[client], costs[client])
            loss[natural(plan.nearest[client, 0])] -= saved
    gain -= _shift(rules, plan, site, 1, False)
    best, closed = gain if size < rules.max_size and not plan.blockers[site] else -np.inf, -1
    # The best site to close is mostly a neighbour, so picks would never move to another region.
    spared = chance(plan.now) if plan.now.temperature > 0 and chance(plan.now) & 1 else 0
    for k in range(size):
        other = natural(plan.opened[k])
        change = gain - loss[k] - rules.scores[other]
        if len(rules.lower):
            change -= _shift(rules, plan, other, -1, True)
        better = change > best and not spared >> (k & 31) & 1
        if better and (not plan.blockers[site] or _conflict(rules, site, other)):
            best, closed = change, other
    _shift(rules, plan, site, -1, False)
    return best, closed


@inline
def _conflict(rules: Adjacency, site: int, other: int) -> bool:
    found = False
    for k in range(rules.conflicts.starts[site], rules.conflicts.starts[site + 1]):
        found |= rules.conflicts.columns[natural(k)] == other
    return found


@inline
def _shift(rules: Adjacency, plan: Plan, site: int, sign: int, trial: bool) -> float:
    """Add a site's costs to the rows, or take them off, unless on `trial`. Return the penalty."""
    rise = 0.0
    for k in range(natural(rules.rows_of.starts[site]), natural(rules.rows_of.starts[site + 1])):
        row = natural(rules.rows_of.columns[k])
        after = plan.loads[row] + sign * rules.costs[k]
        old, new = _excess(rules, row, plan.loads[row]), _excess(rules, row, after)
        rise += plan.penalties[row] * (new - old)
        if not trial:
            plan.loads[row] = after
            plan.now.broken += int(new > 0) - int(old > 0)
    return rise


@inline
def _excess(rules: Adjacency, row: int, load: float) -> float:
    return float(max(load - rules.upper[row], rules.lower[row] - load, 0.0))


@inline
def _adapt_penalties(rules: Adjacency, plan: Plan) -> None:
    for row in range(len(plan.loads)):
        if _excess(rules, row, plan.loads[row]) > 0:
            plan.penalties[row] = min(plan.penalties[row] * _GROWTH**3, 1e200)
        elif not plan.now.broken:
            plan.penalties[row] = max(plan.penalties[row] / _GROWTH, 1e-200)


@inline
def _flip(sites: Sites, plan: Plan, site: int) -> None:
    rules, now, nearest, gone = sites.rules, plan.now, plan.nearest, plan.slot[site]
    sign, last, cap = -1 if gone >= 0 else 1, plan.now.size - 1, len(plan.slot)
    now.value += sign * rules.scores[site]
    now.size += sign
    now.flips += 1
    _shift(rules, plan, site, sign, False)
    for k in range(rules.conflicts.starts[site], rules.conflicts.starts[site + 1]):
        plan.blockers[rules.conflicts.columns[natural(k)]] += sign
    if gone >= 0:
        plan.opened[gone], plan.slot[plan.opened[last]] = plan.opened[last], gone
        plan.slot[site] = -1
    else:
        plan.opened[last + 1], plan.slot[site] = site, last + 1
    for k in range(now.size):
        plan.loss[k] = 0.0
    for client in range(len(nearest)):
        begin, before = now.size - (gone < 0), plan.first[client]
        if gone >= 0 and (nearest[client, 0] == gone or nearest[client, 1] == gone):
            plan.first[client] = plan.second[client] = sites.caps[client]
            nearest[client, 0], nearest[client, 1], begin = cap, cap, 0
        elif gone >= 0:
            for rank in range(2):
                nearest[client, rank] = (
                    gone if nearest[client, rank] == last else nearest[client, rank]
                )
        for k in range(begin, now.size):
            cost = sites.costs[natural(plan.opened[natural(k)]), client]
            if cost < plan.first[client]:
                plan.second[client], nearest[client, 1] = plan.first[client], nearest[client, 0]
                plan.first[client], nearest[client, 0] = cost, k
            elif cost < plan.second[client]:
                plan.second[client], nearest[client, 1] = cost, k
        now.value += before - plan.first[client]
        plan.loss[natural(nearest[client, 0])] += plan.second[client] - plan.first[client]

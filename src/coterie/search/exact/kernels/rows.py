"""Budgets, quotas and requirements at a node. With None for them, all this compiles to nothing."""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline
from coterie._jit.simd import natural
from coterie.problem.rules import Inequalities

BROKEN, OPEN, KEPT = range(3)
"""No choice of free items can keep the rows; some may; the chosen items alone do."""

_BISECTIONS = 14
_ROUNDING = 1e-12


@inline
def has_rows(rows: Inequalities | None) -> bool:
    return rows is not None


@inline
def row_work(rows: Inequalities | None) -> int:
    """The rough nanoseconds that they add to a node."""
    if rows is None:
        return 0
    return 2 * _BISECTIONS * len(rows.costs)


@inline
def propagate(rows: Inequalities | None, chosen: Bits, free: Bits) -> int:
    """Rule out the free items that no valid selection can hold, and judge the node."""
    verdict = KEPT
    if rows is not None:
        members, costs = rows.members, rows.costs
        for row in range(len(rows.lower)):
            load = least = most = 0.0
            for k in range(natural(members.starts[row]), natural(members.starts[row + 1])):
                load += costs[k] if bitsets.has(chosen, members.columns[k]) else 0.0
                if bitsets.has(free, members.columns[k]):
                    least, most = least + min(costs[k], 0.0), most + max(costs[k], 0.0)
            spare, surplus = rows.upper[row] - load - least, load + most - rows.lower[row]
            if spare < 0 or surplus < 0:
                return BROKEN
            if not rows.lower[row] <= load <= rows.upper[row]:
                verdict = OPEN
            for k in range(natural(members.starts[row]), natural(members.starts[row + 1])):
                if costs[k] > spare or -costs[k] > surplus:
                    bitsets.put(free, members.columns[k], False)
    return verdict


@inline
def knapsack_bound(
    rows: Inequalities | None, chosen: Bits, free: Bits, worth: Floats, counting: bool
) -> float:
    """The most that free items add within any one upper limit: their `worth`, or their count.

    Every price on a row gives a Lagrangian bound, and the lowest is sought by bisection.
    """
    bound = np.inf
    if rows is not None:
        members, costs, total = rows.members, rows.costs, 0.0
        item = bitsets.next_member(free, 0)
        while item >= 0:
            total += 1.0 if counting else max(worth[item], 0.0)
            item = bitsets.next_member(free, item + 1)
        for row in range(len(rows.lower)):
            begin, end = natural(members.starts[row]), natural(members.starts[row + 1])
            room = rows.upper[row]
            for k in range(begin, end):
                room -= costs[k] if bitsets.has(chosen, members.columns[k]) else 0.0
            low, high = 0.0, total / max(room, 1.0)
            for _ in range(_BISECTIONS if end - begin > 2 and room < np.inf else 0):
                price, demand = (low + high) / 2, 0.0
                value, size = total + price * room, total + price * abs(room)
                for k in range(begin, end):
                    item = natural(members.columns[k])
                    if bitsets.has(free, item):
                        own = 1.0 if counting else worth[item]
                        value += max(own - price * costs[k], 0.0) - max(own, 0.0)
                        size += price * abs(costs[k])
                        demand += costs[k] if own > price * costs[k] else 0.0
                bound = min(bound, value + _ROUNDING * size)
                low, high = (price, high) if demand > room else (low, price)
    return bound

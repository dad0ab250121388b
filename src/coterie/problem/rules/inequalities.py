"""Sparse linear inequalities over the chosen items, and their form in whole numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask, Rows, stable_order

_CONTEXT = Context(prec=30)
_DIGITS = 15
"""Sums of whole numbers with so many digits are exact in float64."""


class Inequalities(NamedTuple):
    """``lower <= C x <= upper``, where row r of C holds `costs` at the items ``members.row(r)``."""

    members: Rows
    costs: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def counting(cls, members: Rows, lower: Floats | float, upper: Floats | float) -> Inequalities:
        """Limits on how many members of each row are chosen."""
        zeros = np.zeros(len(members.starts) - 1)
        return cls(members, np.ones(len(members.columns)), zeros + lower, zeros + upper)

    @classmethod
    def different_from(cls, selected: Indices, count: int, difference: int) -> Inequalities:
        """The row that makes a selection differ from this one in at least so many items."""
        costs = np.ones(count)
        costs[selected] = -1
        limits = np.full(1, float(difference - len(selected))), np.full(1, np.inf)
        return cls(Rows.from_lists([np.arange(count)]), costs, *limits)

    @classmethod
    def stacked(cls, blocks: Sequence[Inequalities]) -> Inequalities:
        members = Rows.empty(0)
        for block in blocks:
            members = members.stacked(block.members)
        costs, lower, upper = (np.concatenate([[], *(b[k] for b in blocks)]) for k in (1, 2, 3))
        return cls(members, costs, lower, upper)

    def sums(self, per_entry: Floats) -> Floats:
        """The sum of each row's entries."""
        return np.bincount(self.members.owners(), per_entry, len(self.lower)).astype(np.float64)

    def loads(self, chosen: Mask) -> Floats:
        return self.sums(self.costs * chosen[self.members.columns])

    def shares(self, count: int) -> Floats:
        """Per item: 1, plus `count` times the share of all upper limits that it uses."""
        limits = np.where(self.upper > 0, self.upper, np.inf)[self.members.owners()]
        used = np.bincount(self.members.columns, np.maximum(self.costs, 0) / limits, count)
        return 1.0 + count * used.astype(np.float64)

    def take(self, rows: Indices) -> Inequalities:
        costs = self.costs[self.members.entries(rows)[1]]
        return Inequalities(self.members.take(rows), costs, self.lower[rows], self.upper[rows])

    def restricted(self, positions: Indices, fixed: Mask) -> Inequalities:
        """Over items renamed by `positions`, where -1 drops one, given the `fixed` ones.

        Limits that no selection can break become infinite, and rows with two such are dropped.
        """
        members, stored = self.members.restricted(np.arange(len(self.lower)), positions)
        loads = self.loads(fixed)
        part = Inequalities(members, self.costs[stored], self.lower - loads, self.upper - loads)
        part.lower[part.lower <= part.sums(np.minimum(part.costs, 0))] = -np.inf
        part.upper[part.upper >= part.sums(np.maximum(part.costs, 0))] = np.inf
        return part.take(np.flatnonzero(np.isfinite(part.lower) | np.isfinite(part.upper)))

    def by_item(self, count: int) -> tuple[Rows, Floats]:
        """The rows that each of `count` items is in, and its cost in each."""
        order = stable_order(self.members.columns)
        items, rows = self.members.columns[order], self.members.owners()[order]
        return Rows.from_sorted(count, items, rows), self.costs[order]

    def in_whole_numbers(self, *, cautious: bool = False) -> tuple[Inequalities, bool]:
        """Each row times a power of ten, so that engines sum it exactly; and whether that is exact.

        Costs with more digits than fit are rounded so that every valid selection stays valid or,
        if `cautious`, so that no invalid one becomes valid.
        """
        blocks, exact = [], True
        for row in range(len(self.lower)):
            one = self.take(np.array([row]))
            power, costs, rounded = _scaled(one.costs)
            lower = _scaled_limit(one.lower, power, math.ceil)
            upper = _scaled_limit(one.upper, power, math.floor)
            if not rounded.any():
                blocks.append(Inequalities(one.members, costs, lower, upper))
                continue
            exact, shift, free = False, rounded * (1 if cautious else -1), np.full(1, np.inf)
            sides = (costs + shift, -free, upper), (costs - shift, lower, free)
            blocks += [Inequalities(one.members, *s) for s in sides if np.isfinite(s[1:]).any()]
        return Inequalities.stacked(blocks), exact


def _scaled(costs: Floats) -> tuple[int, Floats, Mask]:
    """The least power of ten that makes the costs whole, the costs so, and which had to round."""
    most = _DIGITS - math.ceil(math.log10(np.abs(costs).sum() or 1.0))
    for power in range(min(0, most), min(most, 300) + 1):
        scale = 10.0 ** abs(power)
        whole = np.rint(costs * scale if power >= 0 else costs / scale)
        rounded = (whole / scale if power >= 0 else whole * scale) != costs
        # Higher powers of ten are not exact in float64, so that comparison could mislead.
        rounded |= abs(power) > 22
        if not rounded.any():
            break
    return power, whole, rounded


def _scaled_limit(limit: Floats, power: int, to_whole: Callable[[Decimal], int]) -> Floats:
    if np.isinf(limit[0]):
        return limit
    whole = to_whole(Decimal(repr(float(limit[0]))).scaleb(power, _CONTEXT))
    return np.array([float(max(-(2**53), min(whole, 2**53)))])

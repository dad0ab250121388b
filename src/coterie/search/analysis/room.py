"""What the rules leave room for, beside a valid selection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices, Mask
from coterie.problem.rules import Rules

NOBODY, _SEVERAL = -1, -2


class Room:
    def __init__(self, rules: Rules, selected: Indices) -> None:
        self._rules, self._selected, members = rules, selected, rules.sets.members
        self.blocker = _blockers(rules, selected)
        exact = members.columns[rules.sets.exact.repeat(members.lengths())]
        self.covers = np.bincount(exact, minlength=rules.count)
        """How many exactly-one sets each item is in; -1 if it is included, and so has no equal."""
        self.covers[rules.include] = -1

    def substitutes(self, old: int) -> Mask:
        """Which items could take the place of a chosen one. This is a pass over all rows."""
        rules, rows = self._rules, self._rules.linear
        owners, columns, chosen = (
            rows.members.owners(),
            rows.members.columns,
            rules.mask(self._selected),
        )
        chosen[old] = False
        loads = rows.loads(chosen)
        broken, after = (loads < rows.lower) | (loads > rows.upper), loads[owners] + rows.costs
        breaks = (after < rows.lower[owners]) | (after > rows.upper[owners])
        fits: Mask = (
            np.bincount(columns, 1.0 * breaks - broken[owners], rules.count) == -broken.sum()
        )
        fits &= (self.blocker == NOBODY) | (self.blocker == old)
        fits &= self.covers == self.covers[old]
        return fits

    def best(self, old: int, substitutes: Indices, gains: Floats) -> int:
        """The position of the best of them, or -1. Under a rounded budget, some may not fit."""
        rules, rest = self._rules, self._selected[self._selected != old]
        order = np.argsort(-gains, kind="stable").tolist()
        return next(
            (
                k
                for k in order
                if not rules.rounded or rules.allows(np.append(rest, substitutes[k]))
            ),
            -1,
        )


def _blockers(rules: Rules, selected: Indices) -> Indices:
    """For each item, the one chosen item that keeps it out; else `NOBODY` or `_SEVERAL`."""
    count, members = rules.count, rules.sets.members
    chosen = np.zeros(count, bool)
    chosen[selected] = True
    held = np.flatnonzero(chosen[members.columns])
    sets = members.starts.searchsorted(held, "right") - 1
    owners, positions = rules.conflicts.entries(selected)
    blocking: list[NDArray[Any]] = [members.columns[held].repeat(members.lengths()[sets]), owners]
    blocked: list[NDArray[Any]] = [members.columns[members.entries(sets)[1]]]
    blocked.append(rules.conflicts.columns[positions])
    barred = [selected, rules.exclude]
    if rules.compatible is not None:
        owners, positions = rules.compatible.entries(selected)
        friends = rules.compatible.columns[positions]
        strangers = len(selected) - np.bincount(friends, minlength=count)
        blocked.append(np.flatnonzero(strangers == 1))
        blocking.append(selected.sum() - np.bincount(friends, owners, count)[blocked[-1]])
        barred.append(np.flatnonzero(strangers > 1))
    items, by = np.concatenate(blocked), np.concatenate(blocking).astype(np.int64)
    blocker = np.full(count, NOBODY)
    blocker[items] = by
    blocker[np.concatenate([items[blocker[items] != by], *barred])] = _SEVERAL
    return blocker

"""A problem as kernels see it: tagged tuples of flat arrays, with the forced choices made."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices, Rows

NO_PAIRS, DENSE, SPARSE = range(3)


class Pairs(NamedTuple):
    """The off-diagonal weights. `kind` says which fields hold them; the others are empty."""

    kind: int
    dense: Floats
    rows: Rows
    values: Floats
    overlap: bool
    """Whether a pair may have a weight and conflict as well."""


class Conflicts(NamedTuple):
    """Which items cannot be chosen together."""

    any: bool
    sets: Rows
    sets_of: Rows
    """The sets of each item; needed only without a table."""
    listed: Rows
    clique: bool
    compatible: Rows
    table: Bits
    """A bitset per item; one empty bitset if nothing conflicts; no rows if it would be large."""


class Model(NamedTuple):
    """What is left to decide. Kernels choose among the `open` items only.

    The included items are folded into `gain` and `base`, and sizes do not count them.
    """

    pairs: Pairs
    conflicts: Conflicts
    open: Bits
    items: Indices
    """The open items again, as a list."""
    gain: Floats
    """What each item adds to the included ones."""
    max_gain: Floats
    """The most that each item can add to any selection."""
    base: float
    """The value of the included items."""
    min_size: int
    max_size: int
    uncovered: Indices
    """The exactly-one sets that hold no included item."""
    covers: Floats
    """How many of those sets each item is in."""
    bonus: float
    """What covering one of them is made to seem worth."""


def flip_work(model: Model) -> float:
    """The rough nanoseconds of adding an item. They follow from sizes, never from a clock."""
    conflicts = model.conflicts
    cost = len(model.gain) * (0.25 if model.pairs.kind == DENSE else 0.025)
    if not len(conflicts.table):
        set_sizes = conflicts.sets.lengths()[conflicts.sets_of.columns]
        cost += np.bincount(conflicts.sets_of.owners(), set_sizes, 1).max()
        for rows in (conflicts.listed, conflicts.compatible):
            cost += rows.lengths().max(initial=0)
    return float(cost)


class SideRows(NamedTuple):
    """Inequalities over the open items, in whole numbers, stored both by row and by item."""

    members: Rows
    costs: Floats
    lower: Floats
    upper: Floats
    rows_of: Rows
    item_costs: Floats

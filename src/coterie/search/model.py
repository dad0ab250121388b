"""A problem as kernels see it: tagged tuples of flat arrays, with the forced choices made."""

from typing import NamedTuple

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
    promise: Floats
    """The most that each item can add to any selection."""
    base: float
    """The value of the included items."""
    min_size: int
    max_size: int
    needy: Indices
    """The exactly-one sets that hold no included item."""
    covers: Floats
    """How many of those sets each item is in."""
    bonus: float
    """What covering one of them is made to seem worth."""

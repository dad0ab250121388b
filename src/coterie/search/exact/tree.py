"""One branch-and-bound search, which can be paused and told of better answers."""

import copy
import math
import sys
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices, Rows, aligned_zeros, positions_of
from coterie._jit import loader
from coterie._jit.buffers import new_bits, new_floats, pack, unpack
from coterie.problem.rules import Inequalities
from coterie.search.exact.kernels.descent import explore
from coterie.search.exact.kernels.layout import NodeData, new_endgame, new_stack, new_workspace
from coterie.search.exact.kernels.numbering import restrict, smallest_last
from coterie.search.layout import sample_model, sample_rows
from coterie.search.model import NO_PAIRS, Model, SideRows

STEP = 4e6
"""So much work takes a few milliseconds."""

MOST_ITEMS = 4096
"""The table of pair weights for so many takes 128 MiB."""

_RENUMBERED_TO_SEEK = 1024
_NO_SHARES = np.zeros((0, 0))


class Avoided(NamedTuple):
    """Selections from each of which an answer must differ in at least `difference` items."""

    selections: tuple[Indices, ...] = ()
    difference: int = 0

    def allows(self, selected: Indices) -> bool:
        return all(
            len(np.setxor1d(selected, other, assume_unique=True)) >= self.difference
            for other in self.selections
        )

    def as_bits(self, items: Indices) -> Bits:
        """A bitset for each selection, in which bit k stands for ``items[k]``."""
        bits = new_bits(len(items), len(self.selections))
        for row, selected in enumerate(self.selections):
            bits[row] = pack(np.isin(items, selected))
        return bits


class Tree:
    """The search among `items`, which must hold the open items of every avoided selection.

    They are copied into dense tables. Without `items` the model's own relations are read instead,
    which works at any size, but only where pairs earn nothing. With an `anchor`, only the
    selections that hold it are searched.
    """

    def __init__(
        self,
        model: Model,
        items: Indices | None,
        avoided: Avoided,
        *,
        whole: bool,
        anchor: int | None = None,
        rows: SideRows | None = None,
    ) -> None:
        conflicts, shares, signed = model.conflicts, _NO_SHARES, False
        if items is None:
            items, free = np.arange(len(model.max_gain)), model.open
            avoided_bits = avoided.as_bits(items) & free
        else:
            items = _ordered(model, items)
            table, shares, signed = _restricted(model, items, model.pairs.kind != NO_PAIRS)
            conflicts, free = conflicts._replace(table=table), pack(np.ones(len(items), bool))
            avoided_bits = avoided.as_bits(items)
        gain = model.gain[items]
        equal = len(gain) and not len(shares) and 0 < gain[0] == gain.min() == gain.max()
        self._items = items
        self._data = NodeData(
            conflicts=conflicts,
            shares=shares,
            uncovered=_uncovered_sets(model, items, anchor),
            avoided=avoided_bits,
            difference=avoided.difference,
            min_size=model.min_size,
            max_size=min(model.max_size, len(items)),
            unit=float(gain[0]) if equal else 0.0,
            whole=whole,
            signed=signed,
            rows=rows and _renumbered(rows, items, len(model.max_gain)),
        )
        self._reset(free, gain, model.base)

    def _reset(self, free: Bits, gain: Floats, base: float) -> None:
        data = self._data
        self.stack = stack = new_stack(data, free, gain, base)
        self._state, self._now = (data, stack, new_workspace(data, stack), new_endgame()), stack.now
        self._now["careful"] = 1

    def idle_twin(self) -> "Tree":
        """A finished search that shares this one's tables, and may be handed its branches."""
        twin = copy.copy(self)
        twin._reset(self.stack.free[0], self.stack.gain[0], 0.0)
        twin._now["depth"] = -1
        return twin

    @staticmethod
    def price(count: int) -> float:
        """The work of building a tree for so many items."""
        return 1e5 + 6.0 * count**2

    @classmethod
    def counting(
        cls, model: Model, rows: SideRows | None = None, *, renumber: bool = True
    ) -> "Tree":
        """The search in which every item is worth 1. Its first dive takes whatever fits."""
        load_kernels(rows is not None)
        pairs = model.pairs._replace(kind=NO_PAIRS)
        model = model._replace(pairs=pairs, gain=np.ones(len(model.gain)), base=0.0)
        small = renumber and len(model.items) <= _RENUMBERED_TO_SEEK
        tree = cls(model, model.items if small else None, Avoided(), whole=True, rows=rows)
        tree._now["careful"] = 0
        return tree

    def advance(
        self,
        work: float = STEP,
        *,
        known: float = -math.inf,
        target: float = math.inf,
        nodes: int = sys.maxsize,
    ) -> int:
        """Do about so much `work` to beat the `known` value, and say how many nodes that took."""
        return explore(*self._state, known, target, nodes, self.work + work)

    def seek(self) -> bool:
        """One step towards any valid selection; True once there is one."""
        self.advance(target=-sys.float_info.max)
        return self.best_value > -math.inf

    @property
    def work(self) -> float:
        """Roughly the nanoseconds spent so far. It follows from sizes alone, never from a clock."""
        return float(self._now["work"])

    @property
    def progress(self) -> float:
        """A guess at the share of the tree that is done."""
        return float(self._now["done"])

    @property
    def finished(self) -> bool:
        return bool(self._now["depth"] < 0)

    @property
    def best_value(self) -> float:
        return float(self._now["best"])

    def best_items(self) -> Indices:
        return self._items[unpack(self.stack.best)]

    @property
    def bound(self) -> float:
        """What no selection exceeds in the part of the tree that is still to come."""
        bound = float(self.stack.levels["bound"][: self._now["depth"] + 1].max(initial=-np.inf))
        return float(np.floor(bound)) if self._data.whole else bound


@loader
def load_kernels(with_rows: bool) -> None:
    model = sample_model()
    Tree(
        model, model.items, Avoided(), whole=True, rows=sample_rows() if with_rows else None
    ).advance()
    smallest_last(new_bits(0, 0), model.items[:0], model.items[:0])


def first_fit_size(model: Model) -> int:
    """How many items are chosen by taking each in turn unless something blocks it."""
    if not model.conflicts.any:
        return model.max_size
    unconstrained = model._replace(min_size=0, uncovered=model.uncovered[:0])
    tree = Tree.counting(unconstrained, renumber=False)
    tree.advance(math.inf)
    return int(tree.best_value)


def _renumbered(rows: SideRows, items: Indices, count: int) -> Inequalities:
    columns = positions_of(items, count)[rows.members.columns].astype(np.int32)
    return Inequalities(Rows(rows.members.starts, columns), rows.costs, rows.lower, rows.upper)


def _ordered(model: Model, items: Indices) -> Indices:
    conflicts = model.conflicts
    if not conflicts.any or len(items) < 2:
        return items
    if not conflicts.clique and len(conflicts.listed.columns) <= len(conflicts.sets.columns):
        # The sets are the best classes, and greedy colouring finds those that lie together.
        return items[conflicts.sets.main_sets(len(model.max_gain))[items].argsort(kind="stable")]
    order = np.arange(len(items))
    smallest_last(_restricted(model, items, False)[0], order, np.empty_like(order))
    return items[order]


def _restricted(model: Model, items: Indices, paired: bool) -> tuple[Bits, Floats, bool]:
    count, every = len(items), len(model.gain)
    table = new_bits(count, max(count, 1))
    shares = aligned_zeros((count, -(-count // 8) * 8), np.float64) if paired else _NO_SHARES
    scratch = new_bits(every), new_floats(every)
    signed = restrict(model.pairs, model.conflicts, items, table, shares, *scratch)
    return table, shares, signed


def _uncovered_sets(model: Model, items: Indices, anchor: int | None) -> Rows:
    """An anchor is a set of one."""
    if anchor is not None:
        starts, columns = _uncovered_sets(model, items, None)
        columns = np.append(columns, np.flatnonzero(items == anchor)).astype(np.int32)
        return Rows(np.append(starts, len(columns)), columns)
    if not len(model.uncovered):
        return Rows.empty(0)
    sets, places = model.conflicts.sets, np.full(len(model.max_gain), -1)
    places[items] = np.arange(len(items))
    owners, positions = sets.entries(model.uncovered)
    members = places[sets.columns[positions]]
    rows = model.uncovered.searchsorted(owners[members >= 0])
    return Rows.from_entries(len(model.uncovered), rows, members[members >= 0])

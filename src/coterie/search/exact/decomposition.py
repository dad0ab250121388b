"""Degeneracy decomposition for cliques in a large sparse graph: one small tree per item."""

import math
import sys

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows
from coterie.search.exact.tree import MOST_ITEMS, STEP, Avoided, Tree
from coterie.search.model import DENSE, SPARSE, Model

_LEAST_ITEMS = 2048
_EDGE_WORK = 40
_SLACK = 1e-12


def suits_decomposition(model: Model) -> bool:
    """In the order of their degrees, no item has more than ``sqrt(2 * edges)`` later neighbours."""
    conflicts, count = model.conflicts, len(model.items)
    if not conflicts.clique or count <= _LEAST_ITEMS or model.pairs.kind == DENSE:
        return False
    return len(conflicts.compatible.columns) < min(count**2 // 16, (MOST_ITEMS - 1) ** 2)


class Decomposition:
    """Has the interface of a `Tree`, for selections of more than the included items.

    Every selection belongs to its earliest item, the anchor. Anchors are taken by falling bound.
    """

    def __init__(self, model: Model, *, whole: bool) -> None:
        self._model, self._whole = model, whole
        degrees = model.conflicts.compatible.lengths()
        rank = np.full(len(degrees), -1)
        rank[model.items[degrees[model.items].argsort(kind="stable")]] = np.arange(len(model.items))
        self._later = _later_entries(model.conflicts.compatible, rank)[0]
        bounds = model.base + _anchor_bounds(model, rank, self._later)[model.items]
        bounds = np.floor(bounds) if whole else bounds + _SLACK * np.abs(bounds)
        order = (-bounds).argsort(kind="stable")
        self._anchors, self._bounds = model.items[order], np.append(bounds[order], -np.inf)
        self._turn, self._turns = 0, len(order)
        self._tree: Tree | None = None
        self._best = model.items[:0]
        self.work, self.best_value = 0.0, -math.inf

    @staticmethod
    def price(model: Model) -> float:
        return _EDGE_WORK * (len(model.conflicts.compatible.columns) + 4 * len(model.max_gain))

    def advance(
        self, work: float = STEP, *, known: float = -math.inf, nodes: int = sys.maxsize
    ) -> int:
        made, until = 0, self.work + min(work, STEP)
        while made < nodes and self.work < until:
            known = max(known, self.best_value)
            self._turns = len(self._bounds) - int(self._bounds[::-1].searchsorted(known, "right"))
            if self.finished:
                break
            tree = self._tree = self._tree or self._tree_of(int(self._anchors[self._turn]))
            before = tree.work
            made += tree.advance(until - self.work, known=known, nodes=nodes - made)
            self.work += tree.work - before
            if tree.best_value > self.best_value:
                self._best, self.best_value = tree.best_items(), tree.best_value
            if tree.finished:
                self._tree, self._turn = None, self._turn + 1
        return made

    @property
    def progress(self) -> float:
        return self._turn / max(self._turns, 1)

    @property
    def finished(self) -> bool:
        return self._turn >= self._turns

    def best_items(self) -> Indices:
        return self._best

    @property
    def bound(self) -> float:
        return -math.inf if self.finished else float(self._bounds[self._turn])

    def _tree_of(self, anchor: int) -> Tree:
        items = np.append(self._later.row(anchor), anchor).astype(np.int64)
        self.work += Tree.price(len(items)) + len(self._model.max_gain) * (1 + len(items) / 64)
        return Tree(self._model, items, Avoided(), whole=self._whole, anchor=anchor)


def _later_entries(rows: Rows, rank: Indices) -> tuple[Rows, Indices]:
    """The entries that lead from an open item to a later one, and where they were stored."""
    owners = rows.owners()
    kept = np.flatnonzero((rank[owners] >= 0) & (rank[owners] < rank[rows.columns]))
    return Rows.from_sorted(len(rank), owners[kept], rows.columns[kept]), kept


def _anchor_bounds(model: Model, rank: Indices, later: Rows) -> Floats:
    """Each pair is credited to its earlier item; an anchor may get all its later neighbours'."""
    count = len(rank)
    credit = model.gain[:count].copy()
    if model.pairs.kind == SPARSE:
        weighted, positions = _later_entries(model.pairs.rows, rank)
        earned = 2 * np.maximum(model.pairs.values[positions], 0)
        credit += np.bincount(weighted.owners(), earned, count)
    return credit + np.bincount(later.owners(), np.maximum(credit, 0)[later.columns], count)

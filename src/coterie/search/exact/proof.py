"""Branch and bound in instalments, working on the best answer that any method has found."""

import math
import sys
import time
from collections.abc import Iterator

from coterie.search.exact.forest import Forest, suits_a_forest
from coterie.search.exact.team import Team
from coterie.search.exact.tree import MOST_ITEMS, STEP, Avoided, Tree
from coterie.search.incumbent import Incumbent
from coterie.search.model import Model

_LEAST_STEP = 1e5
_SLOW_MACHINE = 3e-9
"""Seconds that a unit of work may take, where something cannot be cut short."""


class Proof:
    """Work is in rough nanoseconds, counted from sizes, so what it buys never depends on a clock.

    The tree is built only once the `allowance` pays for that.
    """

    def __init__(self, model: Model, avoided: Avoided, threads: int, *, whole: bool) -> None:
        self._model, self._avoided, self._threads, self._whole = model, avoided, threads, whole
        self._split = not avoided.selections and suits_a_forest(model)
        self._tree: Team | Forest | None = None
        self.possible = self._split or len(model.items) <= MOST_ITEMS
        """Whether the tables that the bounds need would fit."""
        self.price = Forest.price(model) if self._split else Tree.price(len(model.items))
        self.allowance = 0.0
        self.nodes = 0

    @property
    def finished(self) -> bool:
        return self._tree is not None and self._tree.finished

    @property
    def work_left(self) -> float:
        """A guess, from the share of the tree that is done."""
        if self._tree is None or self._tree.progress <= 0:
            return math.inf
        return self._tree.work * max(1 / self._tree.progress - 1, 0.25)

    def steps(self, best: Incumbent, deadline: float, nodes: int | None = None) -> Iterator[int]:
        """Spend the allowance, up to `nodes` in all, on a better answer and a lower bound.

        Yields the nodes made, every few milliseconds.
        """
        most = min(sys.maxsize if nodes is None else nodes, sys.maxsize)
        while self.nodes < most and (tree := self._affordable_tree(deadline)):
            known = best.checked_value()
            work = self.allowance - self.price - tree.work
            made = tree.advance(work, known=known, nodes=most - self.nodes)
            self.nodes += made
            if tree.best_value > known:
                best.offer(tree.best_items(), tree.best_value)
            if best.found:
                best.bound = min(best.bound, max(tree.bound, best.checked_value()))
            yield made

    def _affordable_tree(self, deadline: float) -> Team | Forest | None:
        spent = self.price + (self._tree.work if self._tree else 0.0)
        if not self.possible or self.finished or self.allowance < spent + _LEAST_STEP:
            return None
        if self._tree is None:
            if self.price > STEP and time.perf_counter() + _SLOW_MACHINE * self.price > deadline:
                return None
            model, whole = self._model, self._whole
            if self._split:
                self._tree = Forest(model, whole=whole)
            else:
                tree = Tree(model, model.items, self._avoided, whole=whole)
                self._tree = Team(tree, self._threads, deadline)
        return self._tree

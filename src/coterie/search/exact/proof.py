"""Branch and bound in instalments, working on the best answer that any method has found."""

import math
import sys

from coterie._runtime.runner import Runner, Step, Steps
from coterie.search.context import Search
from coterie.search.exact.decomposition import Decomposition, suits_decomposition
from coterie.search.exact.parallel import ParallelTree
from coterie.search.exact.tree import MOST_ITEMS, STEP, Avoided, Tree, load_kernels
from coterie.search.layout import side_rows

_LEAST_STEP = 1e5
_SLOW_MACHINE = 3e-9
"""Seconds that a unit of work may take, where something cannot be cut short."""


class Proof:
    """Work is in rough nanoseconds, counted from sizes, so what it buys never depends on a clock.

    The tree is built only once the `allowance` pays for that.
    """

    def __init__(self, search: Search, avoided: Avoided, run: Runner, *, counted: bool) -> None:
        self._model, self._avoided, self._run = search.model, avoided, run
        model, self._rows = search.model, side_rows(search.problem.rules, search.free)
        self._whole = search.pairs.whole
        self._counted = counted
        """Whether nodes count as moves."""
        self._split = not avoided.selections and not self._rows and suits_decomposition(model)
        self._tree: ParallelTree | Decomposition | None = None
        self.possible = self._split or len(model.items) <= MOST_ITEMS
        """Whether the tables that the bounds need would fit."""
        self.price = Decomposition.price(model) if self._split else Tree.price(len(model.items))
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

    def steps(self, nodes: int | None = None) -> Steps:
        """Spend the allowance, up to `nodes` in all, on a better answer and a lower bound."""
        most = min(sys.maxsize if nodes is None else nodes, sys.maxsize)
        while self.nodes < most and (tree := self._affordable_tree()):
            known = self._run.value
            work = self.allowance - self.price - tree.work
            made = tree.advance(work, known=known, nodes=most - self.nodes)
            self.nodes += made
            items = tree.best_items() if tree.best_value > known else None
            yield Step(made * self._counted, items, tree.best_value, urgent=known > -math.inf)
            if self._run.found:
                yield Step(bound=max(tree.bound, self._run.value))

    def _affordable_tree(self) -> ParallelTree | Decomposition | None:
        spent = self.price + (self._tree.work if self._tree else 0.0)
        if not self.possible or self.finished or self.allowance < spent + _LEAST_STEP:
            return None
        if self._tree is None:
            if self.price > STEP and _SLOW_MACHINE * self.price > self._run.seconds_left():
                return None
            load_kernels(self._rows is not None)
            model, whole = self._model, self._whole
            if self._split:
                self._tree = Decomposition(model, whole=whole)
            else:
                tree = Tree(model, model.items, self._avoided, whole=whole, rows=self._rows)
                self._tree = ParallelTree(tree, self._run)
        return self._tree

"""One search of embeddings: an opening, then laps of rounds, and checks against all items."""

import math
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

import numpy as np

from coterie._base.arrays import Indices
from coterie.problem import Problem
from coterie.problem.features import FeaturePairs
from coterie.search import plans
from coterie.search.features.budget import CHECK_MOVES, Budget
from coterie.search.features.bulk import ascend
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.crews import Crews
from coterie.search.features.exchanges import best_exchange
from coterie.search.features.opening import first_selection, greedy
from coterie.search.features.picks import Choice
from coterie.search.features.relaxation import relax
from coterie.search.features.rounds import Explorer, Found, Round, load_kernels
from coterie.search.features.scan import OutOfTime
from coterie.search.features.shortlist import MOST_FREED
from coterie.search.incumbent import Incumbent
from coterie.search.methods import Settings
from coterie.search.result import Result, StopReason

_CORE = 192
_MOST_CHECKS = 12
_RETURN_SECONDS = 0.02
"""Rounds end this much before the deadline, for their answers to arrive by it."""


class FeatureSearch:
    def __init__(self, problem: Problem, pairs: FeaturePairs, settings: Settings) -> None:
        load_kernels(pairs.vectors.dtype)
        if settings.time_limit is not None:
            plans.load_tree()  # The opening may need it.
        began, seconds = time.perf_counter(), settings.time_limit or math.inf
        self._problem, self._settings, self._deadline = problem, settings, began + seconds
        self._catalogue = catalogue = Catalogue(problem, pairs)
        bound, self._merits = relax(catalogue, lambda: time.perf_counter() > began + seconds / 4)
        choice = Choice.beside(catalogue, problem.rules.include)
        core = choice.items[choice.promising(self._merits[choice.items], _CORE)]
        self._explorer = Explorer(catalogue, core)
        self._best = Incumbent(problem, bound, began)
        self._goal = bound if settings.target is None else min(bound, settings.target)
        self._random = np.random.default_rng(settings.seed)
        self._selected, self._value = problem.rules.include, -math.inf
        self._checked: Indices | None = None

    def run(self) -> Result:
        best, target = self._best, self._settings.target
        try:
            with closing(self.steps()) as steps:
                reason = self._follow(steps)
        except KeyboardInterrupt:
            if not best.found:
                raise
            reason = "interrupted"
        if best.reaches(self._goal):
            reason = "target" if target is not None and best.reaches(target) else "proved"
        return best.result(reason)

    def steps(self) -> Generator[Found, None, None]:
        """The best selection after each step, until the moves or the time are spent."""
        best = self._best
        with ExitStack() as running:
            for selected, moves in self._findings(running):
                self._settings.heed_halt()
                best.moves += moves
                if (value := self._catalogue.value(selected)) > self._value:
                    best.offer(self._catalogue.movable(selected), value)
                    self._selected, self._value = selected, value
                yield Found(self._selected, moves)
                if best.reaches(self._goal) or self._late():
                    return

    def _follow(self, steps: Iterator[Found]) -> StopReason:
        callback = self._settings.callback
        for _ in steps:
            if callback and callback(self._best.result("callback")):
                return "callback"
        return "time" if self._late() else "iterations"

    def _findings(self, running: ExitStack) -> Iterator[Found]:
        """Valid selections, in an order that does not depend on who found them."""
        settings, catalogue, explorer = self._settings, self._catalogue, self._explorer
        start = settings.start
        if start is not None:
            start = np.union1d(start, catalogue.rules.include)
        if start is not None and catalogue.is_valid(start):
            yield Found(start, 0)
        first = first_selection(self._problem, catalogue, self._merits, settings)
        if catalogue.is_valid(catalogue.rules.include):
            yield Found(catalogue.rules.include, 0)
        yield Found(first, 0)
        if len(first) > MOST_FREED:
            yield Found(ascend(catalogue, first, self._late), 0)

        crews = Crews(explorer, settings, running)
        budget = Budget(catalogue.pairs, settings, crews.slots)
        hint = self._selected if start is None else start
        yield explorer.refine(self._selected, hint, budget.opening(), self._random, self._late)
        # Led by scores, greedy choice can be hard to beat; it costs a pass for each item.
        if catalogue.scores.any() and catalogue.rules.largest_size <= MOST_FREED:
            added = greedy(catalogue, self._late)
            yield Found(added if catalogue.is_valid(added) else self._selected, 0)
        for lap, shares in enumerate(budget.laps(), 1):
            crew, seconds = crews.ready(), self._deadline - _RETURN_SECONDS - time.perf_counter()
            seeds = self._random.integers(2**62, size=len(shares)).tolist()
            tasks = [
                Round(self._selected, *own, seconds) for own in zip(seeds, shares, strict=True)
            ]
            for ticket in [crew.submit(task) for task in tasks]:
                done = crew.wait(ticket, self._deadline)
                yield crew.outcome(ticket) if done else Found(self._selected, 0)
            if lap.bit_count() == 1 and lap > 2:
                yield from self._check(budget)
        yield from self._check(budget)

    def _check(self, budget: Budget) -> Iterator[Found]:
        """Improve the best selection until no single step to any item does."""
        for _ in range(_MOST_CHECKS):
            if self._checked is self._selected:
                return
            try:
                better, suggested = best_exchange(self._catalogue, self._selected, self._late)
            except OutOfTime:
                better = None
            if better is None:
                self._checked = self._selected
                yield Found(self._selected, 0)
            else:
                moves = budget.take(CHECK_MOVES)
                yield self._explorer.refine(better, suggested, moves, self._random, self._late)

    def _late(self) -> bool:
        return time.perf_counter() >= self._deadline

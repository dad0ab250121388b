"""The engine for many embeddings: an opening, laps of rounds, and checks against all items."""

import math
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Indices
from coterie._runtime.pool import Pool
from coterie._runtime.runner import Step, Steps
from coterie.problem.features import FeaturePairs
from coterie.problem.rules import LINEAR
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Engine, Prover
from coterie.search.features.budget import CHECK_MOVES, ROUND_MOVES, MoveBudget
from coterie.search.features.bulk import ascend
from coterie.search.features.exchanges import best_exchange
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.opening import first_selection, greedy
from coterie.search.features.picks import Choice
from coterie.search.features.relaxation import relax
from coterie.search.features.rounds import Round, RoundSolver, load_kernels
from coterie.search.features.scan import OutOfTime
from coterie.search.features.shortlist import MOST_FREED

_CORE = 192
_MOST_CHECKS = 12
_RETURN_SECONDS = 0.02
"""Rounds end this much before the deadline, for their answers to arrive by it."""


_TANGENT_WORK, _TANGENT_GROWTH, _LAST_TANGENT = 4e6, 8, 1e9
"""The work of the tabu search that pays for one step in each pass of the bound."""

_DEFAULT_WORK = 2e9
_FEWEST_ROUNDS, _MOST_ROUNDS = 8, 24


class Shortlists(Engine):
    """Its steps come in an order that does not depend on who made them."""

    keeps = BASIC_RULES - {"compatible"} | LINEAR

    @classmethod
    def suits(cls, search: Search) -> bool:
        return isinstance(search.pairs.pairs, FeaturePairs)

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._indexed = indexed = IndexedProblem(search.problem)
        load_kernels(indexed.pairs.vectors.dtype)
        self.move_work = 5000 + 1.5 * indexed.pairs.vectors.nbytes / ROUND_MOVES
        affordable = int(_DEFAULT_WORK / self.move_work / ROUND_MOVES)
        self.default_moves = ROUND_MOVES * (1 + min(max(affordable, _FEWEST_ROUNDS), _MOST_ROUNDS))
        self._random = np.random.default_rng(search.settings.seed)
        self._current, self._value = indexed.rules.include, -math.inf
        """The selection that rounds start from."""
        self._checked: Indices | None = None

    def steps(self, moves: int | None) -> Steps:
        for step in self._steps(moves):
            if step.items is not None and (value := self._indexed.value(step.items)) > self._value:
                self._current, self._value = step.items, value
                yield step._replace(value=value)
            else:
                yield step._replace(items=None)

    def _steps(self, moves: int | None) -> Steps:
        indexed, run, include = self._indexed, self.search.run, self._indexed.rules.include
        late, later = run.late, 0.75 * run.seconds_left()
        bound, merits = relax(indexed, lambda: run.seconds_left() < later)
        yield Step(bound=bound, urgent=True)
        if (start := self.search.settings.start) is not None:
            start = np.union1d(start, include)
        for given in include, start:
            if given is not None and indexed.rules.allows(given):
                yield Step(0, given, urgent=True)
        yield Step(0, first := first_selection(self.search, indexed, merits))
        if len(first) > MOST_FREED:
            yield Step(0, ascend(indexed, first, late))

        choice = Choice.beside(indexed, include)
        core = choice.items[choice.promising(indexed.per_cost(merits)[choice.items], _CORE)]
        solver = RoundSolver(indexed, core)
        local, wanted = self._pools(solver)
        budget = MoveBudget(moves, wanted.slots)
        hint = self._current if start is None else start
        yield solver.refine(self._current, hint, budget.opening(), self._random, late)
        # Led by scores, greedy choice can be hard to beat; it costs a pass for each item.
        if indexed.scores.any() and indexed.rules.largest_size <= MOST_FREED:
            added = greedy(indexed, late)
            yield Step(0, added if indexed.rules.allows(added) else None)
        for lap, shares in enumerate(budget.laps(), 1):
            pool, seconds = wanted if wanted.ready() else local, run.seconds_left()
            seeds = self._random.integers(2**62, size=len(shares)).tolist()
            tasks = [
                Round(self._current, *own, seconds - _RETURN_SECONDS)
                for own in zip(seeds, shares, strict=True)
            ]
            for ticket in [pool.submit(task) for task in tasks]:
                done = pool.wait(ticket, time.perf_counter() + run.seconds_left())
                yield pool.outcome(ticket) if done else Step()
            if lap.bit_count() == 1 and lap > 2:
                yield from self._check(solver, budget)
        yield from self._check(solver, budget)

    def _pools(self, solver: RoundSolver) -> tuple[Pool[Round, Step], Pool[Round, Step]]:
        """Local threads, which stand in until the wanted pool is ready; and that pool."""
        settings, run, stack = self.search.settings, self.search.run, ExitStack()
        local = wanted = stack.enter_context(
            Pool(replace(solver, expired=run.late), threads=settings.threads)
        )
        run.at_stop(stack.close)
        if settings.executor:
            wanted = stack.enter_context(Pool(solver, executor=settings.executor))
            if run.deadline < math.inf:
                wanted.warm_up(Round(self._current, 0, 0, 0.0))
        return local, wanted

    def _check(self, solver: RoundSolver, budget: MoveBudget) -> Steps:
        """Improve the current selection until no single step to any item does."""
        late = self.search.run.late
        for _ in range(_MOST_CHECKS):
            if self._checked is self._current:
                return
            try:
                better, suggested = best_exchange(self._indexed, self._current, late)
            except OutOfTime:
                better = None
            if better is None:
                self._checked = self._current
                yield Step()
            else:
                yield solver.refine(better, suggested, budget.take(CHECK_MOVES), self._random, late)


class TangentBound(Prover):
    """For embeddings with a matrix, which does not show that rows can at best cancel."""

    keeps = Shortlists.keeps

    @classmethod
    def suits(cls, search: Search) -> bool:
        return search.pairs.features is not None and not Shortlists.suits(search)

    _done, _due = 0.0, _TANGENT_WORK

    def turn(self, step: Step) -> Steps:
        """It gets a small share of the work, at ever longer intervals."""
        self._done += step.work
        if self._done >= self._due:
            self._due = _TANGENT_GROWTH * self._done if self._done < _LAST_TANGENT else math.inf
            yield from self.closing()

    def closing(self) -> Steps:
        steps = int(self._done / _TANGENT_WORK)
        late = self.search.run.late if steps > 1 else lambda: True
        bound = relax(IndexedProblem(self.search.problem), late, max(steps, 1)).bound
        yield Step(bound=bound // 1 if self.search.pairs.whole else bound)

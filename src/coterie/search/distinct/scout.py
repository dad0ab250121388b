"""Good selections far from earlier answers, found by the ordinary search under extra rules."""

import itertools
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError, NoSolutionError
from coterie.problem import Problem, assembled
from coterie.search import tabu
from coterie.search.distinct.memory import Memory
from coterie.search.driver import Search
from coterie.search.exact.tree import Avoided
from coterie.search.methods import Settings
from coterie.search.model import Model
from coterie.search.neighbours import Neighbours
from coterie.search.result import uninterrupted

Candidate = tuple[Indices | None, int]
"""A valid selection that is far enough, if there is a new one; and the moves that were made."""

_SEARCHES_AN_ANSWER = 12
_MOST_PUSHES = 24
_LEAST_MOVES = 300


class Scout:
    def __init__(self, problem: Problem, model: Model, settings: Settings, count: int) -> None:
        self._problem, self._settings = problem, settings
        self._moves = settings.iterations or tabu.default_iterations(model)
        """The budget for one of the `count` answers."""
        if settings.time_limit is not None:
            affordable = 1e9 * settings.time_limit / count / tabu.move_nanoseconds(model) / 2
            self._moves = int(min(self._moves, 1 + affordable))
        self._random = np.random.default_rng(settings.seed)
        self._memory = Memory(problem)

    def candidates(
        self, avoided: Avoided, deadline: float, *, endless: bool
    ) -> Iterator[Candidate]:
        """The best that is remembered, and then the outcomes of searches.

        They keep to the budget, unless they are to be `endless` or have found nothing yet.
        """
        answers = avoided.selections
        self._memory.meet_neighbours(answers[-1])
        yield self._memory.best(avoided), 0
        each = max(self._moves // _SEARCHES_AN_ANSWER, _LEAST_MOVES + 2 * len(answers[-1]))
        searches = itertools.chain.from_iterable(
            self._flight(answers[-1 - turn // 2 % len(answers)], avoided, turn, each, deadline)
            for turn in itertools.count()
        )
        for made, candidate in enumerate(searches, 1):
            yield candidate
            spent = made * each >= self._moves and not endless
            if spent if self._memory else made >= 2 * _MOST_PUSHES:
                return

    def _flight(
        self, selected: Indices, avoided: Avoided, turn: int, moves: int, deadline: float
    ) -> Iterator[Candidate]:
        """Overturn the cheapest choices shared with a near answer, search, and repeat until far."""
        problem = self._problem
        for _ in range(_MOST_PUSHES):
            rules = problem.rules
            drop, add = self._overturned(problem, selected, avoided, turn)
            exclude, include = np.union1d(rules.exclude, drop), np.union1d(rules.include, add)
            rules = replace(rules, exclude=exclude, include=include)
            problem = assembled(problem.objective, rules, problem.names)
            pushed = len(drop) + len(add) > 0
            found = self._searched(problem, selected, moves, deadline) if pushed else None
            if found is None:
                yield None, moves
                return
            selected = found
            if avoided.allows(selected):
                self._memory.meet(selected)
                yield selected, moves
                return
            yield None, moves

    def _overturned(
        self, problem: Problem, selected: Indices, avoided: Avoided, turn: int
    ) -> tuple[Indices, Indices]:
        """Items to leave out and to take. Later turns stray further from the cheapest choices."""
        near, rules = Neighbours(problem, selected), problem.rules
        changes, losses = near.replacements()[1], near.gains[selected]
        if len(selected) > rules.min_size:
            changes = np.where(near.unneeded(), np.maximum(changes, -losses), changes)
        costs = np.full(len(problem), np.inf)
        costs[selected] = np.where(changes > -np.inf, -changes, np.abs(losses))
        if len(selected) < rules.largest_size:
            costs[near.unblocked] = -near.gains[near.unblocked]
        costs[rules.include] = np.inf
        items = self._random.permutation(np.flatnonzero(costs < np.inf))
        places = np.arange(1.0, len(items) + 1) * self._random.random(len(items)) ** (turn > 0)
        items = items[costs[items].argsort(kind="stable")][places.argsort(kind="stable")]
        overturned = items[:0]
        for answer in avoided.selections:
            differing = np.setxor1d(np.setxor1d(selected, overturned), answer)
            if (lack := avoided.difference - len(differing)) > 0:
                shared = items[~np.isin(items, np.append(differing, overturned))]
                overturned = np.append(overturned, shared[: (lack + 1) // 2])
        chosen = np.isin(overturned, selected)
        # Items that each fit the selection may not fit one another.
        room = 1 if rules.compatible or rules.sets.labels or len(rules.conflicts.columns) else None
        return overturned[chosen], overturned[~chosen][:room][: rules.largest_size - len(selected)]

    def _searched(
        self, problem: Problem, start: Indices, moves: int, deadline: float
    ) -> Indices | None:
        seconds = None if deadline == math.inf else max(deadline - time.perf_counter(), 1e-6)
        seed, threads = int(self._random.integers(2**62)), self._settings.threads
        settings = Settings("tabu", seconds, moves, None, seed, threads, start, quiet=True)
        with suppress(InfeasibleError, NoSolutionError):
            return uninterrupted(Search(problem, settings, explaining=False).run()).selected
        return None

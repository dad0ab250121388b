"""Good selections far from earlier answers, found by the ordinary search under extra rules."""

import itertools
from contextlib import suppress
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError, NoSolutionError
from coterie._runtime.runner import Runner, Step, Steps
from coterie.problem import Problem, assembled
from coterie.problem.rules import LINEAR
from coterie.search.analysis.distinct.pool import SolutionPool
from coterie.search.analysis.neighbours import Neighbours
from coterie.search.context import Search
from coterie.search.exact.tree import Avoided
from coterie.search.solver import subsearch
from coterie.search.tabu.engine import Tabu

_SEARCHES_AN_ANSWER = 12
_MOST_PUSHES = 24
_LEAST_MOVES = 300


class Diversifier:
    def __init__(self, search: Search, count: int) -> None:
        self._problem, self._settings, engine = search.problem, search.settings, Tabu(search)
        self._moves = self._settings.iterations or engine.default_moves
        """The budget for one of the `count` answers."""
        if (seconds := self._settings.time_limit) is not None:
            self._moves = int(min(self._moves, 1 + 1e9 * seconds / count / engine.move_work / 4))
        self._random = np.random.default_rng(search.settings.seed)
        self._pool = SolutionPool(search.problem)

    def remembered(self, avoided: Avoided) -> Step:
        """The best that is far enough, of the answers' neighbours and all else that was met."""
        self._pool.meet_neighbours(avoided.selections[-1])
        return self._pool.best(avoided)

    def steps(self, avoided: Avoided, run: Runner, *, endless: bool) -> Steps:
        """The best that is remembered, and then the outcomes of searches.

        They keep to the budget, unless they are to be `endless` or have found nothing yet.
        """
        answers = avoided.selections
        yield self.remembered(avoided)
        each = max(self._moves // _SEARCHES_AN_ANSWER, _LEAST_MOVES + 2 * len(answers[-1]))
        searches = itertools.chain.from_iterable(
            self._escape(answers[-1 - turn // 2 % len(answers)], avoided, turn, each, run)
            for turn in itertools.count()
        )
        for made, candidate in enumerate(searches, 1):
            yield candidate
            spent = made * each >= self._moves and not endless
            if spent if self._pool else made >= 2 * _MOST_PUSHES:
                return

    def _escape(
        self, selected: Indices, avoided: Avoided, turn: int, moves: int, run: Runner
    ) -> Steps:
        """Overturn the cheapest choices shared with a near answer, search, and repeat until far."""
        problem = self._problem
        for _ in range(_MOST_PUSHES):
            rules = problem.rules
            drop, add = self._overturned(problem, selected, avoided, turn)
            exclude, include = np.union1d(rules.exclude, drop), np.union1d(rules.include, add)
            rules = replace(rules, exclude=exclude, include=include)
            problem = assembled(problem.objective, rules, problem.names)
            pushed = len(drop) + len(add) > 0
            found = self._searched(problem, selected, moves, run) if pushed else None
            if found is None:
                yield Step(moves)
                return
            selected = found
            if avoided.allows(selected):
                yield self._pool.meet(selected)._replace(moves=moves)
                return
            yield Step(moves)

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
        room = 1 if rules.kinds & {"compatible", "sets", "conflicts", *LINEAR} else None
        return overturned[chosen], overturned[~chosen][:room][: rules.largest_size - len(selected)]

    def _searched(
        self, problem: Problem, start: Indices, moves: int, run: Runner
    ) -> Indices | None:
        seed, threads = int(self._random.integers(2**62)), self._settings.threads
        limits = {"iterations": moves, "seed": seed, "threads": threads, "expired": run.late}
        with suppress(InfeasibleError, NoSolutionError):
            return np.asarray(subsearch(problem, method="tabu", start=start, **limits).selected)
        return None

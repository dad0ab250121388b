"""Later answers among many embeddings: all are searched again, without some of each answer."""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError, NoSolutionError
from coterie._runtime.runner import Runner, Step
from coterie.problem import Problem
from coterie.search.analysis.distinct.pool import SolutionPool
from coterie.search.context import Search
from coterie.search.exact.tree import Avoided
from coterie.search.features.engine import Shortlists
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.shortlist import MOST_FREED

_ATTEMPTS = 4


class FeatureRunnersUp:
    """Has the interface of `MatrixRunnersUp`, but proves nothing."""

    exhausted = False

    def __init__(self, search: Search) -> None:
        self._problem, self._indexed = search.problem, IndexedProblem(search.problem)
        self._settings, self._pool = search.settings, SolutionPool(search.problem)
        self._random = np.random.default_rng(search.settings.seed)

    def steps(self, run: Runner, avoided: Avoided, provable: bool) -> Generator[Step, None, None]:
        if not avoided.selections:
            return
        if avoided.difference <= 2 and len(avoided.selections[-1]) <= MOST_FREED:
            self._pool.meet_neighbours(avoided.selections[-1])
        yield self._pool.best(avoided)
        for attempt in range(_ATTEMPTS):
            settings = replace(self._settings, seed=int(self._random.integers(2**62)), start=None)
            with suppress(InfeasibleError, NoSolutionError):
                engine = Shortlists(Search(self._far(avoided, attempt), settings, run))
                for step in engine.steps(settings.engine_moves(engine.default_moves)):
                    if step.items is not None:
                        self._pool.meet(step.items)
                    # The bound is that of the narrower problem.
                    yield step._replace(bound=math.inf)
                return
            yield Step()

    def _far(self, avoided: Avoided, attempt: int) -> Problem:
        """The problem under rules that keep every selection far enough from the answers.

        Each answer loses its weakest items, for half the difference; a least size makes others take
        their place. If that leaves nothing valid, later attempts take other items, or more of them.
        """
        indexed, difference = self._indexed, avoided.difference
        wanted = difference if attempt % 2 else (difference + 1) // 2
        exclude, least = indexed.rules.include[:0], 0
        for answer in avoided.selections:
            items: Indices = indexed.movable(answer)
            costs = self._random.random(len(items)) if attempt else indexed.gains(answer, items)
            costs[np.isin(items, exclude)] = -np.inf
            exclude = np.union1d(exclude, items[costs.argsort(kind="stable")[:wanted]])
            if (lost := int(np.isin(items, exclude).sum())) < difference:
                least = max(least, len(answer) + difference - 2 * lost)
        return self._problem.with_rules(exclude=exclude, min_size=least, by="index")

"""Later answers among many embeddings: all are searched again, without some of each answer."""

import math
import time
from collections.abc import Generator
from contextlib import closing, suppress

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError, NoSolutionError
from coterie.problem import Problem
from coterie.problem.features import FeaturePairs
from coterie.search.distinct.memory import Memory
from coterie.search.exact.tree import Avoided
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.driver import FeatureSearch
from coterie.search.features.shortlist import MOST_FREED
from coterie.search.incumbent import Incumbent
from coterie.search.methods import Settings

_ATTEMPTS = 4


class FeatureFinder:
    """Finds each answer as a `Finder` does, but proves nothing."""

    exhausted = False

    def __init__(self, problem: Problem, pairs: FeaturePairs, settings: Settings) -> None:
        self._problem, self._catalogue = problem, Catalogue(problem, pairs)
        self._settings, self._memory = settings, Memory(problem)
        self._random = np.random.default_rng(settings.seed)

    def steps(
        self, best: Incumbent, avoided: Avoided, until: float, provable: bool
    ) -> Generator[None, None, None]:
        if not avoided.selections:
            return
        memory, latest = self._memory, avoided.selections[-1]
        if avoided.difference <= 2 and len(latest) <= MOST_FREED:
            memory.meet_neighbours(latest)
        if (remembered := memory.best(avoided)) is not None:
            best.offer_selection(remembered)
        yield
        for attempt in range(_ATTEMPTS):
            seconds = None if until == math.inf else max(until - time.perf_counter(), 1e-6)
            seed = int(self._random.integers(2**62))
            settings = self._settings._replace(time_limit=seconds, seed=seed, start=None)
            with suppress(InfeasibleError, NoSolutionError):
                search = FeatureSearch(self._far(avoided, attempt), self._catalogue.pairs, settings)
                with closing(search.steps()) as steps:
                    for selected, moves in steps:
                        best.moves += moves
                        memory.meet(selected)
                        best.offer_selection(selected)
                        yield
                return
            yield

    def _far(self, avoided: Avoided, attempt: int) -> Problem:
        """The problem under rules that keep every selection far enough from the answers.

        Each answer loses its weakest items, for half the difference; a least size makes others take
        their place. If that leaves nothing valid, later attempts take other items, or more of them.
        """
        catalogue, difference = self._catalogue, avoided.difference
        wanted = difference if attempt % 2 else (difference + 1) // 2
        exclude, least = catalogue.rules.include[:0], 0
        for answer in avoided.selections:
            items: Indices = catalogue.movable(answer)
            costs = self._random.random(len(items)) if attempt else catalogue.gains(answer, items)
            costs[np.isin(items, exclude)] = -np.inf
            exclude = np.union1d(exclude, items[costs.argsort(kind="stable")[:wanted]])
            if (lost := int(np.isin(items, exclude).sum())) < difference:
                least = max(least, len(answer) + difference - 2 * lost)
        return self._problem.with_rules(exclude=exclude, min_size=least)

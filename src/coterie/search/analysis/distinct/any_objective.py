"""Later answers for any objective: the whole search again, with a row against each answer."""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from coterie._base import clock
from coterie._base.errors import NoSolutionError
from coterie._runtime.result import uninterrupted
from coterie._runtime.runner import Runner, Step
from coterie.problem import assembled
from coterie.search.context import Search
from coterie.search.exact.tree import Avoided
from coterie.search.presolve import Contradiction
from coterie.search.solver import search


class AnyRunnersUp:
    """Has the interface of `MatrixRunnersUp`."""

    exhausted = False

    def __init__(self, whole: Search) -> None:
        self._problem, self._settings = whole.problem, whole.settings

    def steps(self, run: Runner, avoided: Avoided, provable: bool) -> Generator[Step, None, None]:
        if not avoided.selections:
            return
        problem, rules, seconds = self._problem, self._problem.rules, run.deadline - clock.now()
        rules = rules.different_from(avoided.selections, avoided.difference)
        limit = max(seconds, 1e-3) if seconds < math.inf else None
        settings = replace(self._settings, time_limit=limit, start=None, callback=None)
        try:
            with suppress(NoSolutionError):
                found = search(
                    assembled(problem.objective, rules, problem.names), settings, nested=True
                )
                yield Step(
                    found.moves, np.asarray(found.selected), found.value, found.bound, urgent=True
                )
                uninterrupted(found)
                yield Step()
        except Contradiction:
            self.exhausted = True

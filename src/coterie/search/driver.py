"""One search from start to end: choose a plan, read its slices, and decide when to stop."""

import logging
import sys
import time
from typing import NoReturn

import numpy as np

from coterie.errors import NoSolutionError
from coterie.problem import Problem
from coterie.problem.arrays import Indices
from coterie.search import plans, tabu
from coterie.search.bounds import upper_bound
from coterie.search.contradictions import refuse_after_search
from coterie.search.incumbent import Incumbent
from coterie.search.methods import ParticleFilter, Settings
from coterie.search.presolve import build_model
from coterie.search.result import Result, StopReason
from coterie.search.schedule import Outcome, Plan, Schedule
from coterie.search.streams import Backtracking

_LAST_RESORT_STEPS = 50
_SECONDS_A_WEIGHT = 1e-9


class Search:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        plans.load_kernels(isinstance(settings.method, ParticleFilter))
        began = time.perf_counter()
        self._problem, self._settings = problem, settings
        self._model = model = build_model(problem)
        # Time is kept back for summing the answer afresh, which may read every weight.
        summing = min(problem._weights.pairs.values.size, 8 * model.max_size**2) * _SECONDS_A_WEIGHT
        self._deadline = began + (settings.time_limit or np.inf) - summing
        bound = upper_bound(model, whole=problem._weights.whole)
        self._best = Incumbent(problem, bound, began)
        self._goal = bound if settings.target is None else min(bound, settings.target)
        self._fallback: Backtracking | None = None
        self._exhaustive = False

    def run(self) -> Result:
        best, model = self._best, self._model
        if not model.min_size and not len(model.needy):
            best.offer(model.items[:0], model.base)
        start = self._take_start()
        if best.reaches(self._goal):
            return best.result(self._goal_reason())
        if not model.max_size:
            self._refuse()

        enough = best.reaching(self._goal)
        schedule = Schedule(self._plan(start), enough, self._deadline, self._settings.threads)
        try:
            reason = self._follow(schedule)
        except KeyboardInterrupt:
            reason = "interrupted"
        finally:
            schedule.halt()
        # What threads found by running ahead is used only where the clock has decided anyway.
        if reason in ("time", "interrupted"):
            self._take(schedule.remainder())
        if reason == "interrupted" and not best.found:
            raise KeyboardInterrupt
        self._seek_any(_LAST_RESORT_STEPS)
        if not best.found:
            raise NoSolutionError(
                "No selection that keeps every rule was found, nor a proof that there is none. "
                "A longer time limit may settle it."
            )
        return best.result(self._goal_reason() if best.reaches(self._goal) else reason)

    def _take_start(self) -> Indices | None:
        """The open items of the warm start. If that is valid, it is the answer to beat."""
        start, model = self._settings.start, self._model
        if start is None:
            return None
        items = np.intersect1d(start, model.items, assume_unique=True)
        selected = np.append(items, self._problem._rules.include)
        if not self._problem.violations(selected):
            self._best.offer(items, self._problem.value(selected))
            self._best.checked_value()
        return items

    def _plan(self, start: Indices | None) -> Plan:
        settings, model = self._settings, self._model
        method, seed, iterations = settings.method, settings.seed, settings.iterations
        limited = iterations is not None or settings.time_limit is not None
        if isinstance(method, ParticleFilter):
            return plans.particle_plan(
                self._problem, model, method, seed, iterations, repeat=limited
            )
        if method == "auto" and (plan := plans.exhaustive_plan(model, iterations)):
            self._exhaustive = True
            return plan
        if self._problem._weights.lopsided:
            logging.getLogger("coterie").warning(
                "Some weights are over 10^12 times the typical one, so the search cannot tell the "
                "small ones apart. If they stand for rules, use conflicts, include or exclude."
            )
        return plans.tabu_plan(
            model, seed, start, iterations if limited else tabu.default_iterations(model)
        )

    def _follow(self, schedule: Schedule) -> StopReason:
        best, callback = self._best, self._settings.callback
        for outcome in schedule.outcomes():
            self._take(outcome)
            if outcome.finished and self._exhaustive:
                if not best.found:
                    self._refuse()
                best.bound = self._goal = best.checked_value()
            # The particle filter is judged on its own answers, for as long as it may find one.
            self._seek_any(1, take=not isinstance(self._settings.method, ParticleFilter))
            stop = callback and best.found and callback(best.result("callback"))
            if best.reaches(self._goal):
                return self._goal_reason()
            if stop:
                return "callback"
            if outcome.finished:
                break
            if time.perf_counter() >= self._deadline:
                return "time"
        return "iterations"

    def _take(self, outcome: Outcome) -> None:
        self._best.moves += outcome.moves
        if outcome.items is not None:
            self._best.offer(outcome.items, outcome.value)

    def _seek_any(self, steps: int, *, take: bool = True) -> None:
        """While no valid selection is known, backtrack for one, or for the proof that none is."""
        for _ in range(0 if self._best.found else steps):
            self._fallback = fallback = self._fallback or Backtracking(self._model)
            fallback.advance(fallback.step, -sys.float_info.max)
            if fallback.best_value > -np.inf:
                if take:
                    self._best.offer(fallback.best_items(), fallback.best_value)
                return
            if fallback.finished:
                self._refuse()
            if time.perf_counter() >= self._deadline:
                return

    def _refuse(self) -> NoReturn:
        refuse_after_search(self._problem._rules, self._model.needy)

    def _goal_reason(self) -> StopReason:
        """Reaching the caller's target comes first; `Result.status` still tells of a proof."""
        best, target = self._best, self._settings.target
        return "target" if target is not None and best.reaches(target) else "proved"

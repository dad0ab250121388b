"""One search from start to end: choose a plan, take its steps, and decide when to stop."""

import logging
import math
import time
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import NoSolutionError
from coterie.problem import Problem
from coterie.search import plans
from coterie.search.bounds import upper_bound
from coterie.search.clashes import explained
from coterie.search.contradictions import Contradiction
from coterie.search.exact.pace import Pace, pace_for
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import MOST_ITEMS, Avoided, Tree
from coterie.search.incumbent import Incumbent
from coterie.search.methods import ParticleFilter, Settings
from coterie.search.presolve import build_model
from coterie.search.result import Result, StopReason
from coterie.search.schedule import Outcome, Plan, Schedule, schedule_for

_LAST_RESORT_STEPS = 50
_SECONDS_A_WEIGHT = 1e-9


class Search:
    def __init__(self, problem: Problem, settings: Settings, *, explaining: bool = True) -> None:
        """Without `explaining`, no time goes into finding which rules clash, if they do."""
        plans.load_kernels(isinstance(settings.method, ParticleFilter))
        # The tabu search needs a tree only if it finds nothing, but that must not cost it time.
        if settings.method != "tabu" or settings.time_limit is not None:
            plans.load_tree()
        began, whole = time.perf_counter(), problem.objective.whole
        self._problem, self._settings, self._explaining = problem, settings, explaining
        self._deadline = began + (settings.time_limit or math.inf)
        try:
            self._model = model = build_model(problem)
        except Contradiction as contradiction:
            self._refuse(contradiction.focus)
        # Time is kept back for summing the answer afresh, which may read every weight.
        weights = min(problem.objective.pairs.values.size, 8 * model.max_size**2)
        self._deadline -= weights * _SECONDS_A_WEIGHT
        self._best = Incumbent(problem, upper_bound(model, whole=whole), began)
        self._proof = Proof(model, Avoided(), settings.threads, whole=whole)
        self._schedule: Schedule | None = None
        self._fallback: Tree | None = None

    def run(self) -> Result:
        best, model = self._best, self._model
        if not model.min_size and not len(model.needy):
            best.offer(model.items[:0], model.base)
        start = self._take_start()
        if best.reaches(self._goal):
            return best.result(self._goal_reason())
        if not model.max_size:
            self._refuse()

        try:
            reason = self._follow(self._steps(start))
        except KeyboardInterrupt:
            reason = "interrupted"
        finally:
            if self._schedule:
                self._schedule.halt()
        # What threads found by running ahead is used only where the clock has decided anyway.
        if self._schedule and reason in ("time", "interrupted"):
            self._take(self._schedule.remainder())
        if reason == "interrupted" and not best.found:
            raise KeyboardInterrupt
        self._seek_any(_LAST_RESORT_STEPS)
        if not best.found:
            raise NoSolutionError(
                "No selection that keeps every rule was found, nor a proof that there is none. "
                'A longer time limit, or the method "exact", may settle it.'
            )
        return best.result(self._goal_reason() if best.reaches(self._goal) else reason)

    @property
    def _goal(self) -> float:
        target = self._settings.target
        return self._best.bound if target is None else min(self._best.bound, target)

    def _take_start(self) -> Indices | None:
        """The open items of the warm start. If that is valid, it is the answer to beat."""
        start, model = self._settings.start, self._model
        if start is None:
            return None
        items = np.intersect1d(start, model.items, assume_unique=True)
        selected = np.append(items, self._problem.rules.include)
        if not self._problem.violations(selected):
            self._best.offer(items, self._problem.value(selected))
            self._best.checked_value()
        return items

    def _follow(self, steps: Iterator[None]) -> StopReason:
        best, callback = self._best, self._settings.callback
        for _ in steps:
            self._settings.heed_halt()
            stop = callback and best.found and callback(best.result("callback"))
            if best.reaches(self._goal):
                return self._goal_reason()
            if stop:
                return "callback"
            if time.perf_counter() >= self._deadline:
                return "time"
        return "iterations"

    def _steps(self, start: Indices | None) -> Iterator[None]:
        """Slices of the heuristic, and between them what branch and bound has earned."""
        best, proof, settings = self._best, self._proof, self._settings
        pace, moves = pace_for(self._model, settings, proof), 0
        yield from self._prove(pace.opening, pace)
        plan, enough = self._plan(start, pace), best.reaching(self._goal)
        self._schedule = schedule_for(
            plan, enough, self._deadline, settings.threads, settings.executor
        )
        for outcome in self._schedule.outcomes():
            self._take(outcome)
            # The particle filter is judged on its own answers, for as long as it may find one.
            self._seek_any(1, take=not isinstance(settings.method, ParticleFilter))
            yield
            if outcome.finished:
                return
            moves += outcome.moves
            yield from self._prove(pace.earned(outcome.moves, moves, proof), pace)
        yield from self._prove(pace.parting, pace)

    def _plan(self, start: Indices | None, pace: Pace) -> Plan:
        settings, model = self._settings, self._model
        method, seed, iterations = settings.method, settings.seed, settings.iterations
        if isinstance(method, ParticleFilter):
            limited = iterations is not None or settings.time_limit is not None
            return plans.particle_plan(
                self._problem, model, method, seed, iterations, repeat=limited
            )
        if not pace.exact and not settings.quiet:
            self._warn()
        return plans.tabu_plan(model, seed, start, pace.moves)

    def _warn(self) -> None:
        """Say where the tabu search cannot do what the caller may expect."""
        log, count = logging.getLogger("coterie"), len(self._model.items)
        if self._settings.method == "exact":
            log.warning(
                f"Branch and bound takes up to {MOST_ITEMS:,} undecided items, or a sparse clique "
                f"problem. This one has {count:,}, so the tabu search runs alone."
            )
        if self._problem.objective.ill_conditioned:
            log.warning(
                "Some weights are over 10^12 times the typical one, so the search cannot tell the "
                "small ones apart. If they stand for rules, use conflicts, include or exclude."
            )

    def _prove(self, work: float, pace: Pace) -> Iterator[None]:
        if not work:
            return
        best, proof = self._best, self._proof
        proof.allowance += work
        for nodes in proof.steps(best, self._deadline, pace.nodes):
            best.moves += nodes if pace.exact else 0
            if proof.finished and not best.found:
                self._refuse()
            yield

    def _take(self, outcome: Outcome) -> None:
        self._best.moves += outcome.moves
        if outcome.items is not None:
            self._best.offer(outcome.items, outcome.value)

    def _seek_any(self, steps: int, *, take: bool = True) -> None:
        """While no valid selection is known, look for one, or for the proof that none is."""
        for _ in range(0 if self._best.found else steps):
            plans.load_tree()
            self._fallback = tree = self._fallback or Tree.counting(self._model)
            if tree.seek():
                if take:
                    items = tree.best_items()
                    selected = np.append(items, self._problem.rules.include)
                    self._best.offer(items, self._problem.objective.value(selected))
                return
            if tree.finished:
                self._refuse()
            if time.perf_counter() >= self._deadline:
                return

    def _refuse(self, focus: Indices | None = None) -> NoReturn:
        if not self._explaining:
            raise Contradiction(focus)
        plans.load_tree()
        raise explained(self._problem, focus, self._deadline) from None

    def _goal_reason(self) -> StopReason:
        """Reaching the caller's target comes first; `Result.status` still tells of a proof."""
        best, target = self._best, self._settings.target
        return "target" if target is not None and best.reaches(target) else "proved"

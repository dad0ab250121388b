"""One answer after another: the heuristic proposes each, and branch and bound may prove it."""

import itertools
import logging
import math
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from coterie.problem import Problem
from coterie.problem.arrays import Indices
from coterie.problem.features import FeaturePairs
from coterie.search import plans
from coterie.search.distinct.scout import Scout
from coterie.search.exact.pace import HIGHEST_PRICE, SMALL, TINY
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import Avoided
from coterie.search.incumbent import Incumbent
from coterie.search.methods import Settings
from coterie.search.presolve import build_model
from coterie.search.result import Result, StopReason
from coterie.search.solver import search

_PATIENCE, _SMALL_PATIENCE = 2e8, 1e9
"""The work that `auto` gives to the proof of one answer."""

_FIRST_SHARE = 0.4
_SPARE_EMBEDDINGS = 4
"""For each item by which an answer has to differ."""


def best_answers(problem: Problem, count: int, difference: int, settings: Settings) -> list[Result]:
    plans.load_tree()
    seconds = settings.time_limit and settings.time_limit * max(_FIRST_SHARE, 1 / count)
    first = search(problem, settings._replace(time_limit=seconds))
    if count == 1 or first.stop_reason in ("callback", "interrupted"):
        return [first]
    began = time.perf_counter() - first.elapsed
    if not isinstance(pairs := problem._weights.pairs, FeaturePairs):
        return _in_order(_Ranking(problem, count, difference, settings, began).after(first))

    from coterie.search.features.routing import neighbourhood

    near = neighbourhood(problem, pairs, first.selected, _SPARE_EMBEDDINGS * count * difference)
    selected, callback = near.narrowed(first.selected), settings.callback
    value = near.problem.value(selected)
    own = replace(first, selected=selected, value=value, bound=math.inf, status="feasible")
    settings = settings._replace(
        method="tabu", callback=callback and (lambda best: callback(near.lifted(best, first.bound)))
    )
    others = _Ranking(near.problem, count, difference, settings, began).after(own, whole=False)[1:]
    return _in_order([first, *(near.lifted(result, first.bound) for result in others)])


def _in_order(found: list[Result]) -> list[Result]:
    """Best first. A bound assumed the answers found before it, and holds only after them all."""
    order = sorted(range(len(found)), key=lambda k: -found[k].value)
    ordered, listed, basis = [], set[int](), 0
    for k in order:
        result = found[k]
        while basis in listed:
            basis += 1
        if k != basis:
            bound = found[basis].bound
            if bound <= result.value:
                result = replace(result, bound=result.value, status="optimal", stop_reason="proved")
            else:
                reason = "iterations" if result.stop_reason == "proved" else result.stop_reason
                result = replace(result, bound=bound, status="feasible", stop_reason=reason)
        ordered.append(result)
        listed.add(k)
    return ordered


class _Ranking:
    def __init__(
        self, problem: Problem, count: int, difference: int, settings: Settings, began: float
    ) -> None:
        self._count = count
        self._problem, self._difference, self._settings = problem, difference, settings
        self._began, self._deadline = began, began + (settings.time_limit or math.inf)
        self._model = build_model(problem)
        self._scout = Scout(problem, self._model, settings, count)

    def after(self, first: Result, *, whole: bool = True) -> list[Result]:
        """`whole` says that the problem is the caller's own, and not a part of it."""
        found, count = list[Result](), self._count
        while len(found) < count:
            avoided = Avoided(tuple(result.selected for result in found), self._difference)
            best = Incumbent(self._problem, (found or [first])[-1].bound, self._began)
            proof = Proof(self._model, avoided, whole=self._problem._weights.whole)
            now = time.perf_counter()
            until = now + (self._deadline - now) / (count - len(found))
            if found:
                steps = self._steps(best, proof, avoided, until, found[-1].status == "optimal")
            else:
                self._offer(best, first.selected)
                waiting = self._settings.method == "auto" and len(self._model.items) <= SMALL
                steps = self._prove(best, proof, until) if waiting else iter(())
            reason = self._follow(steps, best, until)
            if not best.found:
                if not (proof.finished and whole) and reason != "interrupted":
                    logging.getLogger("coterie").warning(
                        f"Found {len(found)} of {count} answers, and no proof that they are all."
                    )
                break
            result = best.result(reason)
            if not found:
                reason = first.stop_reason if reason == "iterations" else reason
                history = first.history if result.value == first.value else result.history
                result = replace(result, stop_reason=reason, moves=first.moves, history=history)
            found.append(result)
            if reason in ("callback", "interrupted"):
                break
        return found

    def _follow(self, steps: Iterator[None], best: Incumbent, until: float) -> StopReason:
        """An answer that has no candidate yet may use the time of the later ones."""
        callback = self._settings.callback
        try:
            for _ in itertools.chain([None], steps):
                if callback and best.found and callback(best.result("callback")):
                    return "callback"
                if best.reaches(best.bound):
                    return "proved"
                if time.perf_counter() >= (until if best.found else self._deadline):
                    return "time"
        except KeyboardInterrupt:
            return "interrupted"
        return "iterations"

    def _steps(
        self, best: Incumbent, proof: Proof, avoided: Avoided, until: float, provable: bool
    ) -> Iterator[None]:
        method, count = self._settings.method, len(self._model.items)
        if count > TINY or method == "tabu":
            proving = method == "exact" or (method == "auto" and (provable or count <= SMALL))
            timed = not proving and self._settings.iterations is None and until < math.inf
            for selected, moves in self._scout.candidates(avoided, self._deadline, endless=timed):
                best.moves += moves
                if selected is not None:
                    self._offer(best, selected)
                yield
            if best.found and not proving:
                return
        yield from self._prove(best, proof, self._deadline)

    def _prove(self, best: Incumbent, proof: Proof, deadline: float) -> Iterator[None]:
        exact = self._settings.method == "exact"
        if exact or proof.price <= HIGHEST_PRICE:
            patience = _SMALL_PATIENCE if len(self._model.items) <= SMALL else _PATIENCE
            proof.allowance = math.inf if exact else patience
        for nodes in proof.steps(best, deadline, self._settings.iterations if exact else None):
            best.moves += nodes if exact else 0
            yield

    def _offer(self, best: Incumbent, selected: Indices) -> None:
        items = np.setdiff1d(selected, self._problem._rules.include, assume_unique=True)
        best.offer(items, self._problem._weights.value(selected))

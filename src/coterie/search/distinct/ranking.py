"""One answer after another, each with its share of the time, and then put in order."""

import itertools
import logging
import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from coterie.problem import Problem
from coterie.problem.features import FeaturePairs
from coterie.search import plans
from coterie.search.bounds import rebounded
from coterie.search.distinct.finder import Finder
from coterie.search.exact.tree import Avoided
from coterie.search.incumbent import Incumbent
from coterie.search.methods import Settings
from coterie.search.result import Result, StopReason
from coterie.search.solver import search

if TYPE_CHECKING:
    from coterie.search.distinct.embeddings import FeatureFinder

_FIRST_SHARE = 0.4
_STOPPED = ("callback", "interrupted")


def best_answers(
    problem: Problem, count: int, difference: int, settings: Settings
) -> tuple[list[Result], bool]:
    """The answers, and whether a list that is short is proved to hold them all."""
    plans.load_tree()
    seconds = settings.time_limit and settings.time_limit * max(_FIRST_SHARE, 1 / count)
    first = search(problem, settings._replace(time_limit=seconds))
    if count == 1 or first.stop_reason in _STOPPED:
        return [first], False
    began = time.perf_counter() - first.elapsed
    deadline, found = began + (settings.time_limit or math.inf), list[Result]()
    finder = _finder(problem, settings, count, deadline)
    while len(found) < count:
        last, now = (found or [first])[-1], time.perf_counter()
        best = Incumbent(problem, last.bound, began)
        until = now + (deadline - now) / (count - len(found))
        if not found:
            best.offer_selection(first.selected)
        avoided = Avoided(tuple(result.selected for result in found), difference)
        with closing(finder.steps(best, avoided, until, last.status == "optimal")) as steps:
            reason = _follow(steps, best, settings, until, deadline)
        if not best.found:
            if not finder.exhausted and reason != "interrupted":
                logging.getLogger("coterie").warning(
                    f"Found {len(found)} of {count} answers, and no proof that they are all."
                )
            return _in_order(found), finder.exhausted
        found.append(best.result(reason) if found else _continued(first, best.result(reason)))
        if reason in _STOPPED:
            break
    return _in_order(found), False


def _finder(
    problem: Problem, settings: Settings, count: int, deadline: float
) -> "Finder | FeatureFinder":
    if not isinstance(pairs := problem.objective.pairs, FeaturePairs):
        return Finder(problem, settings, count, deadline)
    from coterie.search.distinct.embeddings import FeatureFinder

    return FeatureFinder(problem, pairs, settings)


def _follow(
    steps: Iterator[None], best: Incumbent, settings: Settings, until: float, deadline: float
) -> StopReason:
    """An answer that has no candidate `until` its time is up may use that of the later ones."""
    try:
        for _ in itertools.chain([None], steps):
            if settings.callback and best.found and settings.callback(best.result("callback")):
                return "callback"
            if best.reaches(best.bound):
                return "proved"
            if time.perf_counter() >= (until if best.found else deadline):
                return "time"
    except KeyboardInterrupt:
        return "interrupted"
    return "time" if time.perf_counter() >= until else "iterations"


def _continued(first: Result, result: Result) -> Result:
    """The `result` of further work on the `first` answer, as if one search had done it all."""
    reason = first.stop_reason if result.stop_reason == "iterations" else result.stop_reason
    history = first.history if result.value == first.value else result.history
    return replace(result, stop_reason=reason, moves=first.moves, history=history)


def _in_order(found: list[Result]) -> list[Result]:
    """Best first. A bound assumed the answers found before it, and holds only after them all."""
    ordered, listed, basis = [], set[int](), 0
    for k in sorted(range(len(found)), key=lambda k: -found[k].value):
        while basis in listed:
            basis += 1
        ordered.append(found[k] if k == basis else rebounded(found[k], found[basis].bound))
        listed.add(k)
    return ordered

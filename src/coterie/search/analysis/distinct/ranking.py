"""One answer after another, each with its share of the time, and then put in order."""

from collections.abc import Generator
from dataclasses import replace

from coterie._base import clock
from coterie._base.warnings import collected, warn
from coterie._runtime.result import Result
from coterie._runtime.runner import Runner, Step
from coterie.problem import Problem
from coterie.problem.weights import PairObjective
from coterie.search.analysis.distinct.any_objective import AnyRunnersUp
from coterie.search.analysis.distinct.embeddings import FeatureRunnersUp
from coterie.search.analysis.distinct.matrices import MatrixRunnersUp
from coterie.search.context import Search
from coterie.search.driver import checker_for, drive
from coterie.search.exact.tree import Avoided
from coterie.search.features.engine import Shortlists
from coterie.search.settings import Settings

_FIRST_SHARE = 0.4
_STOPPED = ("callback", "interrupted")


def best_answers(
    problem: Problem, count: int, difference: int, settings: Settings
) -> tuple[list[Result], bool]:
    """The answers, and whether a list that is short is proved to hold them all."""
    with collected() as warnings:
        found, complete = _answers(problem, count, difference, settings)
    return [replace(result, warnings=tuple(warnings)) for result in _in_order(found)], complete


def _answers(
    problem: Problem, count: int, difference: int, settings: Settings
) -> tuple[list[Result], bool]:
    whole = Search(problem, settings, Runner(checker_for(problem), settings))
    seconds = settings.time_limit and settings.time_limit * max(_FIRST_SHARE, 1 / count)
    first = drive(problem, replace(settings, time_limit=seconds))
    if count == 1 or first.stop_reason in _STOPPED:
        return [first], False
    source: AnyRunnersUp | FeatureRunnersUp | MatrixRunnersUp = AnyRunnersUp(whole)
    if isinstance(problem.objective, PairObjective):
        if Shortlists.suits(whole):
            source = FeatureRunnersUp(whole)
        elif not problem.rules.rounded:
            source = MatrixRunnersUp(whole, count)
    found = list[Result]()

    def steps(run: Runner) -> Generator[Step, None, None]:
        last = (found or [first])[-1]
        yield Step(bound=last.bound) if found else Step(0, first.selected, first.value, first.bound)
        avoided = Avoided(tuple(result.selected for result in found), difference)
        yield from source.steps(run, avoided, last.status == "optimal")

    while len(found) < count:
        run, left = Runner(whole.run.checker, settings), whole.run.seconds_left()
        if settings.time_limit:
            # An answer that has no candidate when its time is up may use that of the later ones.
            share = left / (count - len(found))
            run.deadline, run.grace = clock.now() + share, left - share
        run.began, source.exhausted = whole.run.began, False
        try:
            reason = run.run(steps(run))
        except KeyboardInterrupt:
            return found or [first], False
        if not run.found:
            if not source.exhausted:
                warn(f"Found {len(found)} of {count} answers, and no proof that they are all.")
            return found, source.exhausted
        found.append(run.result(reason) if found else _continued(first, run.result(reason)))
        if reason in _STOPPED:
            break
    return found, False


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
        ordered.append(found[k] if k == basis else _rebounded(found[k], found[basis].bound))
        listed.add(k)
    return ordered


def _rebounded(result: Result, bound: float) -> Result:
    """`result` under another valid bound, with the status that this gives it."""
    reason = result.stop_reason
    if result.value >= bound:
        reason = "proved" if reason == "iterations" else reason
        return replace(result, bound=result.value, status="optimal", stop_reason=reason)
    reason = "iterations" if reason == "proved" else reason
    return replace(result, bound=bound, status="feasible", stop_reason=reason)

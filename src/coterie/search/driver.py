"""One search from start to end: its steps, in the order in which the runner takes them."""

from collections.abc import Generator

import numpy as np

from coterie._base.arrays import Indices, distinct
from coterie._base.errors import Argument, NoSolutionError
from coterie._base.warnings import collected, warn
from coterie._runtime.result import Result
from coterie._runtime.runner import Checker, Runner, Step, Steps
from coterie.problem import Problem
from coterie.search.analysis.clashes import explained
from coterie.search.engine import Search
from coterie.search.presolve import Contradiction
from coterie.search.routes import routed
from coterie.search.settings import Settings


def drive(problem: Problem, settings: Settings, *, nested: bool = False) -> Result:
    """A `nested` search serves another, so it gives no warning and names no clashing rules."""
    run = Runner(checker_for(problem), settings)
    with collected() as warnings:
        if problem.objective.ill_conditioned and not nested:
            warn(
                "Some weights are over 10^12 times the typical one, so the search cannot tell the "
                "small ones apart. If they stand for rules, use conflicts, include or exclude."
            )
        try:
            reason = run.run(_steps(Search(problem, settings, run)))
        except Contradiction as contradiction:
            if nested:
                raise
            raise explained(problem, contradiction.focus, run.deadline) from None
    if not run.found:
        raise NoSolutionError(
            "No selection that keeps every rule was found, nor a proof that there is none. ",
            *("A longer ", Argument("time_limit"), ", or ", Argument("method", "exact")),
            ", may settle it.",
        )
    return run.result(reason, tuple(warnings))


def checker_for(problem: Problem) -> Checker:
    """Nothing leaves a search without passing this. It reads the rules as the caller gave them."""
    objective, rules = problem.objective, problem.rules

    def check(items: Indices) -> tuple[Indices, float]:
        selected = distinct(np.concatenate([items, rules.include]))
        for violation in rules.violations(selected, problem.names):
            raise RuntimeError(f"Coterie has a fault: its answer breaks a rule: {violation}")
        return problem.lookup.marked(selected), objective.value(selected)

    return Checker(check, problem.names, objective.whole, objective.ill_conditioned)


def _steps(search: Search) -> Generator[Step, None, None]:
    yield from _given_answers(search)
    engine, provers = routed(search)
    for prover in provers:
        yield from prover.opening()
    moves = search.settings.engine_moves(engine.default_moves)
    for step in engine.steps(moves):
        # Without an answer, the provers get their turn however late it is.
        yield step._replace(urgent=True) if step.items is None and not search.run.found else step
        for prover in provers:
            yield from prover.turn(step)
    for prover in provers:
        yield from prover.closing()


def _given_answers(search: Search) -> Steps:
    """The first bound; and the included items and the caller's start, where those are valid."""
    objective, rules, start = search.problem.objective, search.problem.rules, search.settings.start
    yield Step(bound=objective.bound(rules, search.free), urgent=True)
    candidates = [rules.include] if len(rules.include) >= rules.min_size else []
    if start is not None:
        candidates.append(np.union1d(np.intersect1d(start, search.free, True), rules.include))
    for selected in candidates:
        if rules.allows(selected):
            yield Step(0, selected, objective.value(selected), urgent=True)
    if not search.run.found and (not len(search.free) or len(rules.include) == rules.largest_size):
        raise Contradiction

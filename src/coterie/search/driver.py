"""One search from start to end: its steps, in the order in which the runner takes them."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from coterie._base.arrays import Indices, distinct
from coterie._base.errors import Argument, NoSolutionError
from coterie._base.warnings import collected, warn
from coterie._runtime.result import Result
from coterie._runtime.runner import Checker, Runner, Step, Steps
from coterie.problem import Problem, assembled
from coterie.search import routes
from coterie.search.context import Search
from coterie.search.engine import TINY, Engine, Prover
from coterie.search.presolve import Contradiction
from coterie.search.settings import Settings

_HEAD_START, _FOLLOWER_COST = 5e7, 5
"""The work of the leading engine before another joins, and how much dearer a follower's work is."""

_ROUNDING = 1e-9
_MOST_DROPPED = 8


def drive(problem: Problem, settings: Settings, *, nested: bool = False) -> Result:
    """A `nested` search serves another, so it gives no warning and names no clashing rules."""
    run = Runner(checker_for(problem), settings)
    size = problem.rules.max_size and problem.rules.largest_size
    reserve = 1e-9 * problem.objective.value_work(size or len(problem) // 2)
    run.deadline -= min(reserve, (settings.time_limit or 0) / 4)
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
            from coterie.search.analysis.clashes import explained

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
            if rules.rounded and rules.in_whole_numbers().allows(selected):
                return selected, -math.inf
            raise RuntimeError(f"Coterie has a fault: its answer breaks a rule: {violation}")
        return problem.lookup.marked(selected), objective.value(selected)

    return Checker(
        check, problem.names, objective.whole, objective.ill_conditioned or rules.rounded
    )


def _steps(search: Search) -> Generator[Step, None, None]:
    """All steps. Where budgets were rounded for the engines, one of their answers may be over.

    The checker then drops it, and the search starts again with that answer forbidden. If that
    happens often, it goes on under budgets rounded the other way, and proves nothing.
    """
    problem, rules, settings = search.problem, search.problem.rules, search.settings
    for _ in range(_MOST_DROPPED):
        for step in _own_steps(search):
            yield step
            if not rules.rounded or step.items is None or step.value <= search.run.value:
                continue
            if not rules.allows(dropped := np.union1d(step.items, rules.include)):
                break
        else:
            return
        rules = rules.different_from([dropped])
        search = Search(assembled(problem.objective, rules, problem.names), settings, search.run)
    narrower = assembled(problem.objective, rules.in_whole_numbers(cautious=True), problem.names)
    settings = replace(settings, method="auto") if settings.method == "exact" else settings
    with suppress(Contradiction):
        for step in _own_steps(Search(narrower, settings, search.run)):
            yield step._replace(bound=math.inf)
            if step.bound <= search.run.value:
                return


def _own_steps(search: Search) -> Steps:
    """Given answers, openers, reductions, and then the engines with the provers between."""
    provers = yield from _opened(search)
    reduce = routes.routes()[search.settings.method].reduction
    if reduction := reduce and (yield from reduce(search)):
        search.run.narrow(reduction.lift, reduction.offset)
        settings = replace(search.settings, start=None)
        search = Search(reduction.problem, settings, search.run, has_greedy=search.has_greedy)
        provers = yield from _opened(search)
    engines = routes.engines(search)
    lead = next(engines)
    search.default_moves, search.move_work = lead.default_moves, lead.move_work
    steps = _noted(search, _shared(search, lead, engines))
    # The first slice often reaches the goal. Only a tiny problem is proved sooner than that.
    first = list(islice(steps, int(len(search.free) > TINY)))
    yield from (step._replace(urgent=True) for step in first)
    for prover in routes.provers(search):
        provers.append(prover)
        yield from _noted(search, prover.opening())
    for step in chain((step._replace(moves=0) for step in first), steps):
        # Without an answer, the provers get their turn however late it is.
        urgent = not step.urgent and step.items is None and not search.run.found
        yield step._replace(urgent=True) if urgent else step
        for prover in provers:
            yield from _noted(search, prover.turn(step))
        if urgent:
            yield Step()
    for prover in provers:
        yield from _noted(search, prover.closing())


def _opened(search: Search) -> Generator[Step, None, list[Prover]]:
    yield from _noted(search, _given_answers(search))
    provers = routes.openers(search)
    for prover in provers:
        yield from _noted(search, prover.opening())
    return provers


def _shared(search: Search, lead: Engine, others: Iterator[Engine]) -> Steps:
    """The engines take turns, and the one with the better answer gets most of the work.

    The `others` join after a head start. The search ends when the one with that answer does.
    """
    streams = [lead.steps(search.settings.engine_moves(lead.default_moves))]
    spent, best = [0.0], [-math.inf]
    while True:
        for engine in others if spent[0] >= _HEAD_START else ():
            streams.append(engine.steps(search.settings.engine_moves(engine.default_moves)))
            spent, best = [*spent, spent[0]], [*best, -math.inf]
        turn, leader = spent.index(min(spent)), best.index(max(best))
        if (step := next(streams[turn], None)) is None:
            if turn == leader or sum(work < math.inf for work in spent) == 1:
                return
            spent[turn], best[turn] = math.inf, -math.inf
            continue
        yield step
        if step.value > best[leader] + _ROUNDING * abs(step.value) or turn <= leader:
            best[turn] = max(best[turn], step.value)
        spent[turn] += max(step.work, 1.0) * (1 if turn == leader else _FOLLOWER_COST)


def _noted(search: Search, steps: Steps) -> Steps:
    for step in steps:
        if step.items is not None and step.value > search.incumbent.value:
            search.incumbent = step
        yield step


def _given_answers(search: Search) -> Steps:
    """The first bound; and the included items and the caller's start, where those are valid."""
    objective, rules, start = search.problem.objective, search.problem.rules, search.settings.start
    yield Step(bound=objective.bound(rules, search.free), urgent=True)
    candidates = [rules.include] if len(rules.include) >= rules.min_size else []
    if start is not None:
        candidates.append(np.union1d(np.intersect1d(start, search.free, True), rules.include))
    decided = not len(search.free) or len(rules.include) == rules.largest_size
    for selected in filter(rules.allows, candidates):
        value = objective.value(selected)
        yield Step(0, selected, value, value if decided else math.inf, urgent=True)
    if decided and not search.run.found:
        raise Contradiction

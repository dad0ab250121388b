"""From a problem to a smaller one with the same optimum, and from its answers back."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Rows
from coterie._jit import loader
from coterie._runtime.runner import Step
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs
from coterie.search.adjacency import conflicts_and_rows
from coterie.search.context import Search
from coterie.search.reduction.components import solved_components
from coterie.search.reduction.graph import CONFLICT, LinkedGraph, linked_graph
from coterie.search.reduction.kernels import reduce, undo

_WORK_AN_ENTRY, _LEAST_WORK, _WORK_A_STEP = 60, 10**6, 10**6
"""In visits to half-edges."""

_SECONDS_AN_ENTRY = 2e-7
_LEAST_ITEMS, _MANY_ITEMS = 100, 10_000
_SPARSEST_COMPLEMENT = 0.02


class Reduction(NamedTuple):
    problem: Problem
    offset: float
    """What a selection of the smaller problem lacks of the value of the lifted one."""
    lift: Callable[[Indices], Indices]


def reduced(search: Search) -> Generator[Step, None, Reduction | None]:
    """None if nothing is gained. Pruning is off for every rule that is not named here."""
    objective, rules = search.problem.objective, search.problem.rules
    if not isinstance(objective, PairObjective) or len(search.free) < _LEAST_ITEMS:
        return None
    if objective.features or rules.sets.exact.any():
        return None
    if "sets" in rules.kinds and not objective.linear and not _is_pressing(search):
        return None
    kinds = rules.kinds - {"include", "exclude", "sets", "conflicts", "compatible"}
    if kinds == {"max_size"} and rules.largest_size < len(rules.include) + len(search.free):
        return _without_losers(search)
    if kinds - {"max_size"}:
        return None
    if rules.compatible is not None:
        missing = rules.count * (rules.count - 1) - len(rules.compatible.columns)
        if missing > _SPARSEST_COMPLEMENT * rules.count**2:
            return None
    elif not _worth_reducing(search):
        return _without_losers(search)
    yield from search.first_answers()
    objective, rules, base = search.free_problem
    if rules.compatible is not None:
        rules = rules.without_clique()
    conflicts, rows = conflicts_and_rows(replace(rules, max_size=None), expand=True)
    if len(rows.lower):
        return _without_losers(search)

    load_kernels()
    graph = _graph(objective, conflicts)
    most = _LEAST_WORK + _WORK_AN_ENTRY * len(graph.target)
    until = search.run.seconds_left() * 0.7
    while not reduce(graph, objective.linear, graph.now["work"] + _WORK_A_STEP):
        yield Step()
        if graph.now["work"] > most or search.run.seconds_left() < until:
            break
    items = np.flatnonzero(graph.alive & (graph.score > -np.inf))
    problem, log = _remainder(graph, items), graph.log[: graph.now["logged"]].copy()
    open_items, fixed = yield from solved_components(problem, search)
    # A smaller problem cannot use the caller's start, so it must then be much smaller.
    keeps_start = search.settings.start is not None and search.settings.method != "exact"
    is_clique = search.problem.rules.compatible is not None
    if len(open_items) > (0.5 if keeps_start else 1 if is_clique else 0.98) * len(search.free):
        return None
    offset = base + float(graph.now["offset"]) + problem.objective.value(fixed)
    if len(open_items) < len(problem):
        assert isinstance(problem.objective, PairObjective)
        smaller = problem.objective.restricted(open_items, fixed[:0])
        rest = problem.rules.restricted(open_items, fixed[:0])
        problem = assembled(smaller, rest, range(len(open_items)))
    free, count = search.free, len(graph.alive)

    def lift(selected: Indices) -> Indices:
        chosen = np.zeros(count, bool)
        chosen[items[open_items[selected]]] = chosen[items[fixed]] = True
        undo(log, chosen)
        return free[chosen]

    return Reduction(problem, offset, lift)


def _is_pressing(search: Search) -> bool:
    """Whether even a small gain pays. The tabu search settles most other problems sooner."""
    return search.settings.method == "exact" or len(search.free) > _MANY_ITEMS


def _worth_reducing(search: Search) -> bool:
    """Dense problems hardly shrink, and a short limit is better spent on searching."""
    rules, pairs, settings = search.problem.rules, search.pairs.pairs, search.settings
    entries = pairs.values.size + len(rules.conflicts.columns) + 8 * len(rules.sets.members.columns)
    if _SECONDS_AN_ENTRY * entries > 0.3 * search.run.seconds_left():
        return False
    if settings.method == "exact":
        return entries < 2e7
    if settings.iterations is not None and settings.iterations < 10 * entries:
        return False
    return entries < 0.05 * rules.count**2


def _without_losers(search: Search) -> Reduction | None:
    """Where no rule asks for items, those that can only lose are out."""
    objective, rules, free = search.pairs, search.problem.rules, search.free
    if not _is_pressing(search):
        return None
    pairs = objective.max_gain[free] - objective.scores[free]
    kept = free[objective.scores[free] + 2 * pairs > 0]
    if len(kept) > 0.7 * len(free):
        return None
    smaller = objective.restricted(kept, rules.include), rules.restricted(kept, rules.include)
    problem = assembled(*smaller, range(len(kept)))
    return Reduction(problem, objective.value(rules.include), kept.__getitem__)


def _graph(objective: PairObjective, conflicts: Rows) -> LinkedGraph:
    pairs = objective.pairs
    if isinstance(pairs, DensePairs):
        first, second = np.nonzero(pairs.values)
        pairs = SparsePairs(
            Rows.from_sorted(len(pairs.values), first, second), pairs.values[first, second]
        )
    assert isinstance(pairs, SparsePairs)
    rows, weights = pairs.rows, 2 * pairs.values
    if objective.linear:
        rows, weights = conflicts, np.full(len(conflicts.columns), CONFLICT)
    elif len(conflicts.columns):
        keys = np.concatenate([r.owners() << 32 | r.columns for r in (conflicts, rows)])
        keys, first = np.unique(keys, return_index=True)
        rows = Rows.from_sorted(len(objective.scores), keys >> 32, keys & 0xFFFFFFFF)
        weights = np.append(np.full(len(conflicts.columns), CONFLICT), weights)[first]
    return linked_graph(objective.scores, rows, weights)


def _remainder(graph: LinkedGraph, items: Indices) -> Problem:
    positions = np.full(len(graph.alive) + 1, -1, np.int32)
    positions[items] = np.arange(len(items))
    second = positions[graph.target]
    edges = np.flatnonzero((second >= 0) & (graph.twin > np.arange(len(second))))
    edges = edges[second[graph.twin[edges]] >= 0]
    first, second, weights = second[graph.twin[edges]], second[edges], graph.weight[edges]
    apart = weights == CONFLICT
    conflicts = Rows.from_pairs(len(items), first[apart], second[apart])
    paired = first[~apart].astype(np.int64), second[~apart].astype(np.int64), weights[~apart]
    objective = PairObjective.from_edges(graph.score[items], *paired)
    rules = replace(Rules.none(len(items)), conflicts=conflicts)
    return assembled(objective, rules, range(len(items)))


@loader
def load_kernels() -> None:
    graph = linked_graph(np.ones(1), Rows.empty(1), np.zeros(0))
    reduce(graph, True, 1)
    undo(graph.log[:0].copy(), np.zeros(1, bool))

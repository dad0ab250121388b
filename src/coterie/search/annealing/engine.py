"""The annealer as an engine: which problems it takes, and its streams."""

import math
from functools import partial

import numpy as np

from coterie._base.arrays import Indices, positions_of
from coterie._runtime.runner import Step, Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.streams import StreamPlan, moves_per_step, stream_seed
from coterie.problem.rules import LINEAR
from coterie.problem.weights import SparsePairs
from coterie.search.adjacency import Adjacency, adjacency
from coterie.search.annealing.scaling import KICK_SHARE, scaled_problem
from coterie.search.annealing.stream import Annealer, crossed, load_kernels
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Engine

_DEFAULT_WORK = 7e8
"""For each of two streams."""

_MOST_STREAMS = 8
_LEAST_KICKING_SWEEPS = 40
_LARGE = 200_000
_LEAST_ITEMS = 200
_MOST_FOR_TABU = 20_000
_DENSEST, _DENSEST_FOLLOWED = 0.15, 40
"""The highest degree that it takes, over the items; and at which it follows the tabu search."""


class Annealing(Engine):
    keeps = BASIC_RULES - {"compatible"} | LINEAR

    @classmethod
    def suits(cls, search: Search) -> bool:
        count = len(search.free)
        if count < _LEAST_ITEMS or not isinstance(search.pairs.pairs, SparsePairs):
            return False
        return count > _MOST_FOR_TABU or degree(search) <= _DENSEST * count

    @classmethod
    def leads(cls, search: Search) -> bool:
        """Where it is likely to beat the tabu search."""
        if not cls.supports(search):
            return False
        count = len(search.free)
        return count > _MOST_FOR_TABU or (not _is_matching(search) and 30 * degree(search) <= count)

    @classmethod
    def joins(cls, search: Search) -> bool:
        return not _is_matching(search) and degree(search) <= _DENSEST_FOLLOWED

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        rules, count = search.problem.rules, len(search.free)
        rows = len(rules.linear.costs) / count + bool(rules.kinds & {"min_size", "max_size"})
        self.move_work = 7 + 0.7 * degree(search) + 12 * rows
        # Large problems miss the cache, and a short anneal does better without forcing items in.
        self.move_work *= 1 + 2 * count / (count + 1e6)
        kick_work = KICK_SHARE * (degree(search) + 4) * (1 + 10 * count / (count + 1e6))
        work = 1e9 * search.run.seconds_left() if search.settings.time_limit else 2 * _DEFAULT_WORK
        sweeps = (search.settings.iterations or work / kick_work) / count
        plain = rows or rules.sets.exact.any() or not search.pairs.linear
        self._kicking = not plain and sweeps >= _LEAST_KICKING_SWEEPS
        self.move_work += kick_work * self._kicking
        self.default_moves = int(2 * _DEFAULT_WORK / self.move_work)

    def steps(self, moves: int | None) -> Steps:
        yield from self.search.first_answers()
        load_kernels()
        search, settings = self.search, self.search.settings
        objective, rules, base = search.free_problem
        problem, order = _by_degree(adjacency(objective, rules, expand=True))
        items, step, (_, start, worth, *_) = (
            search.free[order],
            moves_per_step(self.move_work),
            search.incumbent,
        )
        elite, value = (
            search.problem.rules.mask(items[:0] if start is None else start)[items],
            worth - base,
        )
        shared = scaled_problem(problem, elite.copy(), value, kicking=self._kicking)
        # With a count of moves, the answer must not depend on who makes them.
        streams = 2
        if settings.time_limit is not None and settings.iterations is None:
            streams = _MOST_STREAMS if settings.executor else min(settings.threads, _MOST_STREAMS)
        build = partial(Annealer, step=step, budget=(moves or math.inf) / streams)
        plans = [
            StreamPlan(
                partial(build, shared, stream_seed(settings.seed, k), patient=settings.patient),
                *(step, step),
            )
            for k in range(streams)
        ]

        merging = streams > 1 and not len(problem.lower) and len(items) <= _LARGE

        def outward(step: Step) -> Step:
            """In the problem's own numbering, and merged with what other streams found."""
            nonlocal value
            if step.items is not None and merging:
                value += crossed(problem, elite, rules.mask(step.items))
                step = step._replace(items=np.flatnonzero(elite), value=value)
            found = None if step.items is None else items[step.items]
            return step._replace(items=found, value=step.value + base)

        schedule = Schedule(plans, search.run, None if settings.patient else moves, base, outward)
        yield from schedule.steps()


def _is_matching(search: Search) -> bool:
    """Pairs under sets need chains of exchanges, at which the tabu search is better."""
    return "sets" in search.problem.rules.kinds and not search.pairs.linear


def degree(search: Search) -> float:
    """An item's pairs and conflicts, on average. Large sets count as if they were small."""
    rules, sizes = search.problem.rules, search.problem.rules.sets.members.lengths()
    in_sets = (sizes * np.minimum(sizes, 32)).sum()
    return (
        float(search.pairs.pairs.values.size + len(rules.conflicts.columns) + in_sets) / rules.count
    )


def _by_degree(problem: Adjacency) -> tuple[Adjacency, Indices]:
    """Items of one degree side by side, so that the processor foresees the length of each loop."""
    count = len(problem.scores)
    if count > _LARGE:
        return problem, np.arange(count)
    order = np.lexsort((problem.conflicts.lengths(), problem.pairs.lengths()))
    positions = positions_of(order, count)
    pairs, stored = problem.pairs.restricted(order, positions)
    return problem._replace(
        scores=problem.scores[order],
        shares=problem.shares[order],
        pairs=pairs,
        halves=problem.halves[stored],
        conflicts=problem.conflicts.restricted(order, positions)[0],
        rows_of=problem.rows_of.take(order),
        costs=problem.costs[problem.rows_of.entries(order)[1]],
    ), order

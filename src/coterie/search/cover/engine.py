"""Which search a cover gets, and its proofs and bounds."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows, largest
from coterie._runtime.runner import Step, Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.settling import while_unsettled
from coterie._runtime.streams import StreamPlan, moves_per_step, stream_seed
from coterie.problem.diversity import Cover
from coterie.problem.rules import LINEAR, Inequalities
from coterie.search.adjacency import size_row
from coterie.search.cover.regions import Regions, seeded
from coterie.search.cover.stream import Exchanges, load_kernel, move_work, sites_of
from coterie.search.engine import BASIC_RULES, Engine, Prover, Search
from coterie.search.highs.program import Effort, Program
from coterie.search.shortlists import valid_selection

_MOST_ENTRIES = 2**23
"""Up to so many distances between rows and free items are kept in one table."""

_STREAMS = 4
_DEFAULT_WORK, _LARGE_WORK = 1.5e9, 7e9
_FIRST_SIZE, _PROGRESS = 32, 1e-4
_SMALL, _MOST_PROVED = 60**2, 300**2
"""Distances up to which a call without a limit waits for a proof, and up to which "exact" tries."""

_SUBGRADIENT_STEPS, _BOUND_SHARE = 400, 0.06


def _entries(search: Search) -> int:
    return len(search.free) * len(search.problem)


def _table(search: Search, cover: Cover) -> tuple[Floats, Floats]:
    """What each row pays at each free item, and at the nearest included one."""
    rows, include = np.arange(len(cover.demand)), search.problem.rules.include
    caps = np.full(len(rows), np.inf)
    if len(include):
        caps = cover.demand * cover.distances.nearest(rows, include)[0]
    return cover.demand * cover.distances.exact(search.free, rows), caps


class Covering(Engine):
    objective, keeps = Cover, BASIC_RULES - {"compatible"} | LINEAR

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        assert isinstance(search.problem.objective, Cover)
        self._cover, self._random = (
            search.problem.objective,
            np.random.default_rng(search.settings.seed),
        )
        self._whole, count = _entries(search) <= _MOST_ENTRIES, len(search.free)
        self.move_work = 100.0 + min(len(search.problem), 1500)
        work = min(_DEFAULT_WORK, 3000 * self.move_work * count) if self._whole else _LARGE_WORK
        self.default_moves: int = int(work / self.move_work)

    def steps(self, moves: int | None) -> Steps:
        load_kernel()
        start = self._start()
        if self._whole:
            yield Step(0, start, self._cover.value(start), urgent=True)
            yield from self._on_one_table(start, moves)
            return
        regions, left = Regions(self.search, self._cover, start, self._random), moves or math.inf
        yield Step(0, start, regions.value)
        idle, patient = 0, self.search.settings.patient
        while left > 0 and not (patient and idle >= 3 + len(start) // 30):
            before, step = regions.value, regions.improve()
            idle = 0 if step.value > before + _PROGRESS * abs(before) else idle + 1
            made = int(min(1 + step.work / self.move_work, left))
            left -= made
            yield step._replace(moves=made)

    def _start(self) -> Indices:
        """The caller's start, or a valid selection that is spread as the demand is."""
        search, rules = self.search, self.search.problem.rules
        if search.settings.start is not None and search.incumbent.items is not None:
            return np.union1d(search.incumbent.items, rules.include)
        size, costly = rules.largest_size, self._cover.scores[search.free].min(initial=0) < 0
        if costly or (rules.max_size is None and rules.kinds - {"min_size", "include", "exclude"}):
            size = min(max(rules.min_size, len(rules.include) + _FIRST_SIZE), size)
        wanted = seeded(self._cover, rules, search.free, size, self._random)
        return valid_selection(search, wanted, -0.1)

    def _on_one_table(self, start: Indices, moves: int | None) -> Steps:
        search, rules, free = self.search, self.search.problem.rules, self.search.free
        base, begin = (
            float(self._cover.scores[rules.include].sum()),
            np.flatnonzero(np.isin(free, start)),
        )
        sites = sites_of(
            *_table(search, self._cover),
            self._cover.scores[free],
            rules.restricted(free, rules.include),
        )
        step, settings = moves_per_step(move_work(sites, len(begin))), search.settings
        plans = [
            StreamPlan(
                partial(Exchanges, sites, begin, stream_seed(settings.seed, k), k),
                16 * len(free),
                step,
            )
            for k in range(_STREAMS)
        ]

        def outward(step: Step) -> Step:
            found = None if step.items is None else free[step.items]
            return step._replace(items=found, value=step.value + base)

        steps = Schedule(
            plans, search.run, None if settings.patient else moves, base, outward
        ).steps()
        return while_unsettled(steps, _STREAMS, self.default_moves) if settings.patient else steps


class CoverBound(Prover):
    """The Lagrangian bound in which each row may be served any number of times, at a price."""

    objective, keeps = Cover, Covering.keeps

    @classmethod
    def suits(cls, search: Search) -> bool:
        return _entries(search) <= _MOST_ENTRIES

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._bounds, self._credit = self._subgradient_steps(), 0.0

    def turn(self, step: Step) -> Steps:
        self._credit += _BOUND_SHARE * step.work
        while self._credit > 0 and (bound := next(self._bounds, None)):
            self._credit -= 4e4 + 2 * _entries(self.search)
            yield bound

    def _subgradient_steps(self) -> Steps:
        search, rules, cover = self.search, self.search.problem.rules, self.search.problem.objective
        assert isinstance(cover, Cover)
        (costs, caps), scores = _table(search, cover), cover.scores[search.free]
        base, least, most = cover.scores[rules.include].sum(), rules.min_size, rules.largest_size
        assert search.incumbent.items is not None
        chosen = np.union1d(search.incumbent.items, rules.include)
        prices = cover.demand * cover.distances.nearest(np.arange(len(caps)), chosen)[0]
        pace, lowest, idle = 1.0, math.inf, 0
        for _ in range(_SUBGRADIENT_STEPS):
            savings = np.maximum(prices - costs, 0)
            worth = scores + savings.sum(axis=1)
            size = min(
                max(int((worth > 0).sum()), least - len(rules.include)), most - len(rules.include)
            )
            opened = largest(worth, size)
            terms = np.concatenate([worth[opened], -prices, [base]])
            bound = float(terms.sum() + 1e-12 * np.abs(terms).sum())
            yield Step(bound=math.floor(bound) if cover.whole else bound)
            idle, lowest = 0 if bound < lowest else idle + 1, min(bound, lowest)
            pace *= 0.5 if idle % 8 == 7 else 1
            slack = 1.0 - (savings[opened] > 0).sum(axis=0)
            slack[(prices >= caps) & (slack > 0)] = 0
            if not slack.any():
                return
            step = pace * (bound - search.incumbent.value) / np.square(slack).sum()
            prices = np.clip(prices + step * slack, 0, caps)


class CoverProof(Prover):
    """HiGHS, on a program with an item for each row at each site, which requires that site."""

    objective, keeps, proves = Cover, Covering.keeps, True

    @classmethod
    def suits(cls, search: Search) -> bool:
        settings = search.settings
        if settings.method == "exact":
            return _entries(search) <= _MOST_PROVED
        return _entries(search) <= _SMALL and settings.iterations is None

    _due = 2e7

    def turn(self, step: Step) -> Steps:
        self._due -= step.work
        if self._due <= 0:
            yield from self.closing()

    def closing(self) -> Steps:
        search, cover, exact = (
            self.search,
            self.search.problem.objective,
            self.search.settings.method == "exact",
        )
        assert isinstance(cover, Cover)
        if self._due == math.inf:
            return
        self._due, count = math.inf, len(search.problem)
        checks = (search.settings.iterations or math.inf) if exact else 300
        for step in _program(search, cover).steps(
            Effort(search.run.seconds_left() / (2 - exact), checks)
        ):
            if step.items is not None:
                chosen = step.items[step.items < count]
                value = cover.value(chosen)
                step = Step(0, chosen, value, value if step.bound <= step.value else step.bound)
            yield step


def _program(search: Search, cover: Cover) -> Program:
    rules, count = search.problem.rules, len(search.problem)
    sites, rows = np.union1d(search.free, rules.include), np.arange(count)
    costs = (cover.demand[:, None] * cover.distances.exact(rows, sites)).ravel()
    services = count + np.arange(len(costs))
    once = Rows(len(sites) * np.arange(count + 1), services.astype(np.int32))
    wider = replace(
        rules,
        count=count + len(costs),
        conflicts=rules.conflicts.stacked(Rows.empty(len(costs))),
        min_size=0,
        max_size=None,
    ).extended(requires=np.column_stack([services, np.tile(sites, count)]))
    more = [Inequalities.counting(once, 1, 1), *size_row(rules)]
    return Program(np.append(cover.scores, -costs), wider, np.append(search.free, services), more)

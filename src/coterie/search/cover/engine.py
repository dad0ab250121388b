"""Which search a cover gets: anneals of one table, or of one region after another."""

import math
from functools import partial

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._runtime.runner import Step, Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.settling import while_unsettled
from coterie._runtime.streams import StreamPlan, moves_per_step, stream_seed
from coterie.problem.diversity import Cover
from coterie.problem.rules import LINEAR
from coterie.search.context import Search
from coterie.search.cover.regions import Regions, seeded
from coterie.search.cover.stream import Exchanges, load_kernel, move_work, sites_of
from coterie.search.engine import BASIC_RULES, Engine
from coterie.search.shortlists import valid_selection

LARGEST_TABLE = 2**23
"""Up to so many distances between rows and free items are kept in one table."""

_STREAMS = 4
_DEFAULT_WORK, _LARGE_WORK = 1.5e9, 7e9
_FIRST_SIZE, _PROGRESS = 32, 1e-4


def table_size(search: Search) -> int:
    return len(search.free) * len(search.problem)


def cost_table(search: Search, cover: Cover) -> tuple[Floats, Floats]:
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
        self._whole, count = table_size(search) <= LARGEST_TABLE, len(search.free)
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
            *cost_table(search, self._cover),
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

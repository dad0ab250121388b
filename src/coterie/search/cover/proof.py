"""The proof that a small cover is best."""

import math
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Rows
from coterie._runtime.runner import Step, Steps
from coterie.problem.diversity import Cover
from coterie.problem.rules import Inequalities
from coterie.search.adjacency import size_row
from coterie.search.context import Search
from coterie.search.cover.engine import Covering, table_size
from coterie.search.engine import Prover
from coterie.search.highs.program import Effort, Program

_SMALL, _MOST_PROVED = 60**2, 300**2
"""Distances up to which a call without a limit waits for a proof, and up to which "exact" tries."""


class CoverProof(Prover):
    """HiGHS, on a program with an item for each row at each site, which requires that site."""

    objective, keeps, proves = Cover, Covering.keeps, True

    @classmethod
    def suits(cls, search: Search) -> bool:
        settings = search.settings
        if settings.method == "exact":
            return table_size(search) <= _MOST_PROVED
        return table_size(search) <= _SMALL and settings.iterations is None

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

"""Selections that were met on the way, since one that loses now may be a later answer."""

import math

import numpy as np

from coterie._base.arrays import Indices
from coterie._runtime.runner import Step
from coterie.problem import Problem
from coterie.search.analysis.neighbours import Neighbours
from coterie.search.exact.tree import Avoided

_STEPS_KEPT = 16


class SolutionPool:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._met: dict[bytes, Step] = {}

    def __len__(self) -> int:
        return len(self._met)

    def meet(self, selected: Indices) -> Step:
        step = self._met[selected.tobytes()] = Step(
            0, selected, self._problem.objective.value(selected)
        )
        return step

    def meet_neighbours(self, selected: Indices) -> None:
        """The best selections that are an addition, a drop or an exchange away."""
        near, rules = Neighbours(self._problem, selected), self._problem.rules
        others, changes = near.replacements()
        steps = list(zip(changes.tolist(), selected.tolist(), others.tolist(), strict=True))
        if len(selected) > rules.min_size:
            steps += [(-near.gains[old], old, -1) for old in selected[near.unneeded()].tolist()]
        if len(selected) < rules.largest_size:
            best = near.unblocked[(-near.gains[near.unblocked]).argsort()[:_STEPS_KEPT]]
            steps += [(near.gains[new], -1, new) for new in best]
        for change, old, new in sorted(steps, reverse=True)[:_STEPS_KEPT]:
            if change > -math.inf:
                other = np.append(selected[selected != old], new)
                if rules.allows(other := np.sort(other[other >= 0])):
                    self.meet(other)

    def best(self, avoided: Avoided) -> Step:
        """The best that is far enough. Those that are not are forgotten."""
        self._met = {
            key: met
            for key, met in self._met.items()
            if met.items is not None and avoided.allows(met.items)
        }
        return max(self._met.values(), key=lambda met: met.value, default=Step())

"""A memetic search: children of good permutations, each improved by a short tabu search."""

from functools import partial
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._runtime.runner import Runner, Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.streams import Stream, StreamPlan, moves_per_step
from coterie.search.permutations.assignment import QuadraticAssignment
from coterie.search.permutations.kernels.exchanges import advance
from coterie.search.permutations.kernels.layout import Layout, Terms, copied, identity_layout

_DEFAULT_WORK = 1e9


class MemeticParameters(NamedTuple):
    """The settings of one stream. Lengths are in moves per item."""

    members: int
    tabu_length: int
    """How long the tabu search improves each child."""
    tenure: float
    """An item stays away from a place that it left for up to this long."""


# Structured problems want many short tabu searches, and random ones a few long ones.
_MIX = (
    MemeticParameters(20, 3, 3.0),
    MemeticParameters(10, 30, 0.5),
    MemeticParameters(30, 2, 1.5),
    MemeticParameters(12, 2, 2.0),
)


class Population(Stream):
    def __init__(
        self, terms: Terms, layout: Layout, parameters: MemeticParameters, seed: list[int]
    ) -> None:
        self._terms, self._parameters, self._random = terms, parameters, np.random.default_rng(seed)
        self._layout = copied(layout, int(self._random.integers(2**62)))
        self._size = size = len(layout.places)
        self._members, self._costs = np.zeros((parameters.members, size), np.int64), np.zeros(0)
        self._best, self._least = layout.places.copy(), np.inf
        self._left = self._idle = 0
        self.step = moves_per_step(_move_work(size))

    def advance(self, moves: int, target: float) -> int:
        layout, made = self._layout, 0
        while made < moves and -self._least < target:
            if not self._left:
                self._begin(self._child())
            count = min(moves - made, self._left)
            advance(self._terms, layout, max(2, int(self._parameters.tenure * self._size)), count)
            made, self._left = made + count, self._left - count
            if (cost := float(layout.now["least"])) < self._least:
                self._best, self._least = layout.best.copy(), cost
            if not self._left:
                self._admit(layout.best, cost)
        return made

    @property
    def best_value(self) -> float:
        return -self._least

    def best_items(self) -> Indices:
        return self._best

    def _begin(self, places: Indices) -> None:
        layout = self._layout
        layout.goal[:] = places
        layout.now["placed"], layout.now["least"] = 0, np.inf
        # Reaching the child takes up to one exchange per item.
        self._left = (1 + self._parameters.tabu_length) * self._size

    def _child(self) -> Indices:
        """Each item's place in one of two parents, if still free; the rest at random."""
        random, size = self._random, self._size
        if len(self._costs) < len(self._members):
            return random.permutation(size)
        mother, father = self._members[random.permutation(len(self._members))[:2]]
        child: Indices = np.where(random.random(size) < 0.5, mother, father)
        order, holders = random.permutation(size), np.full(size, -1)
        holders[child[order]] = order
        child[order[holders[child[order]] != order]] = np.flatnonzero(holders < 0)
        return child

    def _admit(self, places: Indices, cost: float) -> None:
        """A child competes with a member that it resembles, or else with the worst."""
        costs = self._costs
        if len(costs) < len(self._members):
            self._members[len(costs)], self._costs = places, np.append(costs, cost)
            return
        differences = np.count_nonzero(self._members != places, axis=1)
        rival = differences.argmin()
        if 5 * differences[rival] > self._size:
            rival = costs.argmax()
        self._idle = 0 if cost < costs.min() else self._idle + 1
        if cost < costs[rival]:
            self._members[rival], costs[rival] = places, cost
        if self._idle > len(costs) * max(10, self._size // 2):
            self._costs, self._idle = costs[:0], 0


def steps(problem: QuadraticAssignment, run: Runner) -> Steps:
    load_kernel()
    (terms, layout), limits = identity_layout(*problem), run.limits
    size, moves = len(layout.places), limits.iterations
    if not limits.limited:
        moves = min(100 * size**3, max(int(_DEFAULT_WORK / _move_work(size)), 4 * size))
    # Where one tabu search outlasts a slice many times over, a second stream only delays the first.
    plans = [
        StreamPlan(
            partial(Population, terms, layout, parameters, [limits.seed, k]),
            50 * size,
            moves_per_step(_move_work(size)),
        )
        for k, parameters in enumerate(_MIX if size <= 300 else _MIX[:1])
    ]
    return Schedule(plans, run, moves).steps()


@loader
def load_kernel() -> None:
    advance(*identity_layout(np.ones((2, 2)), np.ones((2, 2))), 2, 1)


def _move_work(size: int) -> float:
    return 50 + 5 * size + 0.15 * size**2

"""A memetic search: children of good permutations, each improved by a short tabu search."""

from functools import cache
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import announcing_compilation
from coterie.search.methods import Limits
from coterie.search.permutations.assignment import QuadraticAssignment
from coterie.search.permutations.kernels.exchanges import advance
from coterie.search.permutations.kernels.layout import Layout, Terms, copied, identity_layout
from coterie.search.schedule import Plan
from coterie.search.streams import Stream, moves_per_step

_DEFAULT_NANOSECONDS = 2e9


class Breed(NamedTuple):
    """The settings of one stream. Lengths are in moves per item."""

    members: int
    walk: int
    """How long the tabu search improves each child."""
    tenure: float
    """An item stays away from a place that it left for up to this long."""


# Structured problems want many short walks, and uniformly random ones a few long ones.
BREEDS = (Breed(20, 3, 3.0), Breed(10, 30, 0.5), Breed(30, 2, 1.5), Breed(12, 2, 2.0))


class Population(Stream):
    def __init__(self, terms: Terms, layout: Layout, breed: Breed, seed: list[int]) -> None:
        self._terms, self._breed, self._random = terms, breed, np.random.default_rng(seed)
        self._layout = copied(layout, int(self._random.integers(2**62)))
        self._size = size = len(layout.places)
        self._members, self._costs = np.zeros((breed.members, size), np.int64), np.zeros(0)
        self._best, self._least = layout.places.copy(), np.inf
        self._left = self._idle = 0
        self.step = moves_per_step(_move_nanoseconds(size))

    def advance(self, moves: int, target: float) -> int:
        layout, made = self._layout, 0
        while made < moves and -self._least < target:
            if not self._left:
                self._begin(self._child())
            count = min(moves - made, self._left)
            advance(self._terms, layout, max(2, int(self._breed.tenure * self._size)), count)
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
        self._left = (1 + self._breed.walk) * self._size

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


def plan(problem: QuadraticAssignment, limits: Limits) -> Plan:
    terms, layout = identity_layout(*problem)
    size, iterations = len(layout.places), limits.iterations
    if iterations is None and limits.time_limit is None:
        affordable = int(_DEFAULT_NANOSECONDS / _move_nanoseconds(size))
        iterations = min(100 * size**3, max(affordable, 4 * size))
    return Plan(
        lambda k: Population(terms, layout, BREEDS[k], [limits.seed, k]),
        # Where one walk outlasts a slice many times over, a second stream only delays the first.
        len(BREEDS) if size <= 300 else 1,
        50 * size,
        iterations,
    )


@cache
def load_kernel() -> None:
    """Compile or load the kernel by running it once, before any clock starts."""
    with announcing_compilation():
        advance(*identity_layout(np.ones((2, 2)), np.ones((2, 2))), 2, 1)


def _move_nanoseconds(size: int) -> float:
    return 100 + 10 * size + 0.3 * size**2

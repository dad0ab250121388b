"""The cheapest permutation."""

import itertools

import numpy as np

from coterie.search.methods import Limits
from coterie.search.permutations.assignment import QuadraticAssignment
from coterie.search.running import Cheapest, Minimisation, Progress

_EXHAUSTIVE_SIZE = 6


def search_permutations(
    problem: QuadraticAssignment, limits: Limits, progress: Progress | None = None
) -> Cheapest:
    """Try every permutation of a tiny problem, and otherwise evolve populations of them."""
    from coterie.search.permutations import population  # This loads Numba.

    population.load_kernel()
    size = len(problem.flows)
    search = Minimisation(problem.cost, np.arange(size), limits)
    bound = problem.lower_bound()
    if size <= _EXHAUSTIVE_SIZE:
        best = min(map(np.array, itertools.permutations(range(size))), key=problem.cost)
        search.offer(best)
        bound = problem.cost(best)
    return search.run(population.plan(problem, limits), bound, progress)

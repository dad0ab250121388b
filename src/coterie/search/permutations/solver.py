"""The cheapest permutation."""

import itertools
from collections.abc import Generator

import numpy as np

from coterie._runtime.limits import Limits
from coterie._runtime.result import Result
from coterie._runtime.runner import Checker, Runner, Step
from coterie.search.permutations.assignment import QuadraticAssignment

_EXHAUSTIVE_SIZE = 6


def search_permutations(problem: QuadraticAssignment, limits: Limits) -> Result:
    """Try every permutation of a tiny problem, and otherwise evolve populations of them.

    The result's `selected` is the permutation. Values, and the target, are minus the cost.
    """
    from coterie.search.permutations import population  # This loads Numba.

    def steps() -> Generator[Step, None, None]:
        size = len(problem.flows)
        if size <= _EXHAUSTIVE_SIZE:
            best = min(map(np.array, itertools.permutations(range(size))), key=problem.cost)
            yield Step(0, best, -problem.cost(best), -problem.cost(best))
        first = np.arange(size)
        yield Step(0, first, -problem.cost(first), -problem.lower_bound(), urgent=True)
        yield from population.steps(problem, run)

    whole = all((matrix == np.rint(matrix)).all() for matrix in problem)
    run = Runner(Checker(lambda places: (places, -problem.cost(places)), whole=whole), limits)
    return run.result(run.run(steps()))

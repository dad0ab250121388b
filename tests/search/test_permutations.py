import itertools

import numpy as np
import pytest

from coterie._runtime.limits import Limits
from coterie.search.permutations import QuadraticAssignment, search_permutations
from coterie.search.permutations.kernels.exchanges import advance
from coterie.search.permutations.kernels.layout import identity_layout


def instance(size, seed=0, symmetric=0):
    matrices = np.random.default_rng(seed).integers(-3, 10, (2, size, size)).astype(float)
    matrices[:symmetric] += matrices[:symmetric].swapaxes(1, 2).copy()
    return QuadraticAssignment(*matrices)


@pytest.mark.parametrize("symmetric", [0, 1, 2])
@pytest.mark.parametrize("size", [2, 8, 19])
def test_running_gains_equal_fresh_ones(size, symmetric):
    problem = instance(size, size, symmetric)
    terms, layout = identity_layout(*problem)
    layout.goal[:] = np.random.default_rng(0).permutation(size)
    for _ in range(3):
        advance(terms, layout, 5, 40)
        assert layout.now["cost"] == problem.cost(layout.places)
        assert layout.now["least"] == problem.cost(layout.best) <= problem.cost(layout.goal)
        for j, i in itertools.combinations(range(size), 2):
            places = layout.places.copy()
            places[[i, j]] = places[[j, i]]
            assert layout.gains[i, j] == layout.now["cost"] - problem.cost(places)


@pytest.mark.parametrize("size", [1, 2, 5, 7])
def test_the_optimum_of_tiny_problems(size):
    flows, distances = instance(size)
    flows = flows / 7
    places = np.array(list(itertools.permutations(range(size))))
    least = (flows * distances[places[:, :, None], places[:, None]]).sum(axis=(1, 2)).min()
    found = search_permutations(QuadraticAssignment(flows, distances), Limits())
    assert sorted(found.selected) == list(range(size))
    assert -found.value == pytest.approx(least)
    assert -found.bound <= -found.value
    assert (found.stop_reason == "proved") == (found.status == "optimal") == (size < 7)


def test_a_seed_gives_one_answer_on_any_number_of_threads():
    one, three = (
        search_permutations(instance(30), Limits(iterations=50_000, seed=3, threads=threads))
        for threads in (1, 3)
    )
    assert (one.selected.tolist(), one.moves) == (three.selected.tolist(), 50_000)


def test_ways_to_stop():
    problem = instance(30)
    assert search_permutations(problem, Limits(time_limit=0.01)).stop_reason == "time"
    target = problem.cost(np.arange(30)) - 100
    assert search_permutations(problem, Limits(target=-target)).stop_reason == "target"

    def interrupt(_):
        raise KeyboardInterrupt

    found = search_permutations(problem, Limits(callback=interrupt))
    assert (found.stop_reason, -found.value) == ("interrupted", problem.cost(found.selected))
    assert -found.value < target

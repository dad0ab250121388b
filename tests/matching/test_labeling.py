import itertools

import numpy as np
import pytest
from scipy import sparse

from coterie import InputError
from coterie.matching import annealing
from coterie.matching.energy import Energy, checked_neighbours
from coterie.matching.labeling import METHODS, label_sites

NULLS = {"null_site": 1.0, "null_pair": 1.5}


def tables(seed, sites=4, labels=3, density=0.7):
    random = np.random.default_rng(seed)
    near = np.triu(random.random((sites, sites)) < density, 1)
    pairs = 3 * random.random((sites, sites, labels, labels))
    return 2 * random.random((sites, labels)), pairs, near | near.T


def energy_of(labels, unary, binary, near, null_site, null_pair):
    total = sum(null_site if f < 0 else unary[i, f] for i, f in enumerate(labels))
    for i, j in zip(*np.nonzero(np.triu(near)), strict=True):
        total += null_pair if min(labels[i], labels[j]) < 0 else binary[i, j, labels[i], labels[j]]
    return total


def injective(labels):
    used = [label for label in labels if label >= 0]
    return len(set(used)) == len(used)


def as_energy(unary, binary, near, one_to_one=False):
    rows = checked_neighbours(near, *unary.shape)
    ends = zip(rows.owners(), rows.columns, strict=True)
    blocks = np.array([binary[i, j] if i < j else binary[j, i].T for i, j in ends])
    return Energy(unary, rows, blocks, *NULLS.values(), one_to_one)


@pytest.mark.parametrize("density", [0.1, 1.0])
@pytest.mark.parametrize("seed", range(3))
def test_energy_is_a_constant_minus_the_problems_value(seed, density):
    costs = tables(seed, 12, 5, density)
    energy = as_energy(*costs)
    problem = energy.problem()
    for labels in np.random.default_rng(seed).integers(-1, 5, (30, 12)):
        items = (5 * np.arange(12) + labels)[labels >= 0]
        expected = energy_of(labels, *costs, **NULLS)
        assert energy.of(labels) == pytest.approx(expected)
        assert energy.constant - problem.value(items) == pytest.approx(expected)
        assert not problem.violations(items)


@pytest.mark.parametrize("one_to_one", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_the_default_is_optimal_and_the_others_are_local_optima(seed, one_to_one):
    unary, binary, near = costs = tables(seed, 4, 4)
    if seed % 2:
        unary[unary > 1.5], binary[binary > 2.5] = np.inf, np.inf
    energies = {
        labels: energy_of(labels, *costs, **NULLS)
        for labels in itertools.product(range(-1, 4), repeat=4)
        if injective(labels) or not one_to_one
    }
    for method in METHODS:
        found = label_sites(
            unary, binary, **NULLS, neighbours=near, one_to_one=one_to_one, method=method
        )
        assert found.energy == pytest.approx(energies[tuple(found.labels)])
        rivals = [
            energy
            for labels, energy in energies.items()
            if method == "auto" or (found.labels != labels).sum() <= 1
        ]
        assert found.energy == pytest.approx(min(rivals))
        assert np.isfinite(found.energy)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("one_to_one", [True, False])
def test_zero_null_gains_leave_no_null(method, one_to_one):
    unary, binary, _ = tables(0, 6, 7)
    nulls = {"null_site": unary.max(), "null_pair": binary.max()}
    found = label_sites(unary, binary, **nulls, one_to_one=one_to_one, method=method)
    assert (found.labels >= 0).all()


@pytest.mark.parametrize("method", ["annealed-icm", "annealed-relaxation", "auto"])
def test_all_null_is_a_local_optimum_that_annealing_escapes(method):
    unary, binary = np.full((5, 5), 1.2), np.full((5, 5, 5, 5), 6.0)
    i, j = np.triu_indices(5, 1)
    binary[i, j, i, j] = 0.0
    start = np.full(5, -1)
    stuck = label_sites(unary, binary, **NULLS, method="icm", start=start)
    freed = label_sites(unary, binary, **NULLS, method=method, start=start)
    assert (stuck.labels.tolist(), stuck.energy) == ([-1] * 5, 20.0)
    assert (freed.labels.tolist(), freed.energy) == ([0, 1, 2, 3, 4], pytest.approx(6.0))


def test_the_default_is_lowest_on_a_long_chain_of_few_labels():
    sites = np.arange(300)
    unary = np.random.default_rng(0).normal(size=(300, 3)) - (sites[:, None] // 100 == range(3))
    binary = np.broadcast_to(2 * (1 - np.eye(3)), (300, 300, 3, 3))
    rules = {"neighbours": np.column_stack([sites[:-1], sites[1:]]), "one_to_one": False}
    energies = [label_sites(unary, binary, **NULLS, **rules, method=m).energy for m in METHODS]
    assert energies[0] == pytest.approx(min(energies))


def test_temperature_acts_on_the_null_costs_alone_and_ends_at_one():
    *hot, last = annealing.temperatures()
    assert last == 1 < min(hot)
    assert hot == sorted(hot, reverse=True)
    unary, binary, near = tables(0, 5, 3, 1.0)
    landscape = annealing.LocalCosts(as_energy(unary, binary, near), soft=True)
    labels = np.array([0, 1, 2, 0, 1])
    cold, ceiling = landscape.costs(0, labels), binary[np.triu_indices(5, 1)].max()
    for temperature in hot:
        landscape.cool_to(temperature)
        assert (landscape.costs(0, labels)[:-1] == cold[:-1]).all()
        assert (ceiling - landscape.null_pair) * temperature == pytest.approx(ceiling - 1.5)
    landscape.cool_to(1.0)
    assert (landscape.null_site, landscape.null_pair) == (1.0, 1.5)


def test_neighbours_in_any_form_and_an_unread_lower_triangle():
    unary, binary, near = tables(1, 6, 4, 0.5)
    expected = label_sites(unary, binary, **NULLS, neighbours=near).energy
    binary[~np.triu(near)] = np.nan
    before = binary.copy()
    for form in (np.tril(near), near * 1, sparse.csr_array(near), np.argwhere(near).tolist()):
        assert label_sites(unary, binary, **NULLS, neighbours=form).energy == expected
    np.testing.assert_array_equal(binary, before)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("sites", "labels", "energy"), [(0, 0, 0), (0, 3, 0), (3, 0, 7.5), (1, 1, 0.5), (2, 1, 3)]
)
def test_degenerate_sizes(method, sites, labels, energy):
    unary, binary = np.full((sites, labels), 0.5), np.zeros((sites, sites, labels, labels))
    found = label_sites(unary, binary, **NULLS, method=method)
    assert (found.labels.shape, found.energy) == ((sites,), energy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"site_costs": np.zeros(4)}, "site_costs: expected shape"),
        ({"site_costs": np.full((4, 3), np.nan)}, r"site_costs\[0, 0\]"),
        ({"pair_costs": np.zeros((4, 3, 4, 3))}, r"expected shape \(4, 4, 3, 3\)"),
        ({"pair_costs": np.full((4, 4, 3, 3), -np.inf)}, r"pair_costs\[0, 1, 0, 0\]"),
        ({"null_pair": np.nan}, "null_pair"),
        ({"neighbours": [(0, 4)]}, "out of range"),
        ({"neighbours": np.ones((3, 3), bool)}, "neighbours: expected shape"),
        ({"method": "hcf"}, "method: expected one of"),
        ({"method": "icm", "time_limit": 1}, "time_limit"),
        ({"start": [0, 1, 2, 3]}, r"start\[3\]"),
        ({"start": [0.5] * 4}, "whole numbers"),
        ({"site_costs": np.zeros((200, 200))}, "past the limit"),
    ],
)
def test_bad_input(change, message):
    unary, binary, _ = tables(0)
    with pytest.raises(InputError, match=message):
        label_sites(**{"site_costs": unary, "pair_costs": binary, **NULLS, **change})

"""Simulated annealing on Li's energy: the temperature acts on every term."""

import numba
import numpy as np

_HOTTEST, _COLDEST, _STAGES, _SWEEPS = 10.0, 0.1, 100, 10


@numba.njit
def anneal(pair_costs: np.ndarray, null_pair: float, seed: int) -> np.ndarray:
    """Metropolis moves give a site a label, and the label's holder the site's old one.

    A sweep proposes every label once per site, on average. The best labeling met is returned.
    """
    np.random.seed(seed)  # noqa: NPY002
    sites, _, count, _ = pair_costs.shape
    labels, holders = np.full(sites, -1), np.full(count + 1, -1)
    best, energy, least = labels.copy(), 0.0, 0.0
    for stage in range(_STAGES):
        temperature = _HOTTEST * (_COLDEST / _HOTTEST) ** (stage / (_STAGES - 1))
        for _ in range(_SWEEPS * sites * count):
            site, label = np.random.randint(sites), np.random.randint(-1, count)  # noqa: NPY002
            old, other = labels[site], holders[label] if label >= 0 else -1
            if label == old:
                continue
            change = _relabel(pair_costs, null_pair, labels, site, label)
            if other >= 0:
                change += _relabel(pair_costs, null_pair, labels, other, old)
            if change < -temperature * np.log(np.random.random()):  # noqa: NPY002
                holders[label], holders[old], energy = site, other, energy + change
                if energy < least:
                    best[:], least = labels, energy
            else:
                labels[site] = old
                if other >= 0:
                    labels[other] = label
    return best


@numba.njit
def _relabel(
    pair_costs: np.ndarray, null_pair: float, labels: np.ndarray, site: int, label: int
) -> float:
    change, old = 0.0, labels[site]
    for other in range(len(labels)):
        if other != site and labels[other] >= 0:
            change += pair_costs[site, other, label, labels[other]] if label >= 0 else null_pair
            change -= pair_costs[site, other, old, labels[other]] if old >= 0 else null_pair
    labels[site] = label
    return change

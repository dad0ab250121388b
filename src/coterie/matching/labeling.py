"""MAP labeling with a NULL label, from tables of costs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coterie._base.arguments import as_array, finite_number, one_of, real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.warnings import collected
from coterie._runtime.limits import Limits
from coterie.matching import annealing
from coterie.matching.assignments import assign
from coterie.matching.energy import Energy, checked_neighbours
from coterie.search.solver import solve_step

METHODS = ("auto", "icm", "annealed-icm", "relaxation", "annealed-relaxation")

_LEAST_MOVES, _MOVES_PER_ITEM, _MOST_WORK = 20_000, 400, 2e9
_SITES_PER_LABEL = 4
_LARGEST = 1e200


@dataclass(frozen=True, eq=False, kw_only=True)
class Labeling:
    """A label for each site.

    Attributes
    ----------
    labels
        For each site, the index of its label, or -1 for NULL.
    energy
        The posterior energy of these labels, summed afresh. Lower is better.
    warnings
        The `CoterieWarning`s that the call issued.
    """

    labels: Indices
    energy: float
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)


def label_sites(
    site_costs: ArrayLike,
    pair_costs: ArrayLike,
    *,
    null_site: float,
    null_pair: float,
    neighbours: Any = None,
    one_to_one: bool = True,
    method: str = "auto",
    start: ArrayLike | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Labeling:
    """Give each of m sites one of M labels, or NULL, at the least energy.

    This is equation (5.18) of Li, "Markov Random Field Modeling in Computer Vision":

        E(f) = sum of L1[i, f_i] + sum of L2[i, j, f_i, f_j] + v10 N1 + v20 N2

    The sums cover the labelled sites, and the neighbouring pairs i < j with both labelled. N1
    counts the other sites, and N2 the other neighbouring pairs.

    Parameters
    ----------
    site_costs
        L1, of shape (m, M). Infinity forbids a label; a huge number would spoil annealing.
    pair_costs
        L2, of shape (m, m, M, M). Only neighbouring i < j are read. Infinity forbids a combination.
    null_site
        v10, the cost of a site without a label. The smaller it is, the more sites are NULL.
    null_pair
        v20, the cost of a neighbouring pair in which either site has no label.
    neighbours
        A boolean (m, m) matrix, dense or sparse, or (k, 2) pairs of sites. By default all pairs.
    one_to_one
        Whether a label goes to one site at most.
    method
        ``"auto"`` reduces the energy to a `Problem` and solves that. The book's methods are
        ``"icm"``, ``"annealed-icm"``, ``"relaxation"`` and ``"annealed-relaxation"``.
    start
        Labels to begin from. ``"auto"`` and ``"icm"`` end no higher than a valid start.
    time_limit
        Seconds for ``"auto"`` to search. By default its budget follows the size.
    seed
        Without a time limit, a seed gives one answer, on any number of threads.
    threads
        How many ``"auto"`` may use. By default one per core.

    Raises
    ------
    InputError
        For a malformed argument, or more than 2^25 pair costs between neighbours.
    """
    unary = real_array(site_costs, "site_costs")
    if unary.ndim != 2:
        raise InputError(
            Argument("site_costs"), f": expected shape (sites, labels), found {unary.shape}"
        )
    sites, labels = unary.shape
    rows = checked_neighbours(neighbours, sites, labels)
    binary, shape = as_array(pair_costs, "pair_costs"), (sites, sites, labels, labels)
    if binary.shape != shape:
        found = binary.shape if binary.ndim else repr(pair_costs)
        raise InputError(Argument("pair_costs"), f": expected shape {shape}, found {found}")
    binary = real_array(binary, "pair_costs")
    _check_costs(unary, "site_costs")
    blocks = np.empty((len(rows.columns), labels, labels))
    for entry, (i, j) in enumerate(zip(rows.owners().tolist(), rows.columns.tolist(), strict=True)):
        blocks[entry] = binary[i, j] if i < j else binary[j, i].T
    for entry in np.flatnonzero(~_usable(blocks).all(axis=(1, 2)))[:1]:
        _check_costs(
            blocks[entry], "pair_costs", int(rows.owners()[entry]), int(rows.columns[entry])
        )
    nulls = finite_number(null_site, "null_site"), finite_number(null_pair, "null_pair")
    energy = Energy(unary.astype(np.float64), rows, blocks, *nulls, bool(one_to_one))
    limits = Limits.checked(time_limit=time_limit, seed=seed, threads=threads)
    return minimise(energy, method, start, limits)


def minimise(energy: Energy, method: str, start: ArrayLike | None, limits: Limits) -> Labeling:
    method = one_of(method, METHODS, "method")
    if limits.time_limit is not None and method != "auto":
        raise InputError(
            Argument("time_limit"), f': only "auto" takes one; "{method}" runs until it converges'
        )
    sites, count = energy.site_costs.shape
    given = None if start is None else _checked_labels(start, sites, count)
    if not sites or not count:
        return Labeling(labels=np.full(sites, -1), energy=energy.constant)
    with collected() as warnings:
        labels = _labels(energy, method, given, limits)
    return Labeling(labels=labels, energy=energy.of(labels), warnings=tuple(warnings))


def _labels(energy: Energy, method: str, given: Indices | None, limits: Limits) -> Indices:
    sites, count = energy.site_costs.shape
    if method == "auto" and not len(energy.blocks):
        return _without_pairs(energy)

    # Nearly even probabilities, as in the book. The discrete methods start from their likeliest.
    beliefs = 1 + 0.001 * np.random.default_rng(limits.seed).random((sites, count + 1))
    if given is None:
        cheapest = energy.site_costs == energy.site_costs.min(axis=1, keepdims=True)
        first = (beliefs[:, :-1] * cheapest).argmax(axis=1)
    else:
        first = given
        beliefs[np.arange(sites), given] += count
    beliefs /= beliefs.sum(axis=1, keepdims=True)

    if method == "auto":
        # With few labels relaxation is cheap, and it shapes whole regions, as single moves cannot.
        if given is None and sites > _SITES_PER_LABEL * count:
            given = annealing.relaxation(energy, beliefs, annealed=True)
        return _search(energy, given, limits)
    if method == "icm":
        return annealing.icm(energy, first)
    if method == "annealed-icm":
        return annealing.annealed_icm(energy, first)
    return annealing.relaxation(energy, beliefs, annealed=method != "relaxation")


def _without_pairs(energy: Energy) -> Indices:
    """Where no sites are neighbours, the least energy is a linear assignment."""
    gains = energy.null_site - energy.site_costs
    if not energy.one_to_one:
        return np.where(gains.max(axis=1) > 0, gains.argmax(axis=1), -1)
    pairs, labels = np.argwhere(gains > 0), np.full(len(gains), -1)
    sites, chosen = pairs[assign(pairs, gains[gains > 0])].T
    labels[sites] = chosen
    return labels


def _search(energy: Energy, start: Indices | None, limits: Limits) -> Indices:
    sites, count = energy.site_costs.shape
    items = sites * count
    moves = min(_LEAST_MOVES + _MOVES_PER_ITEM * items, int(_MOST_WORK / items))
    result = solve_step(
        energy.problem(),
        time_limit=limits.time_limit,
        iterations=None if limits.time_limit else max(moves, 50 * sites),
        seed=limits.seed,
        threads=limits.threads,
        start=None if start is None else (np.arange(sites) * count + start)[start >= 0],
    )
    labels = np.full(sites, -1)
    labels[result.selected // count] = result.selected % count
    return labels


def _checked_labels(start: ArrayLike, sites: int, count: int) -> Indices:
    labels = as_array(start, "start")
    if labels.shape != (sites,) or (sites and labels.dtype.kind not in "iu"):
        raise InputError(
            Argument("start"), f": expected {sites} whole numbers, a label or -1 for each site"
        )
    for site in np.flatnonzero((labels < -1) | (labels >= count))[:1]:
        raise InputError(
            Argument("start"),
            f"[{site}]: expected a label from -1 to {count - 1}, found {labels[site]}",
        )
    return labels.astype(np.int64)


def _usable(costs: Floats) -> NDArray[np.bool_]:
    usable: NDArray[np.bool_] = ((costs > -_LARGEST) & (costs < _LARGEST)) | (costs == np.inf)
    return usable


def _check_costs(costs: NDArray[Any], place: str, *leading: int) -> None:
    for position in np.argwhere(~_usable(costs.astype(np.float64)))[:1].tolist():
        raise InputError(
            Argument(place),
            f"{[*leading, *position]}: expected a number smaller than 1e200, or infinity "
            f"to forbid, found {costs[tuple(position)]}",
        )

"""The posterior energy of a labeling, equation (5.18) of Li, and its form as a `Problem`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from coterie._base.arguments import as_array, index_pairs
from coterie._base.arrays import Floats, Indices, Rows
from coterie._base.errors import Argument, InputError
from coterie.matching.assignments import assignment_problem
from coterie.problem import Problem
from coterie.problem.matrices import is_sparse, padded_square
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs

MAX_COSTS = 2**25
"""The most pair costs that are held: neighbouring pairs of sites, times labels squared."""

MAX_SITE_COSTS = 4_000_000
"""The most sites times labels. Each is an item of the `Problem`."""

_DENSE_SHARE = 1 / 4


@dataclass(frozen=True, eq=False)
class Energy:
    """E(f) = sum of L1 + sum of L2 + v10 N1 + v20 N2. NULL is -1, and an infinite cost forbids."""

    site_costs: Floats
    """L1, as [site, label]."""
    neighbours: Rows
    blocks: Floats
    """L2, as [entry of `neighbours`, the site's label, its neighbour's]: each pair both ways."""
    null_site: float
    null_pair: float
    one_to_one: bool

    @property
    def constant(self) -> float:
        """The energy when every site is NULL."""
        return self.null_site * len(self.site_costs) + self.null_pair * len(self.blocks) / 2

    def of(self, labels: Indices) -> float:
        sites = np.flatnonzero(labels >= 0)
        own, other = labels[self.neighbours.owners()], labels[self.neighbours.columns]
        both = np.flatnonzero((own >= 0) & (other >= 0))
        site_terms = self.site_costs[sites, labels[sites]].sum()
        pair_terms = self.blocks[both, own[both], other[both]].sum()
        site_terms += self.null_site * (len(labels) - len(sites))
        pair_terms += self.null_pair * (len(own) - len(both))
        return float(site_terms + pair_terms / 2)

    def problem(self) -> Problem:
        """The problem with E = `constant` - x'Ax. Item ``site * labels + label`` gives a label."""
        sites, count = self.site_costs.shape
        scores = self.null_site - self.site_costs.ravel()
        forbidden = np.flatnonzero(np.isinf(scores))
        scores[forbidden] = 0.0
        entry, own, other = np.nonzero(np.isinf(self.blocks))
        ends = self.neighbours.owners()[entry], self.neighbours.columns[entry]
        conflicts = np.column_stack([ends[0] * count + own, ends[1] * count + other])
        items = np.indices((sites, count)).reshape(2, -1).T
        weights = PairObjective.from_parts(scores, self._pairs())
        problem = assignment_problem(weights, items, one_to_one=self.one_to_one)
        return problem.with_rules(exclude=forbidden, conflicts=conflicts[ends[0] < ends[1]])

    def _pairs(self) -> DensePairs | SparsePairs:
        sites, count = self.site_costs.shape
        starts, dense = self.neighbours.starts, len(self.blocks) > _DENSE_SHARE * sites**2
        values = padded_square(sites * count) if dense else np.empty(self.blocks.size)
        columns = np.empty(0 if dense else self.blocks.size, np.int32)
        for site in range(sites):
            first, end = starts[site : site + 2]
            halves = (self.null_pair - self.blocks[first:end].swapaxes(0, 1)) / 2
            halves[np.isinf(halves)] = 0.0
            others = (self.neighbours.row(site)[:, None] * count + np.arange(count)).ravel()
            if dense:
                values[site * count : (site + 1) * count, others] = halves.reshape(count, -1)
            else:
                span = slice(first * count**2, end * count**2)
                values[span], columns[span] = halves.ravel(), np.tile(others, count)
        if dense:
            return DensePairs(values)
        lengths = np.repeat(self.neighbours.lengths() * count, count)
        return SparsePairs(Rows(np.append(0, lengths.cumsum()), columns), values)


def checked_neighbours(neighbours: Any, sites: int, labels: int) -> Rows:
    """From None for all pairs, a boolean (m, m) matrix, or (k, 2) pairs; in either direction."""
    if sites * labels > MAX_SITE_COSTS:
        raise InputError(
            f"{sites:,} sites with {labels:,} labels is past the limit of {MAX_SITE_COSTS:,} site "
            "costs; pass candidates to match_points or match_graphs"
        )
    if neighbours is None:
        _check_size(sites * (sites - 1) // 2, labels)
        pairs = np.column_stack(np.triu_indices(sites, 1))
    else:
        given: Any = neighbours if is_sparse(neighbours) else as_array(neighbours, "neighbours")
        # With two sites, the pairs (0, 1) and (1, 0) mean the same when read as a matrix.
        if given.shape == (sites, sites):
            entries = given.tocoo().data if is_sparse(given) else given
            if not np.isin(entries, (0, 1)).all():
                raise InputError(
                    Argument("neighbours"), ": expected a matrix of True and False, or (k, 2) pairs"
                )
            pairs = np.column_stack(given.nonzero())
        elif is_sparse(given) or given.dtype == bool:
            raise InputError(
                Argument("neighbours"), f": expected shape {(sites, sites)}, found {given.shape}"
            )
        else:
            pairs = index_pairs(given, sites, "neighbours")
    rows = Rows.from_pairs(sites, pairs[:, 0], pairs[:, 1])
    _check_size(len(rows.columns) // 2, labels)
    return rows


def _check_size(pairs: int, labels: int) -> None:
    if pairs * max(labels, 1) ** 2 > MAX_COSTS:
        raise InputError(
            f"{pairs:,} neighbouring pairs of sites with {labels:,} labels is past the limit of "
            f"{MAX_COSTS:,} pair costs; pass fewer neighbours, or pass candidates to match_points "
            "or match_graphs"
        )

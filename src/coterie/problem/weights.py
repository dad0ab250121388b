"""The matrix A of the objective x'Ax, stored the way its density suggests."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from coterie._base import limits
from coterie._base.arguments import check_item_count, item_scores, real_array
from coterie._base.arrays import (
    Floats,
    Indices,
    Rows,
    positions_of,
    sample,
    typical_size,
)
from coterie._base.errors import Argument, InputError
from coterie.problem import matrices, stored_arrays
from coterie.problem.features import FeaturePairs
from coterie.problem.objective import Objective, best_sum
from coterie.problem.rules import Rules

TABULATED_FEATURES = 4096
"""Up to so many embeddings get a matrix, on which the search does better than on shortlists."""

_DENSE_SHARE = 1 / 8
"""Above this share of nonzeros, adding a whole row with vector instructions is the faster way."""

_MANY_ENTRIES = 10**6
_LARGEST_TOTAL = 1e290
_WIDEST_RANGE = 1e12


class DensePairs(NamedTuple):
    """The off-diagonal of A, in rows padded with zeros to a multiple of eight."""

    values: Floats
    source: FeaturePairs | None = None
    """The embeddings that the values came from, if any."""

    @classmethod
    def from_features(cls, features: FeaturePairs) -> DensePairs:
        count, vectors = len(features.vectors), features.vectors.astype(np.float64)
        values = matrices.padded_square(count)
        with np.errstate(over="ignore", invalid="ignore"):
            # NumPy computes one triangle of such a product and mirrors it, so it is symmetric.
            np.matmul(vectors, vectors.T, out=values[:, :count])
            values *= features.scale / 2
        np.fill_diagonal(values, 0.0)
        return cls(values, features)

    def total(self, selected: Indices) -> float:
        if 8 * len(selected) < len(self.values):
            return float(self.values[selected[:, None], selected].sum())
        chosen = np.zeros(self.values.shape[1])
        chosen[selected] = 1.0
        # Unlike the @ operator, einsum starts no threads that would compete with the search.
        return float(np.einsum("ij,j->i", self.values, chosen)[selected].sum())

    def earnings(self, items: Indices) -> Floats:
        """What each item earns together with `items`."""
        return 2 * self.values[items, : len(self.values)].sum(axis=0)  # type: ignore[no-any-return]

    def among(self, items: Indices) -> DensePairs:
        values = matrices.padded_square(len(items))
        values[:, : len(items)] = self.values[items[:, None], items]
        return DensePairs(values)

    def upper(self) -> tuple[Indices, Indices, Floats]:
        rows, columns = np.nonzero(np.triu(self.values != 0))
        return rows, columns, self.values[rows, columns]

    def row_sums(self) -> tuple[Floats, Floats, bool]:
        """Each row's positive and absolute sums, and whether every pair adds a whole number."""
        positive, absolute, whole = np.zeros(len(self.values)), np.zeros(len(self.values)), True
        for top in range(0, len(self.values), 256):
            band = self.values[top : top + 256]
            positive[top : top + 256] = np.maximum(band, 0).sum(axis=1)
            absolute[top : top + 256] = np.abs(band).sum(axis=1)
            whole = whole and _whole(2 * band)
        return positive, absolute, whole


class SparsePairs(NamedTuple):
    """The nonzero off-diagonal entries of A, both triangles."""

    rows: Rows
    values: Floats

    def total(self, selected: Indices) -> float:
        if not len(self.values):
            return 0.0
        chosen = np.zeros(len(self.rows.starts) - 1, bool)
        chosen[selected] = True
        if 4 * len(selected) < len(chosen):
            _, positions = self.rows.entries(selected)
            both = chosen.take(self.rows.columns.take(positions))
            return float(self.values.take(positions[both]).sum())
        both = chosen.take(self.rows.columns) & chosen.repeat(self.rows.lengths())
        return float(np.einsum("i,i", self.values, both))

    def earnings(self, items: Indices) -> Floats:
        positions, count = self.rows.entries(items)[1], len(self.rows.starts) - 1
        halves = np.bincount(self.rows.columns[positions], self.values[positions], count)
        return 2 * halves.astype(np.float64)

    def among(self, items: Indices) -> SparsePairs:
        rows, stored = self.rows.restricted(items, positions_of(items, len(self.rows.starts) - 1))
        return SparsePairs(rows, self.values[stored])

    def upper(self) -> tuple[Indices, Indices, Floats]:
        owners = self.rows.owners()
        above = owners < self.rows.columns
        return owners[above], self.rows.columns[above].astype(np.int64), self.values[above]

    def row_sums(self) -> tuple[Floats, Floats, bool]:
        owners, count = self.rows.owners(), len(self.rows.starts) - 1
        positive = np.bincount(owners, np.maximum(self.values, 0), count).astype(np.float64)
        absolute = np.bincount(owners, np.abs(self.values), count).astype(np.float64)
        return positive, absolute, _whole(2 * self.values)


AnyPairs = DensePairs | SparsePairs | FeaturePairs


@dataclass(frozen=True, eq=False)
class PairObjective(Objective):
    """x'Ax for a symmetric A, held as its diagonal and the rest, with facts that searches need."""

    scores: Floats
    pairs: AnyPairs
    max_gain: Floats
    """The most that an item can add to a value: its score and the positive part of its row."""
    swing: float
    """The most that adding or dropping one item can change a value."""
    whole: bool
    ill_conditioned: bool

    @classmethod
    def from_parts(cls, scores: Floats, pairs: AnyPairs) -> PairObjective:
        with np.errstate(over="ignore", invalid="ignore"):
            positive, absolute, whole = pairs.row_sums()
            total = np.abs(scores).sum() + absolute.sum()
        if not total < _LARGEST_TOTAL:
            raise InputError(
                Argument("weights"), f": too large; their sizes must sum to under {_LARGEST_TOTAL}"
            )
        swing = float((np.abs(scores) + 2 * absolute).max(initial=0.0))
        whole = whole and _whole(scores) and swing <= 2**53
        ill_conditioned = not whole and swing > _WIDEST_RANGE * typical_size(_sample(scores, pairs))
        return cls(scores, pairs, scores + positive, swing, whole, ill_conditioned)

    @classmethod
    def from_matrix(cls, matrix: Any, place: str = "weights") -> PairObjective:
        """From A itself, dense or SciPy sparse, or from a vector of item scores."""
        if matrices.is_sparse(matrix):
            count, rows, columns, values = matrices.entries(matrix, place)
            with np.errstate(over="ignore"):
                values = np.where(rows == columns, values, 2 * values)
            return cls.from_edges(np.zeros(count), rows, columns, values)
        array = real_array(matrix, place)
        if array.ndim == 1:
            check_item_count(len(array), place)
            no_pairs = SparsePairs(Rows.empty(len(array)), np.zeros(0))
            return cls.from_parts(item_scores(array, len(array), place), no_pairs)
        dense = matrices.dense_copy(array, place)
        scores = dense.diagonal().copy()
        np.fill_diagonal(dense, 0.0)
        if np.count_nonzero(dense) > _DENSE_SHARE * len(dense) ** 2:
            return cls.from_parts(scores, DensePairs(dense))
        rows, columns = np.nonzero(dense)
        listed = Rows.from_sorted(len(dense), rows, columns)
        return cls.from_parts(scores, SparsePairs(listed, dense[rows, columns]))

    @classmethod
    def from_edges(
        cls, scores: Floats, first: Indices, second: Indices, values: Floats
    ) -> PairObjective:
        """From finite weights that count once per pair.

        Repeated pairs add up, and a pair of an item with itself adds to its score.
        """
        count, loops = len(scores), first == second
        scores = scores + np.bincount(first[loops], values[loops], count)
        keep = ~loops & (values != 0)
        rows = np.append(first[keep], second[keep]).astype(np.int64)
        columns = np.append(second[keep], first[keep]).astype(np.int64)
        halves = np.tile(values[keep] / 2, 2)
        if len(halves) > _DENSE_SHARE * count**2:
            dense = matrices.padded_square(count)
            np.add.at(dense.reshape(-1), rows * dense.shape[1] + columns, halves)
            return cls.from_parts(scores, DensePairs(dense))
        if len(halves) > _MANY_ENTRIES:
            from scipy.sparse import csr_array  # Slow to import, but quicker to sort.

            ends = rows.astype(np.int32), columns.astype(np.int32)
            matrix = csr_array((halves, ends), shape=(count, count))
            listed = Rows(
                matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
            )
            return cls.from_parts(scores, SparsePairs(listed, matrix.data))
        keys, slots = np.unique(rows << 32 | columns, return_inverse=True)
        listed = Rows.from_sorted(count, keys >> 32, keys & 0xFFFFFFFF)
        summed = np.bincount(slots, halves, len(keys)).astype(np.float64)
        return cls.from_parts(scores, SparsePairs(listed, summed))

    @classmethod
    def from_features(cls, scores: Floats, features: FeaturePairs) -> PairObjective:
        few = len(scores) <= TABULATED_FEATURES
        return cls.from_parts(scores, DensePairs.from_features(features) if few else features)

    @property
    def features(self) -> FeaturePairs | None:
        """The embeddings behind the pairs, whether or not these are tabulated."""
        if isinstance(self.pairs, DensePairs):
            return self.pairs.source
        return self.pairs if isinstance(self.pairs, FeaturePairs) else None

    def sample(self) -> Floats:
        """The entries of A, with some zeros; of a large matrix, an evenly spaced share."""
        return _sample(self.scores, self.pairs)

    def value(self, selected: Indices) -> float:
        """x'Ax for distinct indices."""
        if not len(selected):
            return 0.0
        return float(self.scores[selected].sum()) + self.pairs.total(selected)

    @property
    def linear(self) -> bool:
        """Whether only items score, and no pair does."""
        return isinstance(self.pairs, SparsePairs) and not len(self.pairs.values)

    def bound(self, rules: Rules, free: Indices) -> float:
        """The value if the best items that fit the size each earned all their positive pairs."""
        gains, included, base = self.max_gain[free], len(rules.include), 0.0
        if included:
            gains += self.pairs.earnings(rules.include)[free]
            base = self.value(rules.include)
        if self.linear and "sets" in rules.kinds:
            # A set yields one item at most. With scores alone, this is often the optimum itself.
            main_sets = rules.sets.members.main_sets(rules.count)
            best = np.full(main_sets.max(initial=0) + 1, -np.inf)
            np.maximum.at(best, main_sets[free], gains)
            gains = best[best > -np.inf]
        bound = base + best_sum(gains, rules)
        return float(math.floor(bound)) if self.whole else bound

    def value_work(self, size: int) -> float:
        return 0.0 if self.features else min(self.pairs.values.size, 8.0 * size**2) + 150.0 * size

    def restricted(self, items: Indices, fixed: Indices) -> PairObjective:
        """What selections of the sorted `items` add to the value of the `fixed` ones."""
        pairs = self.pairs
        if isinstance(pairs, FeaturePairs):
            scores = self.scores[items] + pairs.dots(pairs.summed(fixed), items)
            few = FeaturePairs(pairs.vectors[items], pairs.scale, pairs.squares[items])
            return self.from_features(scores, few)
        return self.from_parts((self.scores + pairs.earnings(fixed))[items], pairs.among(items))

    def stored(self, place: str) -> dict[str, Any]:
        scores, pairs = self.scores.tolist(), self.features or self.pairs
        if isinstance(pairs, FeaturePairs):
            return {
                "scores": scores,
                "features": stored_arrays.encoded(pairs.vectors, place, scale=pairs.scale),
            }
        first, second, halves = pairs.upper()
        limits.check(3 * len(first), limits.MAX_VALUES, "values", place)
        listed = zip(first.tolist(), second.tolist(), (2 * halves).tolist(), strict=True)
        return {"scores": scores, "pairs": list(listed)}


def _sample(scores: Floats, pairs: AnyPairs) -> Floats:
    entries = pairs.values
    some = sample(entries)
    return np.append(some, scores[:: max(1, entries.size // max(1, some.size))])


def _whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())

"""Which pairs may match, which must, and which the descriptors prefer."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import limits
from coterie._base.arguments import check_finite, item_scores, real_array
from coterie._base.arrays import Floats, Indices, distinct
from coterie._base.errors import Argument, InfeasibleError, InputError
from coterie.matching.arguments import MAX_CANDIDATES, Sides
from coterie.matching.points.features import Features


@dataclass(frozen=True, eq=False)
class CandidatePairs:
    sides: Sides
    listed: Indices | None
    """The allowed (k, 2) pairs, sorted; None if every pair that is not forbidden is allowed."""
    keys: Indices
    """One sorted number for each listed pair, or else for each forbidden pair."""
    ranks: Floats
    """The rank of each listed pair's score, from 0 for the worst to 1; zeros without scores."""
    pinned: Indices
    features: Features | None = None

    @classmethod
    def checked(
        cls, sides: Sides, listed: Any, scores: Any, pinned: Any, forbidden: Any
    ) -> CandidatePairs:
        def keys(values: Any, place: str) -> Indices:
            return _keys(sides.pairs(values, place))

        sources, targets = map(len, sides.names)
        pins, barred = distinct(keys(pinned, "pinned")), distinct(keys(forbidden, "forbidden"))
        _check_pins(pins, barred, sides)
        if listed is None and scores is None:
            return cls(sides, None, barred, np.zeros(0), _pairs(pins))
        if listed is None:
            scores = _score_table(scores, sources, targets)
            given = _keys(np.indices((sources, targets)).reshape(2, -1).T)
        else:
            given = keys(listed, "candidates")
        ranks = np.zeros(len(given))
        if scores is not None:
            values = item_scores(scores, len(given), "scores")
            ranks = np.sort(values).searchsorted(values) / max(len(values) - 1, 1)
        # A pair that is listed twice keeps its better score.
        given, ranks = np.append(given, pins), np.append(ranks, np.zeros(len(pins)))
        order = np.argsort(-ranks, kind="stable")
        given, first = np.unique(given[order], return_index=True)
        kept = ~np.isin(given, barred)
        ranks = ranks[order][first][kept]
        return cls(sides, _pairs(given[kept]), given[kept], ranks, _pairs(pins))

    def __len__(self) -> int:
        everything = math.prod(map(len, self.sides.names))
        return everything - len(self.keys) if self.listed is None else len(self.listed)

    def allows(self, pairs: Indices) -> NDArray[np.bool_]:
        found = np.zeros(len(pairs), bool)
        if len(self.keys):
            wanted = _keys(pairs)
            found = self.keys.take(self.keys.searchsorted(wanted), mode="clip") == wanted
        return ~found if self.listed is None else found

    def rank(self, pairs: Indices) -> Floats:
        """How much scores and features favour some allowed pairs, each from 0 to 1."""
        if self.features is None:
            return self._score_ranks(pairs)
        chances: Floats = (1 + np.tanh(self.features.evidence(pairs) / 2)) / 2
        return self._score_ranks(pairs) + chances

    def evidence(self, pairs: Indices) -> Floats:
        """The same as log odds."""
        return self._score_ranks(pairs) + (self.features.evidence(pairs) if self.features else 0)

    def _score_ranks(self, pairs: Indices) -> Floats:
        if self.listed is None:
            return np.zeros(len(pairs))
        return self.ranks[self.keys.searchsorted(_keys(pairs))]

    def among(self, rows: Indices, columns: Indices) -> CandidatePairs:
        """For some source and some target points. Both are sorted, and include the pinned."""

        def renumbered(pairs: Indices) -> Indices:
            return np.column_stack(
                [rows.searchsorted(pairs[:, 0]), columns.searchsorted(pairs[:, 1])]
            )

        pairs = _pairs(self.keys)
        kept = np.isin(pairs[:, 0], rows) & np.isin(pairs[:, 1], columns)
        pairs, listed = renumbered(pairs[kept]), self.listed is not None
        return CandidatePairs(
            replace(self.sides, names=(range(len(rows)), range(len(columns)))),
            pairs if listed else None,
            _keys(pairs),
            self.ranks[kept] if listed else self.ranks,
            renumbered(self.pinned),
            self.features.among(rows, columns) if self.features else None,
        )

    def of(self, point: int) -> Indices:
        """The allowed partners of a source point."""
        first, last = self.keys.searchsorted([point << 32, point + 1 << 32])
        partners = self.keys[first:last] & 0xFFFFFFFF
        targets = len(self.sides.names[1])
        return np.delete(np.arange(targets), partners) if self.listed is None else partners

    def is_pinned(self, pairs: Indices) -> NDArray[np.bool_]:
        if not len(self.pinned):
            return np.zeros(len(pairs), bool)
        return np.isin(_keys(pairs), _keys(self.pinned))

    def spares_pins(self, pairs: Indices) -> NDArray[np.bool_]:
        """Which pairs take no point away from a pinned pair."""
        if not len(self.pinned):
            return np.ones(len(pairs), bool)
        taken = np.isin(pairs[:, 0], self.pinned[:, 0]) | np.isin(pairs[:, 1], self.pinned[:, 1])
        return ~taken | self.is_pinned(pairs)

    def log_matchings(self, size: int) -> float:
        """The logarithm of a limit on the number of matchings with `size` pairs."""
        free = sum(_log_choices(len(names), size) for names in self.sides.names)
        return min(free + math.lgamma(size + 1), _log_choices(len(self), size))


def _log_choices(count: int, size: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(size + 1) - math.lgamma(count - size + 1)


def _keys(pairs: Indices) -> Indices:
    return pairs[:, 0] << 32 | pairs[:, 1]


def _pairs(keys: Indices) -> Indices:
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _check_pins(pins: Indices, barred: Indices, sides: Sides) -> None:
    for pair in _pairs(np.intersect1d(pins, barred))[:1]:
        raise InfeasibleError(
            f"No match is possible: the pair {sides.shown(pair)} is both pinned and forbidden."
        )
    sides.check_pinned_once(_pairs(pins))


def _score_table(scores: Any, sources: int, targets: int) -> NDArray[Any]:
    table = real_array(scores, "scores")
    if table.shape != (sources, targets):
        raise InputError(
            Argument("scores"),
            f": without candidates, expected shape {(sources, targets)}, found {table.shape}",
        )
    remedy = "pass the best few of each point as candidates"
    limits.check(table.size, MAX_CANDIDATES, "pairs", Argument("scores"), remedy)
    check_finite(table, "scores")
    return table.ravel()

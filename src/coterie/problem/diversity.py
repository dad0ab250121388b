"""The two objectives that people mean by diverse: picks far apart, and picks near to all rows."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from coterie._base.arguments import item_scores
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie.problem.distances import Distances
from coterie.problem.objective import Objective, best_sum
from coterie.problem.rules import Rules

Exchanges = Callable[[Indices], Floats]
"""For some unchosen items, the change in value if each took the place of each chosen one."""


@dataclass(frozen=True, eq=False)
class Spread(Objective):
    """The least distance between two chosen rows: max-min dispersion."""

    distances: Distances
    whole, ill_conditioned, least_size = False, False, 2
    too_few = "a spread needs at least two items, since it is the least distance between two"

    def value(self, selected: Indices) -> float:
        if len(selected) < self.least_size:
            raise InputError(f"selected: {self.too_few}")
        return float(self.distances.nearest(selected, selected, apart=True)[0].min())

    def value_work(self, size: int) -> float:
        return self.distances.work * size**2

    def bound(self, rules: Rules, free: Indices) -> float:
        distances = self.distances
        if distances.metric == "euclidean":
            return 2.000001 * float(distances.lengths.max(initial=0))
        return 2.000001 if distances.metric == "cosine" else float(distances.rows.max(initial=0))

    def stored(self, place: str) -> dict[str, Any]:
        return {"spread": self.distances.stored(place)}

    def sensitivity(self, selected: Indices) -> tuple[Floats, Exchanges]:
        """What each chosen item contributes, and what exchanges would change."""
        gaps, partners = self.distances.nearest(selected, selected, apart=True)
        value, without = gaps.min(), np.full(len(selected), gaps.min())
        for item in selected[gaps.argmin()], partners[gaps.argmin()]:
            rest = selected[selected != item]
            without[selected == item] = self.value(rest) if len(rest) > 1 else np.inf

        def exchanges(items: Indices) -> Floats:
            table = self.distances.exact(items, selected)
            first, second = np.partition(table, 1, axis=1)[:, :2].T[:, :, None]
            return np.asarray(np.minimum(np.where(table == first, second, first), without) - value)

        return value - np.where(without < np.inf, without, 0.0), exchanges


@dataclass(frozen=True, eq=False)
class Cover(Objective):
    """The chosen rows' scores, less each row's demand times its distance to the nearest of them.

    This is the p-median or k-medoids problem; with negative scores, facility location.
    """

    distances: Distances
    demand: Floats
    scores: Floats
    ill_conditioned, least_size = False, 1
    too_few = "a cover needs at least one item, for the other rows to be near to"

    @classmethod
    def checked(cls, distances: Distances, demand: Any, scores: Any) -> Cover:
        count = len(distances)
        demand = np.ones(count) if demand is None else item_scores(demand, count, "demand")
        for row in np.flatnonzero(demand < 0)[:1]:
            raise InputError(
                f"demand[{row}]: expected a number of at least 0, found {demand[row]:g}"
            )
        scores = np.zeros(count) if scores is None else item_scores(scores, count, "scores")
        if not demand.sum() + np.abs(scores).sum() < 1e100:
            raise InputError("demand and scores: too large; their sizes must sum to under 1e100")
        return cls(distances, demand, scores)

    @cached_property
    def whole(self) -> bool:  # type: ignore[override]
        parts = self.distances.rows, self.demand, self.scores
        if self.distances.metric != "precomputed" or any((x != np.rint(x)).any() for x in parts):
            return False
        return bool(parts[0].max(initial=0) * self.demand.sum() + np.abs(self.scores).sum() < 2**52)

    def value(self, selected: Indices) -> float:
        if len(selected) < self.least_size:
            raise InputError(f"selected: {self.too_few}")
        paying = self.demand > 0
        paying[selected] = False
        gaps = self.distances.nearest(np.flatnonzero(paying), selected)[0]
        return float(self.scores[selected].sum() - (self.demand[paying] * gaps).sum())

    def value_work(self, size: int) -> float:
        return self.distances.work * (len(self.demand) - size) * (size + 50)

    def bound(self, rules: Rules, free: Indices) -> float:
        bound = float(self.scores[rules.include].sum()) + best_sum(self.scores[free], rules)
        return math.floor(bound) if self.whole else bound

    def stored(self, place: str) -> dict[str, Any]:
        cover = self.distances.stored(place, demand=self.demand.tolist())
        return {"scores": self.scores.tolist(), "cover": cover}

    def sensitivity(self, selected: Indices) -> tuple[Floats, Exchanges]:
        """What each chosen item contributes, and what exchanges would change."""
        distances, demand, everything = self.distances, self.demand, np.arange(len(self.demand))
        (first, second), owner = np.full((2, len(demand)), np.inf), np.empty(len(demand), np.int64)
        for band in distances.bands(everything, len(selected)):
            table = distances.between(band, selected)
            owner[band], first[band] = table.argmin(axis=1), table.min(axis=1)
            table[np.arange(len(band)), owner[band]] = np.inf
            second[band] = table.min(axis=1)
        own = self.scores[selected]

        def exchanges(items: Indices) -> Floats:
            changes = self.scores[items, None] - own
            for band in distances.bands(owner.argsort(kind="stable"), len(items)):
                table = distances.between(band, items)
                kept = np.minimum(table, first[band, None])
                changes += (demand[band] @ (first[band, None] - kept))[:, None]
                lost = demand[band, None] * (np.minimum(table, second[band, None]) - kept)
                starts = np.flatnonzero(np.diff(owner[band], prepend=-1))
                changes[:, owner[band][starts]] -= np.add.reduceat(lost, starts).T
            return changes

        if len(selected) == 1:
            return np.array([self.value(selected)]), exchanges
        return own + np.bincount(owner, demand * (second - first), len(selected)), exchanges

"""What the matching functions return."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, CoterieWarning, InputError

SIGNIFICANCE = 0.01
"""A match is significant if its p-value is at most this."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching:
    """Which source point or node goes with which of the target.

    Attributes
    ----------
    labels
        For each source point, the index of its partner, or -1 if it has none.
    transform
        The fitted motion from source to target, as a homogeneous matrix. None for graphs, for
        deformable motion, and where the pairs do not determine it.
    residuals
        For each row of `pairs`, how far the target point lies from where the motion puts its
        partner, in the target's units. None for graphs.
    p_value
        At most this share of unrelated inputs would match as well.
    names
        `pairs` under the names of the nodes or points; None if neither side has names.
    note
        Why there is no transform, where one was asked for.
    alternative
        For points, a second match that is as good under a different motion, as symmetric and
        repeated patterns allow. There may be more. None if the search met none, and for a match
        that chance explains, unless it pairs every point.
    warnings
        The `CoterieWarning`s that the call issued.
    """

    labels: Indices
    transform: Floats | None = None
    residuals: Floats | None = field(default=None, repr=False)
    p_value: float
    names: list[tuple[Hashable, Hashable]] | None = field(default=None, repr=False)
    note: str | None = None
    alternative: Matching | None = None
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)

    @property
    def pairs(self) -> Indices:
        """(k, 2) indices into the source and the target, in the source's order."""
        matched = np.flatnonzero(self.labels >= 0)
        return np.column_stack([matched, self.labels[matched]])

    @property
    def significant(self) -> bool:
        """False if chance explains the match: `p_value` is over 0.01."""
        return bool(self.p_value <= SIGNIFICANCE)


@dataclass(frozen=True, eq=False, kw_only=True)
class MultiMatching:
    """Landmarks shared by several sets. Matches agree around every cycle of sets.

    Attributes
    ----------
    labels
        An array per set, with a label per point. Points with equal labels are one landmark, and
        no set holds a landmark twice. Landmarks count from 0; a point with no partner has -1.
    warnings
        The `CoterieWarning`s that the call issued.
    """

    labels: list[Indices]
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)

    def pairs(self, source: int, target: int) -> Indices:
        """(k, 2) indices of the points that two of the sets share, in the first's order."""
        for place, index in (("source", source), ("target", target)):
            if not -len(self.labels) <= index < len(self.labels):
                raise InputError(
                    Argument(place), f": set {index} is out of range for {len(self.labels)} sets"
                )
        first, second = self.labels[source], self.labels[target]
        shared, rows, columns = np.intersect1d(first, second, return_indices=True)
        pairs = np.column_stack([rows, columns])[shared >= 0]
        return pairs[np.argsort(pairs[:, 0])]

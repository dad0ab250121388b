"""Two point sets, centred and measured in tolerances, so that the tolerance is 1 throughout."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from coterie._base.arrays import Floats, Indices
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.field import Field

_FEW_CANDIDATES = 32
"""With up to this many candidates a point, scanning them is quicker than a k-d tree."""

_NEARBY_PAIRS = 10_000


class Alignment(NamedTuple):
    """A motion of the source, and the pairs that it brings together."""

    pairs: Indices
    places: Floats
    """Where the motion puts every source point."""
    value: float
    """Ranks the alignments of the same sets; higher is better."""
    matrix: Floats | None
    """The motion as a homogeneous matrix, unless it is deformable."""
    field: Field | None = None
    """The motion, if it is deformable."""


@dataclass(frozen=True, eq=False)
class PointSets:
    source: Floats
    target: Floats
    candidates: CandidatePairs
    motion: str
    mirrored: bool = False
    """Whether the source's first coordinate has been negated."""

    def in_mirror(self) -> PointSets:
        signs = np.append(-1.0, np.ones(self.dimension - 1))
        return replace(self, source=self.source * signs, mirrored=not self.mirrored)

    @property
    def dimension(self) -> int:
        return int(self.source.shape[1])

    @cached_property
    def source_tree(self) -> KDTree:
        return KDTree(self.source)

    @cached_property
    def target_tree(self) -> KDTree:
        return KDTree(self.target)

    @cached_property
    def few_candidates(self) -> Indices | None:
        """The listed candidates if there are few a point, and otherwise None."""
        listed = self.candidates.listed
        most = min(_FEW_CANDIDATES, len(self.target) / 2) * len(self.source)
        return listed if listed is not None and len(listed) <= max(most, len(self.source)) else None

    def near(self, places: Floats, reach: Floats | float) -> tuple[Indices, Floats]:
        """The allowed pairs whose target point is within `reach` of its moved source point.

        Also returns their residual vectors. In dense sets a point gets only its nearest few.
        """
        reach = np.broadcast_to(reach, len(places))
        if (pairs := self.few_candidates) is None:
            points = np.flatnonzero(reach > 0)
            count = min(len(self.target), max(6, _NEARBY_PAIRS // max(len(points), 1)))
            distances, nearest = self.target_tree.query(
                places[points], range(1, count + 1), distance_upper_bound=reach.max() * 1.001
            )
            rows, columns = np.nonzero(distances <= reach[points, None] * 1.001)
            pairs = np.column_stack([points[rows], nearest[rows, columns]])
            pairs = pairs[self.candidates.allows(pairs)]
        misses = self.target[pairs[:, 1]] - places[pairs[:, 0]]
        kept = np.flatnonzero(squares(misses) <= reach[pairs[:, 0]] ** 2)
        kept = kept[self.candidates.spares_pins(pairs[kept])]
        return pairs[kept], misses[kept]

    def ends(self, pairs: Indices) -> tuple[Floats, Floats]:
        return self.source[pairs[:, 0]], self.target[pairs[:, 1]]

    def residuals(self, pairs: Indices, places: Floats) -> Floats:
        return np.sqrt(squares(self.target[pairs[:, 1]] - places[pairs[:, 0]]))


def squares(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return lengths


def radius(points: Floats) -> float:
    """The root mean square distance from the centre."""
    return float(np.sqrt(points.var(axis=0).sum()))

"""What the matching functions return."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from coterie._base.arguments import real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, CoterieWarning, InputError

if TYPE_CHECKING:
    from coterie.matching.points.field import Field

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
    motion
        The kind of motion that was fitted. None for graphs.
    tolerance
        The tolerance that was given, or else the one that was found. None for graphs.
    overlap
        For scans, the share of the source's surface that lies on the target's. Otherwise None.
    keypoints
        For photos, the source's and the target's points, which `pairs` index. Otherwise None.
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
    motion: str | None = None
    tolerance: float | None = None
    overlap: float | None = None
    keypoints: tuple[Floats, Floats] | None = field(default=None, repr=False)
    names: list[tuple[Hashable, Hashable]] | None = field(default=None, repr=False)
    note: str | None = None
    alternative: Matching | None = None
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)
    _warp: Field | None = field(default=None, repr=False)

    def apply(self, points: ArrayLike) -> Floats:
        """Move any points of the source's space by the fitted motion, a deformable one included.

        The last axis holds the coordinates, and the result has the same shape. NaN stays NaN.

        Raises
        ------
        InputError
            For points of another dimension, or a match without a motion.
        """
        if (warp := self._warp) is not None:
            return warp(_points(points, warp.affine.shape[1]))
        if (matrix := self.transform) is None:
            raise InputError(f"No point can be moved: {self.note or 'graphs have no motion'}")
        places = _points(points, len(matrix) - 1) @ matrix[:, :-1].T + matrix[:, -1]
        return places[..., :-1] / places[..., -1:]

    @property
    def pairs(self) -> Indices:
        """(k, 2) indices into the source and the target, in the source's order."""
        matched = np.flatnonzero(self.labels >= 0)
        return np.column_stack([matched, self.labels[matched]])

    @property
    def significant(self) -> bool:
        """False if chance explains the match: `p_value` is over 0.01."""
        return bool(self.p_value <= SIGNIFICANCE)


def _points(points: ArrayLike, size: int) -> Floats:
    array = real_array(points, "points").astype(np.float64)
    if array.shape[-1:] != (size,):
        raise InputError(
            Argument("points"), f": expected shape (n, {size}), found shape {array.shape}"
        )
    return array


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

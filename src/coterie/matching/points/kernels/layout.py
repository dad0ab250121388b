"""What the voting kernel reads and writes. Lengths are in tolerances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Rows

SLACK = 1.5
"""How far a pair may miss a motion that was guessed from two or three other noisy pairs."""

_CAPACITY = 16_384


class Freedom(NamedTuple):
    """What a motion may do."""

    turns: bool
    scales: bool
    stretch: float
    """The slack grows by this share of the distance from the anchor."""


class Neighbourhood(NamedTuple):
    """Source points, with their offsets and distances from the anchor, nearest first."""

    points: Indices
    offsets: Floats
    radii: Floats


class Partners(NamedTuple):
    """Where the partners of a source point are looked for."""

    target: Floats
    flat: bool
    listed: bool
    """Whether they are among its `candidates`, or else among the anchor's `neighbours`."""
    candidates: Rows
    neighbours: Indices
    """For each target point, the nearest others, nearest first."""
    radii: Floats


class PairBuffer(NamedTuple):
    """Pairs, as offsets from the anchor's two points. A source point's rows are consecutive."""

    source: Floats
    target: Floats
    ends: Indices
    slack: Floats

    @classmethod
    def empty(cls) -> PairBuffer:
        offsets = np.empty((2, _CAPACITY, 3))
        return cls(offsets[0], offsets[1], np.empty((_CAPACITY, 2), np.int64), np.empty(_CAPACITY))


class VoteBuffers(NamedTuple):
    bases: PairBuffer
    """Each fixes, together with the anchor, a scale and an axis."""
    companions: PairBuffer
    """They lie equally far from the anchor in both sets."""
    voters: PairBuffer
    """They also agree along the axis. Their offsets are in the base's frames."""
    credit: Floats
    """The vote that each target point has cast in the present count; zero between counts."""

    @classmethod
    def empty(cls, targets: int) -> VoteBuffers:
        return cls(PairBuffer.empty(), PairBuffer.empty(), PairBuffer.empty(), np.zeros(targets))

"""Conflicts as few, large at-most-one sets, which a constraint solver handles best."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def clique_cover(apart: NDArray[np.bool_]) -> Iterator[list[int]]:
    """Maximal sets of items that all conflict, found greedily, which cover every conflict."""
    rows = np.packbits(apart, axis=1, bitorder="little")
    neighbours = [int.from_bytes(row.tobytes(), "little") for row in rows]
    uncovered = neighbours.copy()
    for item in range(len(apart)):
        while uncovered[item]:
            members, bits = [item], 1 << item
            candidates, useful = neighbours[item], uncovered[item]
            while candidates:
                other = (candidates & useful or candidates).bit_length() - 1
                members.append(other)
                bits |= 1 << other
                candidates &= neighbours[other]
                useful |= uncovered[other]
            for member in members:
                uncovered[member] &= ~bits
            yield members

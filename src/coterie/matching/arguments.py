"""Checks on the arguments that several matching functions take."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coterie._base import limits
from coterie._base.arguments import as_array, indices, real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InfeasibleError, InputError

MAX_CANDIDATES = 5_000_000


def checked_pairs(values: Any, sources: int, targets: int, place: str) -> Indices:
    """(k, 2) indices into the source and the target, from pairs, a mapping or None."""
    listed = list(values.items()) if isinstance(values, Mapping) else values
    array = as_array(() if values is None else listed, place)
    if array.size and (array.ndim != 2 or array.shape[1] != 2):
        raise InputError(f"{place}: expected index pairs, of shape (k, 2), found {array.shape}")
    array = array.reshape(-1, 2)
    limits.check(len(array), MAX_CANDIDATES, "pairs", place)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(
            f"{place}: expected integer indices, which are positions from 0 and not names, "
            f"found {array.ravel().tolist()[0]!r}"
        )
    first = indices(array[:, 0], sources, f"{place} (source)")
    return np.column_stack([first, indices(array[:, 1], targets, f"{place} (target)")])


def check_pinned_once(pins: Indices, kind: str) -> None:
    """For distinct pairs of some `kind` of thing."""
    for side, ends in zip(("source", "target"), np.sort(pins, axis=0).T, strict=True):
        for end in ends[1:][ends[1:] == ends[:-1]][:1]:
            raise InfeasibleError(
                f"No match is possible: {side} {kind} {end} is pinned to two partners."
            )


def per_component(values: Any, count: int, place: str) -> Floats:
    """Positive numbers, given as one for all or one each. They may be infinite."""
    array = real_array(values, place).astype(np.float64)
    if array.shape not in ((), (count,)):
        raise InputError(f"{place}: expected one number or {count}, found shape {array.shape}")
    for value in array[~(array > 0)][:1]:
        raise InputError(f"{place}: expected a positive number, found {value}")
    return np.broadcast_to(array, count)

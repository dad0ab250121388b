"""Checks on the arguments that several matching functions take."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coterie._base import limits
from coterie._base.arguments import as_array, indices, one_of, real_array
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InfeasibleError, InputError
from coterie._base.messages import located
from coterie.problem.names import Lookup, Names, find, quoted

MAX_CANDIDATES = 5_000_000

_SIDES = ("source", "target")


@dataclass(frozen=True)
class Sides:
    """The names of the source's and the target's points or nodes. It reads pairs of them."""

    names: tuple[Names, Names]
    kind: str
    """What messages call one: "point" or "node"."""
    by: str | None = None

    @property
    def named(self) -> bool:
        return not all(isinstance(names, range) for names in self.names)

    def names_of(self, pairs: Indices) -> list[tuple[Hashable, Hashable]] | None:
        source, target = self.names
        return [(source[i], target[j]) for i, j in pairs.tolist()] if self.named else None

    def shown(self, pair: Sequence[int]) -> str:
        return f"({quoted(self.names[0][pair[0]])}, {quoted(self.names[1][pair[1]])})"

    def pairs(self, values: Any, place: str) -> Indices:
        """(k, 2) indices, from None, a mapping or pairs, of names or of indices."""
        columns = _columns(values, place)
        stated = None if self.by is None else one_of(self.by, ("name", "index"), "by")
        numbered = [Lookup(names).ambiguous for names in self.names]
        # Numbers are names throughout an argument, or indices throughout.
        readings, errors = [], []
        for by in [stated] if stated or not any(numbered) else ["name", "index"]:
            try:
                ends = [
                    _indices(columns[k], self.names[k], by if numbered[k] else stated, side)
                    for k, side in enumerate(_SIDES)
                ]
                readings.append(np.column_stack(ends))
            except InputError as error:
                errors.append(InputError(Argument(place), f", in the {error}"))
        if not readings:
            raise errors[0]
        for row, side in np.argwhere(readings[0] != readings[-1])[:1].tolist():
            number = readings[-1][row, side]
            raise InputError(
                Argument(place),
                f": {number} could be the {_SIDES[side]}'s {self.kind} named {number}, or the one "
                f"at index {number}, which is named {quoted(self.names[side][number])}; "
                "say which with ",
                Argument("by", "name"),
                " or ",
                Argument("by", "index"),
            )
        return readings[0]

    def check_pinned_once(self, pins: Indices) -> None:
        """`pins` must be distinct pairs."""
        for side, names, ends in zip(_SIDES, self.names, np.sort(pins, axis=0).T, strict=True):
            for end in ends[1:][ends[1:] == ends[:-1]][:1]:
                raise InfeasibleError(
                    f"No match is possible: {side} {self.kind} {quoted(names[end])} is pinned to "
                    "two partners."
                )


def _columns(values: Any, place: str) -> list[Any]:
    """The first and the second of each pair. They may differ in type, and be tuples themselves."""
    values = values.items() if isinstance(values, Mapping) else () if values is None else values
    if hasattr(values, "__array__") or isinstance(values, str) or not isinstance(values, Iterable):
        pairs: Any = as_array(values, place)
        if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2):
            raise InputError(
                Argument(place), f": expected pairs, of shape (k, 2), found shape {pairs.shape}"
            )
        columns = list(pairs.reshape(-1, 2).T)
    else:
        pairs = list(values)
        for pair in pairs:
            if (
                isinstance(pair, str)
                or not isinstance(pair, Sequence | np.ndarray)
                or len(pair) != 2
            ):
                raise InputError(
                    Argument(place), f": expected (source, target) pairs, found {pair!r}"
                )
        columns = [[pair[side] for pair in pairs] for side in (0, 1)]
    limits.check(len(columns[0]), MAX_CANDIDATES, "pairs", Argument(place))
    return columns


def _indices(ends: Any, names: Names, by: str | None, side: str) -> Indices:
    """With `by` None, whole numbers are indices and anything else is a name."""
    whole = isinstance(ends, np.ndarray) and ends.dtype.kind in "iu"
    if by == "name" or not (by or whole or isinstance(names, range)):
        ends = ends.tolist() if isinstance(ends, np.ndarray) else list(ends)
        named = [k for k, end in enumerate(ends) if by or not isinstance(end, int | np.integer)]
        with located(side):
            for k, index in zip(named, find([ends[k] for k in named], names), strict=True):
                ends[k] = index
    elif not whole:
        ends = list(ends)
    if (found := indices(ends, len(names), side)).ndim != 1:
        raise InputError(f"{side}: expected an index, found {ends[0]!r}")
    return found


def per_component(values: Any, count: int, place: str) -> Floats:
    """Positive numbers, given as one for all or one each. They may be infinite."""
    array = real_array(values, place).astype(np.float64)
    if array.shape not in ((), (count,)):
        raise InputError(
            Argument(place), f": expected one number or {count}, found shape {array.shape}"
        )
    for value in array[~(array > 0)][:1]:
        raise InputError(Argument(place), f": expected a positive number, found {value}")
    return np.broadcast_to(array, count)

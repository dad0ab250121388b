"""Checks that turn a caller's arguments into arrays, or say what is wrong with them."""

import numbers
from collections.abc import Collection, Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import limits
from coterie._base.arrays import Floats, Indices, distinct
from coterie._base.errors import Argument, InputError

MAX_ITEMS = 10_000_000


def check_item_count(count: int, place: str) -> None:
    limits.check(count, MAX_ITEMS, "items", place)


def check_version(version: Any, known: int) -> None:
    """Of a stored format, which this release reads up to version `known`."""
    if whole_number(version, "version", least=1) > known:
        raise InputError(
            f"format version {version} needs a newer Coterie; this one reads up to version {known}"
        )


def check_keys(entry: dict[str, Any], known: set[str], place: str) -> None:
    """Of a stored object, in which a misspelt rule must not pass as no rule."""
    for key in sorted(entry.keys() - known):
        raise InputError(f'unknown key "{key}" in {place}; expected {", ".join(sorted(known))}')


def one_of(value: Any, choices: Collection[str], place: str) -> str:
    """A word out of a few, typed in any letter case."""
    if not isinstance(value, str) or value.lower() not in choices:
        raise InputError(
            Argument(place), f": expected one of {', '.join(choices)}, found {value!r}"
        )
    return value.lower()


def whole_number(value: Any, place: str, least: int = 0) -> int:
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or int(value) < least:
        raise InputError(
            Argument(place), f": expected a whole number of at least {least}, found {value!r}"
        )
    return int(value)


def finite_number(value: Any, place: str, *, positive: bool = False) -> float:
    lowest = 0.0 if positive else -np.inf
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    number = value.item() if isinstance(value, np.generic) else value
    if not real or not lowest < number <= float(np.finfo(float).max):
        kind = "positive" if positive else "finite"
        raise InputError(Argument(place), f": expected a {kind} number, found {value!r}")
    return float(value)


def as_array(values: Any, place: str) -> NDArray[Any]:
    """`values` as an array; sets, views and generators are listed first."""
    if isinstance(values, Set | Iterator):
        values = list(values)
    if hasattr(values, "filled") and np.ma.is_masked(values):
        raise InputError(Argument(place), ": expected no masked entries; .filled(0) replaces them")
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(Argument(place), ": expected rows of equal length") from error


def real_array(values: Any, place: str) -> NDArray[Any]:
    """An array of real numbers in its own precision. It may be the caller's: do not change it."""
    array = as_array(values, place)
    if array.dtype.kind in "biuf":
        return array
    for position, value in np.ndenumerate(array.astype(object)):
        finite_number(value, place + (str(list(position)) if position else ""))
    return array.astype(np.float64)


def check_finite(array: NDArray[Any], place: str) -> None:
    if not np.isfinite(array).all():
        position = np.argwhere(~np.isfinite(array))[0]
        finite_number(float(array[tuple(position)]), f"{place}{position.tolist()}")


def item_scores(values: Any, count: int, place: str) -> Floats:
    """One finite number per item, copied."""
    array = real_array(values, place)
    if array.shape != (count,):
        raise InputError(Argument(place), f": expected {count} numbers, found shape {array.shape}")
    check_finite(array, place)
    return array.astype(np.float64)


def indices(values: Any, count: int, place: str) -> Indices:
    """Item indices in an array of any shape, copied."""
    array = as_array(values, place)
    if array.size and array.dtype.kind not in "iu":
        items = array.ravel().tolist()
        if odd := [item for item in items if type(item) is not int]:
            hint = "; numpy.flatnonzero converts a mask" * (type(odd[0]) is bool)
            raise InputError(Argument(place), f": expected item indices, found {odd[0]!r}{hint}")
    outside = (array < 0) | (array >= count) if array.size else array.astype(bool)
    if outside.any():
        raise InputError(
            Argument(place), f": index {array[outside][0]} is out of range for {count} items"
        )
    return array.astype(np.int64)


def index_set(values: Any, count: int, place: str) -> Indices:
    """A collection of item indices, sorted and without repeats."""
    array = indices(values, count, place)
    if array.ndim != 1:
        found = repr(values) if array.ndim == 0 else f"shape {array.shape}"
        raise InputError(Argument(place), f": expected a list of item indices, found {found}")
    if 2 < count == len(array) and array.max() <= 1:
        raise InputError(
            Argument(place),
            ": expected item indices, found a 0 or 1 per item; numpy.flatnonzero converts",
        )
    return distinct(array)


def index_pairs(values: Any, count: int, place: str) -> Indices:
    """(k, 2) pairs of different items."""
    array = indices(values, count, place)
    if array.size and (array.ndim != 2 or array.shape[1] != 2):
        raise InputError(
            Argument(place), f": expected pairs, of shape (k, 2), found shape {array.shape}"
        )
    array = array.reshape(-1, 2)
    if len(loops := np.flatnonzero(array[:, 0] == array[:, 1])):
        raise InputError(
            f"{place}[{loops[0]}]: expected two different items, found {array[loops[0], 0]} twice"
        )
    return array

"""The names of items: how a caller refers to items, and how messages show them."""

import difflib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from coterie._base.arguments import index_pairs, index_set, one_of
from coterie._base.arrays import Indices
from coterie._base.errors import Argument, InputError
from coterie._base.messages import located

Names = Sequence[Hashable]
"""A tuple of names, or a range where items are only numbered."""

_LISTED = 6
_SUGGEST_AMONG = 20_000


def checked_names(names: Any, count: int) -> Names:
    if names is None:
        return range(count)
    if isinstance(names, str | set) or not isinstance(names, Iterable):
        raise InputError(
            Argument("names"), f": expected one name per item, found a {type(names).__name__}"
        )
    if not isinstance(names, range):
        names = tuple(names.tolist() if hasattr(names, "tolist") else names)
        seen: dict[Hashable, int] = {}
        for item, name in enumerate(names):
            try:
                first = seen.setdefault(name, item)
            except TypeError:
                raise InputError(f"names[{item}]: expected a name, found {name!r}") from None
            if first != item:
                raise InputError(f"names[{item}]: {quoted(name)} already names item {first}")
    if len(names) != count:
        raise InputError(
            Argument("names"), f": expected {count} names, one per item, found {len(names)}"
        )
    return names  # type: ignore[no-any-return]


def find(wanted: Iterable[Hashable], names: Names, verb: str = "is named") -> Indices:
    """The index of each wanted name."""
    wanted = list(wanted)
    sought = {name for name in wanted if isinstance(name, Hashable)}
    position = {name: item for item, name in enumerate(names) if name in sought}
    found = []
    for name in wanted:
        if not isinstance(name, Hashable) or name not in position:
            raise InputError(f"no item {verb} {quoted(name)}{_suggestion(name, names)}")
        found.append(position[name])
    return np.array(found, np.int64)


class Positions(np.ndarray[Any, np.dtype[np.int64]]):
    """An array that is known to hold indices, for a problem whose names are numbers too."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Arithmetic gives a plain array: `selected + 1` may well be meant as names."""
        return array[()] if return_scalar else array.view(np.ndarray)


class Lookup:
    """Turns a caller's items, given by name or by index, into indices.

    `by` is "name", "index" or None. With None, text and tuples are names, and whole numbers are
    indices, unless some items are named by numbers that are not their indices. Then all the numbers
    of one argument are read the same way; if both ways work and disagree, they are refused.
    """

    def __init__(self, names: Names, by: str | None = None) -> None:
        self.names, self._by = names, by and one_of(by, ("name", "index"), "by")

    @cached_property
    def ambiguous(self) -> bool:
        """Whether some item is named by a number that is not its index."""
        if isinstance(self.names, range):
            return self.names != range(len(self.names))
        if not any(issubclass(kind, Real) for kind in set(map(type, self.names))):
            return False
        return any(isinstance(name, Real) and name != k for k, name in enumerate(self.names))

    def marked(self, items: Indices) -> Indices:
        """These indices, in a form that is never taken for names."""
        return items.view(Positions) if self.ambiguous else items

    def set(self, items: Any, place: str) -> Indices:
        """A collection of items, as sorted indices without repeats."""
        return self.sets({place: items})[0]

    def sets(self, sets: Mapping[str, Any]) -> list[Indices]:
        """The same for the collections of one argument, each under the place that errors name."""
        converted = zip(sets, self._converted(list(sets.values()), list(sets)), strict=True)
        return [index_set(items, len(self.names), place) for place, items in converted]

    def pairs(self, pairs: Any, place: str) -> Indices:
        """(k, 2) pairs of different items."""
        pairs = _listed(pairs)
        if isinstance(pairs, list) or not self._is_indices(pairs):
            listed = pairs.tolist() if isinstance(pairs, np.ndarray) else pairs
            if isinstance(listed, list):
                pairs = self._converted(listed, [place] * len(listed))
        return index_pairs(pairs, len(self.names), place)

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {name: item for item, name in enumerate(self.names)}

    def _is_indices(self, items: Any) -> bool:
        """Whether that shows without a look at each entry. The checks of indices judge the rest."""
        if self._by == "index" or isinstance(items, Positions):
            return True
        if self._by is None and not self.ambiguous:
            whole = isinstance(items, np.ndarray) and items.dtype.kind in "iu"
            return whole or isinstance(self.names, range)
        return False

    def _converted(self, collections: list[Any], places: list[str]) -> list[Any]:
        if self._is_indices(None):
            return collections
        collections, typed = [_listed(items) for items in collections], {}
        for k, items in enumerate(collections):
            if isinstance(items, str):
                typed[k] = [items]
            elif not self._is_indices(items) and isinstance(items, list | np.ndarray):
                typed[k] = items if isinstance(items, list) else np.atleast_1d(items).tolist()
        by_name = self._by == "name" or (self.ambiguous and self._numbers_are_names(typed, places))
        for k, items in typed.items():
            collections[k] = [self._index(item, places[k], by_name) for item in items]
        return collections

    def _numbers_are_names(self, typed: dict[int, list[Any]], places: list[str]) -> bool:
        numbers = {k: [item for item in items if _is_number(item)] for k, items in typed.items()}
        every = [number for own in numbers.values() for number in own]
        if not all(0 <= number < len(self.names) for number in every):
            return True
        if not all(number in self._indices for number in every):
            return False
        for k, own in numbers.items():
            for number in sorted(set(own) - {self._indices[number] for number in own})[:1]:
                raise InputError(
                    f"{places[k]}: {number} could be the item named {number}, or the one at index "
                    f"{number}, which is named {quoted(self.names[int(number)])}; say which with "
                    'by="name" or by="index", or give problem.index(items, by=...)'
                )
        return True

    def _index(self, item: Any, place: str, by_name: bool) -> Any:
        if isinstance(item, bool | np.bool_ | list) or (_is_number(item) and not by_name):
            return item
        if not isinstance(item, Hashable) or item not in self._indices:
            with located(place):
                find([item], self.names)
        return self._indices[item]


def _is_number(item: Any) -> bool:
    return isinstance(item, int | np.integer) and not isinstance(item, bool)


def _listed(items: Any) -> Any:
    """A collection as a list or an array; anything else as it is."""
    if isinstance(items, np.ndarray | str | list) or not isinstance(items, Iterable):
        return items
    return np.asarray(items) if hasattr(items, "__array__") else list(items)


def quoted(name: object) -> str:
    return f'"{name}"' if isinstance(name, str) else str(name)


def listing(items: Iterable[Any], names: Names) -> str:
    """Items in a sentence: ``"ana", "bo" and "cy"``."""
    indices = list(items)
    words = [quoted(names[item]) for item in indices[:_LISTED]]
    if len(indices) > _LISTED:
        words.append(f"{len(indices) - _LISTED} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _suggestion(name: object, names: Names) -> str:
    if isinstance(names, range) and names:
        return f"; the items are numbered {names[0]} to {names[-1]}"
    known = {str(known).casefold(): known for known in names[:_SUGGEST_AMONG]}
    close = difflib.get_close_matches(str(name).casefold(), known, n=1)
    return f"; did you mean {quoted(known[close[0]])}?" if close else ""

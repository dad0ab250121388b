"""The names of items, and how messages show them."""

import difflib
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import Argument, InputError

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


def find(wanted: Iterable[Hashable], names: Names) -> Indices:
    """The index of each wanted name."""
    wanted = list(wanted)
    sought = {name for name in wanted if isinstance(name, Hashable)}
    position = {name: item for item, name in enumerate(names) if name in sought}
    found = []
    for name in wanted:
        if not isinstance(name, Hashable) or name not in position:
            raise InputError(f"no item is named {quoted(name)}{_suggestion(name, names)}")
        found.append(position[name])
    return np.array(found, np.int64)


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

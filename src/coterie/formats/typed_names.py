"""Items by the text that a user types for them, in a flag or a table."""

import unicodedata
from functools import cached_property

from coterie.problem.names import Names, find


class TypedNames:
    """``"7"`` finds item 7 of a numbered format, and the item "7", but not "007", of a table."""

    def __init__(self, names: Names) -> None:
        self._names = names

    @cached_property
    def _position(self) -> dict[str, int]:
        return {_plain(str(name)): item for item, name in enumerate(self._names)}

    def _lookup(self, text: str) -> int | None:
        names, text = self._names, _plain(text)
        if not isinstance(names, range):
            return self._position.get(text)
        numbered = text.isdecimal() and len(text) < 20 and int(text) in names
        return names.index(int(text)) if numbered else None

    def __contains__(self, text: str) -> bool:
        return self._lookup(text) is not None

    def index(self, text: str) -> int:
        if (item := self._lookup(text)) is not None:
            return item
        # This raises, with a suggestion.
        return int(find([_plain(text)], self._names)[0])


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text)

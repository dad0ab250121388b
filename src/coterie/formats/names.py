"""Names and group labels as people type them. Two spellings of one name would evade a rule."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie._base.warnings import warn
from coterie.formats.tables import Table
from coterie.problem.names import Names, find

VERBATIM = ", or give ", Argument("verbatim", True), " to take it as written"

_MARKS = re.compile("[\u0300-\u036f\u200b-\u200d\ufeff]")
"""Accents, and characters of no width."""
_GAP = r"[\s._'\u2010-\u2019-]+"
_SPACING = re.compile(rf"\.0*$|(?<=[^\W\d]){_GAP}\b|\b{_GAP}(?=[^\W\d])")
_NO_GROUP = {"", "n/a", "#n/a", "nan", "null", "<na>", "-", "\N{EN DASH}", "\N{EM DASH}"}
_DOUBTFUL_GROUP = {"na", "none", "?"}


class NameLookup:
    """``"7"`` finds item 7 of a numbered format, and the item "7", but not "007", of a table."""

    def __init__(self, names: Names) -> None:
        self._names = names

    @cached_property
    def _position(self) -> dict[str, int]:
        """-1 for a text that fits two items, such as the number 7 and the string "7"."""
        position: dict[str, int] = {}
        for item, name in enumerate(self._names):
            text = unicodedata.normalize("NFC", str(name))
            position[text] = -1 if text in position else item
        return position

    def get(self, text: str) -> int | None:
        if not isinstance(names := self._names, range):
            return self._position.get(unicodedata.normalize("NFC", text))
        numbered = text.isdecimal() and len(text) < 20 and int(text) in names
        return names.index(int(text)) if numbered else None

    def index(self, text: str) -> int:
        if (item := self.get(text)) == -1:
            raise InputError(f"several items are written {shown(text)}; rename all but one")
        # `find` raises, with a suggestion.
        return int(find([text], self._names)[0]) if item is None else item


def folded(name: str) -> str:
    """Without letter case, accents, spaces and hyphens beside a letter, or a final ``.0``."""
    return _SPACING.sub("", _MARKS.sub("", unicodedata.normalize("NFKD", name))).casefold()


def check_spellings(table: Table, names: Iterable[str]) -> None:
    """Refuse two names that may be one item."""
    seen: dict[str, str] = {}
    for name in () if table.verbatim else names:
        if (first := seen.setdefault(folded(name), name)) != name:
            doubt = f"{shown(first)} and {shown(name)} may be one item; spell it one way"
            raise InputError(f"{table.place}: {doubt}", *VERBATIM)


def misspelt(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """The `names` that are one wrong, missing, extra or moved letter from a `known` one."""

    def variants(name: str) -> set[str]:
        text = folded(name)
        cuts = (k for k, letter in enumerate(text[:100]) if len(text) > 2 and not letter.isdigit())
        return {text, *(text[:k] + text[k + 1 :] for k in cuts)}

    near = {variant for name in known for variant in variants(name)}
    return [name for name in names if not near.isdisjoint(variants(name))]


def group_labels(table: Table, column: int) -> list[str | None]:
    """Each row's group, in its first spelling, or None."""
    cells = table.cells(column)
    if table.verbatim:
        return [cell or None for cell in cells]
    keys = {cell: folded(cell) for cell in dict.fromkeys(cells) if cell.lower() not in _NO_GROUP}
    first, counts = {key: cell for cell, key in reversed(keys.items())}, Counter(cells)
    for cell, key in keys.items():
        parts = re.split(r"\s*[,;|/]\s*", cell)
        if key in _DOUBTFUL_GROUP and counts[cell] > 1:
            doubt = "may mean no group; leave such cells empty"
        elif len(parts) > 1 and any(folded(part) in first for part in parts):
            doubt = 'may be several groups; put each in a column of its own, such as "group 2"'
        else:
            if first[key] != cell:
                warn(f"{table.place}: {shown(first[key])} and {shown(cell)} are one group")
            continue
        table.refuse(cells.index(cell), f"{shown(cell)} {doubt}", *VERBATIM)
    return [first[keys[cell]] if cell in keys else None for cell in cells]

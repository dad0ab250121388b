"""Warnings about names that were probably meant to be one. Two spellings would dodge a rule."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

from coterie.parsing.messages import shown

_log = logging.getLogger("coterie")


def warn_of_lookalikes(names: Iterable[str], what: str, place: str) -> None:
    """Names that differ only in letter case, width, spacing or a final full stop."""
    seen: dict[str, str] = {}
    for name in names:
        key = re.sub(r"\s+|\.$", "", unicodedata.normalize("NFKC", name)).casefold()
        if (first := seen.setdefault(key, name)) != name:
            _log.warning("%s: %s and %s are different %s", place, shown(first), shown(name), what)
            return


def warn_of_mismatch(paired: set[str], listed: Sequence[str], place: str) -> None:
    """An edge table and an items table that each have a name the other lacks."""
    unlisted, unpaired = paired.difference(listed), set(listed) - paired
    if unlisted and unpaired:
        message = "%s is only in %s and %s only in the items table; check the spelling"
        _log.warning(message, shown(min(unlisted)), place, shown(min(unpaired)))

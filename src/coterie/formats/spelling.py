"""Warnings about names that are probably not what was meant. Two spellings would dodge a rule."""

import logging
import re
import unicodedata
from collections.abc import Iterable

from coterie._base.messages import shown

_log = logging.getLogger("coterie")


def warn_of_lookalikes(names: Iterable[str], what: str, place: str) -> None:
    """Names that differ only in letter case, width, spacing, or a final full stop or ``.0``."""
    seen: dict[str, str] = {}
    for name in names:
        key = re.sub(r"\s+|\.0*$", "", unicodedata.normalize("NFKC", name)).casefold()
        if (first := seen.setdefault(key, name)) != name:
            _log.warning("%s: %s and %s are different %s", place, shown(first), shown(name), what)
            return

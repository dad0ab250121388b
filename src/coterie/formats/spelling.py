"""Warnings about names that are probably not what was meant. Two spellings would dodge a rule."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

from coterie._base.messages import shown
from coterie.formats.tables import heading

_log = logging.getLogger("coterie")


def warn_of_lookalikes(names: Iterable[str], what: str, place: str) -> None:
    """Names that differ only in letter case, width, spacing, or a final full stop or ``.0``."""
    seen: dict[str, str] = {}
    for name in names:
        key = re.sub(r"\s+|\.0*$", "", unicodedata.normalize("NFKC", name)).casefold()
        if (first := seen.setdefault(key, name)) != name:
            _log.warning("%s: %s and %s are different %s", place, shown(first), shown(name), what)
            return


def warn_of_total(names: Sequence[str], lines: Sequence[int], place: str) -> None:
    """A last row that a spreadsheet or a pivot table added."""
    if names and heading(names[-1]) in ("total", "totals", "grandtotal", "sum"):
        message = '%s, line %d: "%s" is read as an item; delete it if it is a sum'
        _log.warning(message, place, lines[-1], names[-1])


def warn_of_missing_groups(labels: Sequence[str], place: str) -> None:
    """What R and spreadsheets write for no value."""
    for label in [label for label in ("NA", "#N/A", "N/A", "NaN", "NULL") if label in labels][:1]:
        message = '%s: "%s" is read as a group; for no group, leave the cell empty'
        _log.warning(message, place, label)


def warn_of_mismatch(paired: set[str], listed: Sequence[str], place: str) -> None:
    """An edge table and an items table that each have a name the other lacks."""
    unlisted, unpaired = paired.difference(listed), set(listed) - paired
    if unlisted and unpaired:
        message = "%s is only in %s and %s only in the items table; check the spelling"
        _log.warning(message, shown(min(unlisted)), place, shown(min(unpaired)))

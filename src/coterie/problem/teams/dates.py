"""A column of dates, as objects or as text that can be read in only one way."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from coterie._base.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WRITTEN = re.compile(
    rf"(\d{{4}}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3(\d\d){{1,2}}"
    rf"|(\d\d?\W+{_MONTH}|{_MONTH}\W+\d\d?)\W+\d{{2,4}})([T ]\d\d?:.*)?",
    re.IGNORECASE,
)
_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def as_dates(cells: list[Any]) -> list[datetime] | None:
    """These cells, none blank, as times, in UTC unless they have a zone. None if most are not."""
    if 2 * sum(map(_is_dated, cells)) <= len(cells):
        return None
    readings = set()
    for format in _FORMATS:
        with suppress(ValueError):
            readings.add(tuple(_time(cell, format) for cell in cells))
    if len(readings) == 1:
        return list(readings.pop())
    unclear = next(cell for cell in sorted(cells, key=_is_dated) if not _is_plain(cell))
    raise InputError(
        f"expected a date that can be read in one way, found {unclear!r:.60}; "
        "write year, month and day, as in 2012-01-31"
    )


def _is_dated(cell: Any) -> bool:
    written = isinstance(cell, str) and _WRITTEN.fullmatch(cell.strip())
    return bool(written) or isinstance(cell, date | np.datetime64)


def _is_plain(cell: Any) -> bool:
    with suppress(ValueError):
        return bool(_time(cell, _FORMATS[0]))
    return False


def _time(cell: Any, format: str) -> datetime:
    text = str(cell.astype("M8[s]") if isinstance(cell, np.datetime64) else cell).strip()
    if re.match(r"\d{4}-\d\d-\d\d", text):
        time = datetime.fromisoformat(text)
    else:
        # With dots, the day comes before the month.
        format = "%d %m %Y" if format == "%m %d %Y" and "." in text else format
        time = datetime.strptime(re.sub(r"\W+", " ", text), format)
    return time if time.tzinfo else time.replace(tzinfo=UTC)

"""Issuing warnings, and collecting them for the result that they are about."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from coterie._base.errors import Argument, CoterieWarning

_collectors: ContextVar[tuple[list[CoterieWarning], ...]] = ContextVar("collectors", default=())
_withheld = ContextVar("withheld", default=False)


def warn(*parts: str | Argument) -> None:
    """Issue a `CoterieWarning`. It is for a result that is right; a doubtful one is an error."""
    warning = CoterieWarning(*parts)
    for collector in _collectors.get():
        if all(earlier.parts != parts for earlier in collector):
            collector.append(warning)
    if not _withheld.get():
        warnings.warn(warning, stacklevel=_caller_level())


@contextmanager
def collected(*, withhold: bool = False) -> Iterator[list[CoterieWarning]]:
    """A list of the distinct warnings issued inside, whatever Python's filters do with them.

    With `withhold` they do not reach Python's filters: a worker leaves that to its caller.
    """
    collector: list[CoterieWarning] = []
    token = _collectors.set((*_collectors.get(), collector))
    withheld = _withheld.set(withhold or _withheld.get())
    try:
        yield collector
    finally:
        _withheld.reset(withheld)
        _collectors.reset(token)


def issued() -> list[CoterieWarning]:
    """What the outermost `collected` holds so far: for a command, all of its warnings."""
    return [warning for collector in _collectors.get()[:1] for warning in collector]


def _caller_level() -> int:
    """The stack level of the nearest code outside Coterie, as seen from `warn`."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "coterie":
        frame, level = frame.f_back, level + 1
    return level

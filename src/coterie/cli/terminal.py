"""Writing to the user: results on standard output, everything else on standard error."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_REFRESH_SECONDS = 0.1
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Characters that move the cursor, start an escape sequence or reverse the direction of text, and
those that stand for a file name's undecodable bytes."""

_status_width = 0


def printable(text: str) -> str:
    """Text from a file or a flag as one line that cannot steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def _erase_status() -> None:
    global _status_width
    if _status_width:
        # Two more columns, for the ^C that a terminal echoes.
        print(f"\r{'':{_status_width + 2}}\r", end="", file=sys.stderr, flush=True)
        _status_width = 0


def output(*lines: str) -> None:
    _erase_status()
    print("\n".join(map(printable, lines)), flush=True)


def note(message: str) -> None:
    with suppress(OSError):  # A closed pipe must not stop the work, or the saving of its files.
        _erase_status()
        print(f"coterie: {printable(message)}", file=sys.stderr, flush=True)


class Notes(logging.Handler):
    """Passes on the library's notice that it is compiling."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def status_line() -> Iterator[Callable[[str], None] | None]:
    """A function that rewrites one line, erased at the end; None if no terminal would show it."""
    if not sys.stderr.isatty():
        yield None
        return
    due = 0.0

    def show(text: str) -> None:
        global _status_width
        nonlocal due
        if time.monotonic() >= due:
            _status_width, due = max(_status_width, len(text)), time.monotonic() + _REFRESH_SECONDS
            print(f"\r{text:{_status_width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        _erase_status()

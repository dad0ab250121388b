"""Showing how far a long job has come."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from coterie.cli.terminal import printable, status_line

if TYPE_CHECKING:
    from coterie.parts.workers import Progress

_LOG_SECONDS = 5.0


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    """A line that is rewritten on a terminal; elsewhere a new line every few seconds."""
    gc.set_threshold(700)  # Start-up is over, and a few objects may now hold whole photos.
    due = time.monotonic() + _LOG_SECONDS
    with status_line() as show:

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal due
            text = printable(f"{stage}: {done} of {total}" if total else f"{stage}: {done}")
            if show:
                show(text)
            elif time.monotonic() >= due:
                due = time.monotonic() + _LOG_SECONDS
                with suppress(OSError):  # A closed pipe must not end the job.
                    print(text, file=sys.stderr, flush=True)

        yield progress

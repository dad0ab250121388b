"""The clock of every time limit. It stands still while kernels are compiled or loaded."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_pausing = threading.RLock()
_state: tuple[float, float | None] = 0.0, None
"""The seconds that have not counted, and the reading at which the clock now stands, if it does."""


def now() -> float:
    skipped, stopped_at = _state
    return time.perf_counter() - skipped if stopped_at is None else stopped_at


@contextmanager
def paused() -> Iterator[None]:
    """Stop the clock for all threads, which make little progress beside the compiler anyway."""
    global _state
    with _pausing:
        (skipped, outer), reading = _state, now()
        _state = skipped, reading
        try:
            yield
        finally:
            _state = time.perf_counter() - reading, outer

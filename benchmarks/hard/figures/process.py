"""A fresh process for each measurement, so that its peak memory is its own."""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from typing import Any

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def apart(call: Callable[..., Any], *arguments: object, patience: float | None = None) -> Any:
    """What the call returns, or None if it takes over `patience` seconds."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(call, arguments).get(patience)
        except multiprocessing.TimeoutError:
            return None


def peak_megabytes() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT / 1e6:,.0f}"

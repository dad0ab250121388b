"""When a search stops, and who runs it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from coterie._base.arguments import finite_number, whole_number
from coterie._base.errors import Argument, InputError
from coterie._runtime.executors import checked_executor
from coterie._runtime.result import Result

if TYPE_CHECKING:
    from concurrent.futures import Executor


@dataclass(frozen=True, kw_only=True)
class Limits:
    """As the arguments of `solve`."""

    time_limit: float | None = None
    iterations: int | None = None
    target: float | None = None
    floor: float = -math.inf
    """For a search within another: it ends once no answer can be worth this much."""
    seed: int = 0
    threads: int = 1
    callback: Callable[[Result], object] | None = None
    executor: Executor | None = None
    expired: Callable[[], bool] | None = None
    """For a search within a longer job: whether that job's time is up."""

    @property
    def limited(self) -> bool:
        """Whether the caller has set the budget. If not, the engine does."""
        return self.time_limit is not None or self.iterations is not None

    @classmethod
    def checked(
        cls,
        *,
        time_limit: float | None = None,
        iterations: int | None = None,
        target: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        callback: Callable[[Result], object] | None = None,
        executor: Any = None,
        **others: Any,
    ) -> Self:
        """From a caller's arguments. `others` are a subclass's fields, already checked."""
        if callback is not None and not callable(callback):
            raise InputError(Argument("callback"), f": expected a function, found {callback!r}")
        if time_limit is not None:
            time_limit = finite_number(time_limit, "time_limit", positive=True)
        return cls(
            time_limit=time_limit,
            iterations=None if iterations is None else whole_number(iterations, "iterations", 1),
            target=None if target is None else finite_number(target, "target"),
            seed=whole_number(seed, "seed"),
            threads=available_cores() if threads is None else whole_number(threads, "threads", 1),
            callback=callback,
            executor=checked_executor(executor),
            **others,
        )


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

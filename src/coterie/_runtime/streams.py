"""Searches that can be paused and resumed. Each wraps a kernel and the state that it works on."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from coterie._base.arrays import Indices
from coterie._runtime.runner import Step

STEP_WORK = 2e6
"""The rough nanoseconds of one call of a kernel, between which the clock and Ctrl-C are heeded."""


class Stream(ABC):
    """A search whose course depends on its seed alone, however it is cut into calls."""

    step: int
    """How many moves make a `STEP_WORK`."""

    shared: object = None
    """For a stream that may be pickled and go on elsewhere: the large part that never changes."""

    finished: bool = False

    seconds_left: float = math.inf
    """Until the deadline, at the start of each call of `advance`."""

    @abstractmethod
    def advance(self, moves: int, target: float) -> int:
        """Make `moves` moves, or fewer on reaching `target` or the end, and say how many."""

    @property
    @abstractmethod
    def best_value(self) -> float:
        """The value of the best valid answer so far; minus infinity before the first."""

    @abstractmethod
    def best_items(self) -> Indices:
        """That answer. A selection may leave out the included items."""

    def run_slice(self, moves: int, target: float, left: Callable[[], float]) -> Step:
        """One call of `advance` at least, however few seconds are `left`."""
        before, made = self.best_value, 0
        # A stream that claimed the target and is asked for more was misled by rounding.
        target = target if before < target else math.inf
        self.seconds_left = left()
        while True:
            made += self.advance(min(self.step, moves - made), target)
            self.seconds_left = left()
            if (
                made == moves
                or self.best_value >= target
                or self.finished
                or self.seconds_left <= 0
            ):
                return self.report(made, before)

    def report(self, moves: int, before: float = -math.inf) -> Step:
        """A step with this stream's best value, and its answer if that is above `before`."""
        items = self.best_items() if self.best_value > before else None
        return Step(
            moves, items, self.best_value, work=moves * STEP_WORK / self.step, last=self.finished
        )


class StreamPlan(NamedTuple):
    """A stream that is built only when its first turn comes."""

    build: Callable[[], Stream]
    first_slice: int
    step: int
    """As `Stream.step`."""


def moves_per_step(move_work: float) -> int:
    return max(1, int(STEP_WORK / move_work))


def stream_seed(seed: int, stream: int) -> int:
    digest = hashlib.blake2b(f"{seed:x}/{stream}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)

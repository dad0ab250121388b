"""Runs streams in slices, on any number of threads, and hands back the slices in a fixed order."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple

from coterie._base.arrays import Indices
from coterie.search.streams import Stream

_STEPS_PER_SLICE = 4

_SOLO_SECONDS = 0.005
"""A search shorter than this is over before threads would pay for their start."""


class Plan(NamedTuple):
    stream: Callable[[int], Stream]
    """Builds a stream, when its first turn comes."""
    streams: int
    first_slice: int
    iterations: int | None


class Outcome(NamedTuple):
    """What one slice did."""

    moves: int
    items: Indices | None
    """The stream's best selection, if this slice found it."""
    value: float
    finished: bool


class Schedule:
    """The streams take turns, with slices that double until they last some milliseconds.

    Streams share nothing, so threads may run up to a round ahead of the slice that is read next,
    and wait at no barrier. Which thread ran a slice, and when, changes no outcome.
    """

    def __init__(self, plan: Plan, target: float, deadline: float, threads: int) -> None:
        self._plan, self._target, self._deadline = plan, target, deadline
        self._threads = min(threads, plan.streams)
        self._streams = {0: plan.stream(0)}
        self._halted = False
        self._pool: ThreadPoolExecutor | None = None
        self._ahead: deque[Future[Outcome]] = deque()

    def outcomes(self) -> Iterator[Outcome]:
        """Every slice, until the iterations are spent. Past the deadline, slices are empty."""
        solo_until, step = time.perf_counter() + _SOLO_SECONDS, self._streams[0].step
        for number, (index, moves) in enumerate(self._slices()):
            brief = moves <= step and time.perf_counter() < solo_until
            if self._threads > 1 and not self._pool and not brief:
                self._pool = ThreadPoolExecutor(self._threads, "coterie")
            if self._pool is None:
                yield self._run(index, moves, number == 0)
                continue
            self._ahead.append(self._pool.submit(self._run, index, moves, number == 0))
            if len(self._ahead) == self._plan.streams:
                yield self._next()
        while self._ahead:
            yield self._next()

    def halt(self) -> None:
        self._halted = True
        if self._pool:
            self._pool.shutdown()

    def remainder(self) -> Outcome:
        """After `halt`: the moves not handed back yet, and the best selection of any stream."""
        moves = sum(future.result().moves for future in self._ahead)
        best = max(self._streams.values(), key=lambda stream: stream.best_value)
        return _outcome(best, moves, float("-inf"))

    def _next(self) -> Outcome:
        outcome = self._ahead[0].result()
        self._ahead.popleft()
        return outcome

    def _slices(self) -> Iterator[tuple[int, int]]:
        longest = _STEPS_PER_SLICE * self._streams[0].step
        length, left = min(self._plan.first_slice, longest), self._plan.iterations
        for turn in itertools.count():
            if left == 0:
                return
            index = turn % self._plan.streams
            if turn and not index:
                length = min(2 * length, longest)
            moves = length if left is None else min(length, left)
            left = None if left is None else left - moves
            yield index, moves

    def _run(self, index: int, moves: int, urgent: bool) -> Outcome:
        """An `urgent` slice makes one step however late it is, so that there is an answer."""
        if not urgent and self._late():
            return Outcome(0, None, float("-inf"), False)
        if index not in self._streams:
            self._streams[index] = self._plan.stream(index)
        return run_slice(self._streams[index], moves, self._target, self._late)

    def _late(self) -> bool:
        return self._halted or time.perf_counter() >= self._deadline


def schedule_for(
    plan: Plan, target: float, deadline: float, threads: int, executor: Executor | None
) -> Schedule:
    """Threads, or the executor if there is one and several streams can share it."""
    if executor is None or plan.streams == 1:
        return Schedule(plan, target, deadline, threads)
    from coterie.search.remote_schedule import RemoteSchedule

    return RemoteSchedule(plan, target, deadline, executor)


def run_slice(stream: Stream, moves: int, target: float, late: Callable[[], bool]) -> Outcome:
    before, made = stream.best_value, 0
    # A stream that claimed the target and is asked for more was misled by rounding.
    target = target if before < target else float("inf")
    while True:
        made += stream.advance(min(stream.step, moves - made), target)
        if made == moves or stream.best_value >= target or stream.finished or late():
            return _outcome(stream, made, before)


def _outcome(stream: Stream, moves: int, before: float) -> Outcome:
    value = stream.best_value
    return Outcome(moves, stream.best_items() if value > before else None, value, stream.finished)

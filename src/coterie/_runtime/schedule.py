"""Runs streams in slices, on threads or an executor, and hands the slices back in a fixed order."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from coterie._base import clock
from coterie._runtime.pool import Pool, Ticket
from coterie._runtime.runner import Runner, Step
from coterie._runtime.streams import Stream, StreamPlan

STEPS_PER_SLICE = 4
_SLICE_SECONDS = 0.016

_SOLO_SECONDS = 0.005
"""A search shorter than this is over before threads would pay for their start."""

_REMOTE_SHARE = 0.9
"""A worker is told of less time than there is, so that its last answer arrives by the deadline."""

_LONGEST_BATCH = 32
"""So many slices last up to half a second, against some milliseconds to send them to a worker."""


class _Batch(NamedTuple):
    """Some slices of one stream. The stream goes out and comes back, so no worker holds state."""

    stream: Stream
    slices: list[int]
    target: float
    seconds: float = math.inf


def _run_batch(run: Runner | None, batch: _Batch) -> tuple[Stream, list[Step]]:
    """On another machine there is no runner to ask, so the batch brings its seconds along."""
    stream, slices, target, seconds = batch
    deadline = clock.now() + seconds

    def left() -> float:
        return deadline - clock.now() if run is None else _seconds_left(run)

    return stream, [stream.run_slice(m, target, left) if left() > 0 else Step() for m in slices]


def _seconds_left(run: Runner) -> float:
    return 0.0 if run.late() else run.seconds_left()


class Schedule:
    """The streams take turns, with slices that double until they last some milliseconds.

    Streams share nothing, so each may run ahead of the slice that is read next, and none waits at a
    barrier. Who ran a slice, and when, changes no outcome.
    """

    def __init__(
        self,
        plans: Sequence[StreamPlan],
        run: Runner,
        moves: int | None,
        offset: float = 0.0,
        outward: Callable[[Step], Step] = lambda step: step,
    ) -> None:
        """`outward` puts a stream's step in the runner's terms, where it is worth `offset` more."""
        self._plans, self._run, self._target, self._outward = plans, run, run.goal - offset, outward
        self._turns = self._slices(moves)
        self._streams = {0: plans[0].build()}
        self._coming = [deque[int]() for _ in plans]
        self._unread = [deque[Step]() for _ in plans]
        self._tickets: dict[int, Ticket] = {}
        self._pool: Pool[_Batch, tuple[Stream, list[Step]]] | None = None
        self._remote = len(plans) > 1 and run.limits.executor is not None
        self._batch_length = 1
        run.at_stop(self._remainder)

    def steps(self) -> Generator[Step, None, None]:
        """Every slice, until the moves are spent or all streams have finished."""
        finished = 0
        for step in self._steps():
            yield self._outward(step)
            finished = finished + 1 if step.last else 0
            if finished == len(self._plans):
                return

    def _steps(self) -> Iterator[Step]:
        threads = min(self._run.limits.threads, len(self._plans))
        solo_until = clock.now() + _SOLO_SECONDS
        for number, (index, moves) in enumerate(self._turns):
            # The first slice runs here, so that there is an answer however busy the workers are.
            brief = moves <= self._plans[index].step and clock.now() < solo_until
            if number and (self._remote or (threads > 1 and not brief)) and self._ready(threads):
                yield from self._pooled_steps(itertools.chain([(index, moves)], self._turns))
                return
            yield self._stream(index).run_slice(
                moves, self._target, partial(_seconds_left, self._run)
            )

    def _slices(self, left: int | None) -> Iterator[tuple[int, int]]:
        """Each turn's stream and moves."""
        for lap in itertools.count():
            for index, plan in enumerate(self._plans):
                if left == 0:
                    return
                moves = min(plan.first_slice << min(lap, 40), STEPS_PER_SLICE * plan.step)
                moves = moves if left is None else min(moves, left)
                left = None if left is None else left - moves
                yield index, moves

    def _stream(self, index: int) -> Stream:
        if index not in self._streams:
            self._streams[index] = self._plans[index].build()
        return self._streams[index]

    def _ready(self, threads: int) -> bool:
        """Under a time limit, the search goes on here while workers start or compile."""
        if self._pool is None and self._remote:
            work, shared = partial(_run_batch, None), [self._streams[0].shared]
            self._pool = Pool(work, executor=self._run.limits.executor, shared=shared)
            if self._run.deadline < math.inf:
                self._pool.warm_up(_Batch(self._plans[0].build(), [1], math.inf))
        self._pool = self._pool or Pool(partial(_run_batch, self._run), threads=threads)
        return self._pool.ready()

    def _pooled_steps(self, turns: Iterator[tuple[int, int]]) -> Iterator[Step]:
        order = deque[int]()

        def send(index: int) -> None:
            """Each stream has one batch out at a time."""
            assert self._pool
            coming, length = self._coming[index], self._next_batch_length(index)
            while len(coming) < length and (turn := next(turns, None)):
                order.append(turn[0])
                self._coming[turn[0]].append(turn[1])
            if slices := [coming.popleft() for _ in range(min(length, len(coming)))]:
                seconds = _REMOTE_SHARE * self._run.seconds_left() - _SLICE_SECONDS
                batch = _Batch(self._stream(index), slices, self._target, seconds)
                self._tickets[index] = self._pool.submit(batch)

        for index in range(len(self._plans)):
            send(index)
        while order:
            if not self._unread[index := order.popleft()]:
                if not self._receive(index, self._run.seconds_left()):
                    return
                send(index)
            yield self._unread[index].popleft()

    def _receive(self, index: int, seconds: float) -> bool:
        assert self._pool
        if not self._pool.wait(self._tickets[index], time.perf_counter() + seconds):
            return False
        self._streams[index], steps = self._pool.outcome(self._tickets.pop(index))
        self._unread[index].extend(steps)
        return True

    def _next_batch_length(self, index: int) -> int:
        """Remote batches grow. Those out at the deadline are lost, so they take a third of it."""
        if self._remote and self._pool and not index:
            lap_seconds = _SLICE_SECONDS * max(1, len(self._plans) / self._pool.slots)
            affordable = min(_LONGEST_BATCH, self._run.seconds_left() / 3 / lap_seconds)
            self._batch_length = max(1, int(min(2 * self._batch_length, affordable)))
        return self._batch_length

    def _remainder(self) -> Step:
        """The moves not handed back yet, and the best answer of any stream."""
        if self._pool:
            self._pool.close()
            for index, ticket in list(self._tickets.items()):
                if ticket.done and not ticket.error:
                    self._receive(index, 0.0)
        moves = sum(step.moves for steps in self._unread for step in steps)
        best = max(self._streams.values(), key=lambda stream: stream.best_value)
        return self._outward(best.report(moves))

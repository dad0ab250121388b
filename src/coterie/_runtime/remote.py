"""Sending a pool's tasks to workers in other processes.

A task carries only the keys of the shared objects that it needs. A worker that lacks some replies
with their keys, is sent them, and the task is submitted again. benchmarks/scale/README.md says
why Dask's ``scatter`` is not used instead.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from coterie._base.warnings import warn
from coterie._runtime import executors, worker
from coterie._runtime.serialisation import ObjectStore, serialise

if TYPE_CHECKING:
    from coterie._runtime.pool import Ticket


class _Call(NamedTuple):
    ticket: Ticket
    request: worker.Request
    sent: float
    recipient: str | None
    """The worker for which it carries shared objects, if any."""


class Dispatcher:
    """Sends the tasks of one pool, and completes their tickets. It never waits for one worker."""

    def __init__(
        self, executor: Executor, work: Callable[[Any], object], shared: Iterable[object]
    ) -> None:
        self._executor, self._store = executor, ObjectStore()
        for value in shared:
            self._store.add(value)
        self._work = self._store.add(work)
        self._running: dict[Future[Any], _Call] = {}
        self._held: dict[str, list[_Call]] = {}
        """For each worker with a delivery on its way, the calls that wait for it."""
        self._delivered: dict[str, float] = {}
        self._started = False
        self.broken = False
        """Whether a process pool has lost a worker. It then runs no more tasks."""

    def close(self) -> None:
        while self._running:
            self._running.popitem()[0].cancel()

    def submit(self, ticket: Ticket) -> None:
        task = serialise(ticket.task, self._store.key_of)
        needs = self._store.with_dependencies([self._work, *task.needs])
        with self._guarded():
            self._send(ticket, worker.Request(worker.version(), self._work, task, needs))

    def collect(self, seconds: float) -> None:
        """Handle the replies that have come, after waiting up to `seconds` for the first."""
        wait(self._running, seconds, FIRST_COMPLETED)
        for future in [future for future in self._running if future.done()]:
            with self._guarded():
                self._receive(self._running.pop(future), future.result())

    def _send(
        self, ticket: Ticket, request: worker.Request, missing: worker.Missing | None = None
    ) -> None:
        sent, recipient = request, None
        if missing:
            recipient = missing.worker
            payloads = {key: self._store.payloads[key] for key in missing.keys}
            # Where the recipient cannot be chosen, only a task sent with its objects surely runs.
            sent = request.carrying(payloads, run=not executors.is_dask(self._executor))
        future = executors.submit(self._executor, worker.handle, sent, recipient)
        self._running[future] = _Call(ticket, request, time.perf_counter(), recipient)
        self._started = True

    def _receive(self, call: _Call, reply: worker.Reply | worker.Missing | None) -> None:
        again = []
        if call.recipient:
            again = self._held.pop(call.recipient)
        if isinstance(reply, worker.Reply):
            ticket = call.ticket
            ticket.value = reply.value and reply.value.load(self._store.values)
            ticket.error, ticket.warnings, ticket.done = reply.error, reply.warnings, True
        elif reply is None:
            again.insert(0, call)
        elif reply.worker in self._held:
            self._held[reply.worker].append(call)
        elif call.sent < self._delivered.get(reply.worker, 0.0):
            again.insert(0, call)  # It may have reached the worker before the last delivery did.
        else:
            self._held[reply.worker] = []
            self._send(call.ticket, call.request, reply)
        if call.recipient:
            self._delivered[call.recipient] = time.perf_counter()
        for waiting in again:
            self._send(waiting.ticket, waiting.request)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        before = self.broken
        with executors.blamed():
            try:
                yield
            except BrokenExecutor:
                if not self._started:
                    raise
                self.broken = True
        if self.broken and not before:
            warn("A worker died and broke the executor. The rest runs here.")

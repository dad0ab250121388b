"""Sending a pool's tasks to workers in other processes."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from coterie._base.warnings import warn
from coterie._runtime import executors, worker
from coterie._runtime.parcels import Depot, Parcel, wrap
from coterie._runtime.pool import Ticket


@dataclass(eq=False)
class _Call:
    ticket: Ticket
    parcel: Parcel
    sent: float = 0.0
    supplies: str | None = None
    enclosed: tuple[str, ...] = ()


class Dispatcher:
    """Sends the tasks of one pool to an executor's workers, and collects their replies."""

    def __init__(
        self, executor: Executor, work: Callable[[Any], object], shared: Iterable[object]
    ) -> None:
        self._executor, self._depot = executor, Depot()
        self._running: dict[Future[Any], _Call] = {}
        self._held: dict[str, list[_Call]] = {}
        self._supplied: dict[tuple[str, str], float] = {}
        self._started = self.broken = False
        for value in shared:
            self._depot.share(value)
        self._key = self._depot.share(work)

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        self._running.clear()

    def submit(self, ticket: Ticket) -> None:
        self._send(_Call(ticket, wrap(ticket.task, self._depot.key_of)))

    def collect(self, seconds: float) -> None:
        wait(self._running, seconds, FIRST_COMPLETED)
        for future in [future for future in self._running if future.done()]:
            self._collect(future)

    def _send(self, ticket: _Call, enclosing: Iterable[str] = ()) -> None:
        if self.broken:
            return
        with self._watching():
            needs = self._depot.with_needs([self._key, *ticket.parcel.needs])
            enclosed = {key: self._depot.goods[key] for key in enclosing}
            order = worker.Order(worker.version(), self._key, ticket.parcel, needs, enclosed)
            future = executors.submit(self._executor, worker.fulfil, order)
            self._running[future], self._started, ticket.sent = ticket, True, time.perf_counter()

    def _collect(self, future: Future[Any]) -> None:
        ticket = self._running.pop(future)
        with self._watching():
            reply = future.result()
            held = self._held.pop(ticket.supplies, []) if ticket.supplies else []
            self._note_supply(ticket.supplies, ticket.enclosed)
            ticket.supplies = None
            if isinstance(reply, worker.Lacking):
                self._supply(ticket, reply)
            elif isinstance(reply, worker.Failure):
                ticket.ticket.error, ticket.ticket.done = reply.error, True
            else:
                ticket.ticket.value, ticket.ticket.done = reply.open(self._depot.values), True
            for other in held:
                self._send(other)

    def _supply(self, ticket: _Call, lacking: worker.Lacking) -> None:
        """Send a worker what it lacks, once, however many tasks have found that out."""
        name = lacking.worker
        if name in self._held:
            self._held[name].append(ticket)
            return
        # A reply to a task that set out before a delivery is no news of what was delivered.
        keys = tuple(k for k in lacking.keys if self._supplied.get((name, k), 0.0) < ticket.sent)
        goods = {key: self._depot.goods[key] for key in keys}
        fresh = not any((name, key) in self._supplied for key in keys)
        if not keys or (fresh and executors.run_on(self._executor, name, worker.receive, goods)):
            self._note_supply(name, keys)
            self._send(ticket)
        else:
            # The worker that asked is idle, and so the likeliest to get the next task.
            ticket.supplies, ticket.enclosed, self._held[name] = name, keys, []
            self._send(ticket, keys)

    def _note_supply(self, name: str | None, keys: Iterable[str]) -> None:
        if name:
            self._supplied.update(((name, key), time.perf_counter()) for key in keys)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """A process pool cannot replace a killed worker, so the rest is done here instead."""
        with executors.blamed():
            try:
                yield
            except BrokenExecutor:
                if not self._started:
                    raise
                if not self.broken:
                    warn("A worker died and broke the executor. The rest runs here.")
                self.broken = True

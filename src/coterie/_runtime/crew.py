"""One function, applied to many tasks by an executor's workers."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from coterie._base.errors import ClusterError
from coterie._runtime import executors, worker
from coterie._runtime.parcels import Depot, Parcel, wrap

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.25

_log = logging.getLogger("coterie")


@dataclass(eq=False)
class Ticket:
    """A task that has been submitted."""

    task: Any
    parcel: Parcel | None = None
    sent: float = 0.0
    supplies: str | None = None
    """The worker for which this task carries parcels."""
    enclosed: tuple[str, ...] = ()
    done: bool = False
    reply: Any = None


class Crew(Generic[Task, Outcome]):
    """Runs ``work(task)`` on an executor. Use it from one thread, as a context manager.

    `work`, each object in `shared`, and each large array inside them go to a worker when it first
    needs them, and stay there for later crews too. Tasks and outcomes that refer to them carry only
    their keys. So nobody may change them, and `work` must depend on its task alone: a task whose
    worker dies is run again.
    """

    def __init__(
        self, executor: Executor, work: Callable[[Task], Outcome], shared: Iterable[object] = ()
    ) -> None:
        self._executor, self._work, self._depot = executor, work, Depot()
        self._running: dict[Future[Any], Ticket] = {}
        self._held: dict[str, list[Ticket]] = {}
        self._supplied: dict[tuple[str, str], float] = {}
        self._started = self._broken = False
        self._key = None
        if not isinstance(executor, ThreadPoolExecutor):
            for value in shared:
                self._depot.share(value)
            self._key = self._depot.share(work)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Withdraw the unfinished tasks. The executor stays open: it is the caller's."""
        for future in self._running:
            future.cancel()
        self._running.clear()

    @cached_property
    def slots(self) -> int:
        """How many tasks can run at once; 0 for a cluster that has no workers yet."""
        with _blaming_executor():
            if not (count := executors.slots(self._executor)):
                _log.warning("The cluster has no workers yet, and its tasks must wait for one.")
            return count

    def map(self, tasks: Iterable[Task], ahead: int | None = None) -> Iterator[Outcome]:
        """Outcomes in the tasks' order, with at most `ahead` tasks out; by default three a slot."""
        remaining, waiting = iter(tasks), deque[Ticket]()
        ahead = ahead or 3 * max(2, self.slots)
        while True:
            waiting.extend(map(self.submit, islice(remaining, ahead - len(waiting))))
            if not waiting:
                return
            yield self.outcome(waiting.popleft())

    def submit(self, task: Task) -> Ticket:
        ticket = Ticket(task, None if self._key is None else wrap(task, self._depot.key_of))
        self._send(ticket)
        return ticket

    def wait(self, ticket: Ticket, deadline: float = math.inf) -> bool:
        """Whether the task is done by `deadline`, on the clock of `time.perf_counter`."""
        while not ticket.done and not self._broken:
            left = max(0.0, deadline - time.perf_counter())
            wait(self._running, min(left, _POLL_SECONDS), FIRST_COMPLETED)
            for future in [future for future in self._running if future.done()]:
                self._collect(future)
            if not left:
                break
        return ticket.done or self._broken

    def outcome(self, ticket: Ticket) -> Outcome:
        """What the task returned, once it is done. What it raised is raised here."""
        self.wait(ticket)
        if not ticket.done:
            return self._work(ticket.task)
        if isinstance(ticket.reply, worker.Failure):
            raise ticket.reply.error
        return ticket.reply.open(self._depot.values) if ticket.parcel else ticket.reply  # type: ignore[no-any-return]

    def _send(self, ticket: Ticket, enclosing: Iterable[str] = ()) -> None:
        if self._broken:
            return
        with self._watching():
            if self._key is None or ticket.parcel is None:
                future: Future[Any] = self._executor.submit(_attempt, self._work, ticket.task)
            else:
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
            else:
                ticket.reply, ticket.done = reply, True
            for other in held:
                self._send(other)

    def _supply(self, ticket: Ticket, lacking: worker.Lacking) -> None:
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
        with _blaming_executor():
            try:
                yield
            except BrokenExecutor:
                if not self._started:
                    raise
                if not self._broken:
                    _log.warning("A worker died and broke the executor. The rest runs here.")
                self._broken = True


def _attempt(work: Callable[[Task], Outcome], task: Task) -> Outcome | worker.Failure:
    try:
        return work(task)
    except Exception as error:
        return worker.Failure(error)


@contextmanager
def _blaming_executor() -> Iterator[None]:
    try:
        yield
    except (ClusterError, MemoryError):
        raise
    except CancelledError as error:
        raise ClusterError("the executor was shut down, or lost its scheduler") from error
    except Exception as error:
        reason = str(error) or type(error).__name__
        raise ClusterError(f"the executor failed: {reason}") from error

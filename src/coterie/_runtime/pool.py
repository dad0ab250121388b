"""The task pool: one function applied to many tasks, on local threads or on an executor."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from coterie._base.errors import CoterieWarning
from coterie._base.warnings import warn
from coterie._runtime import executors

if TYPE_CHECKING:
    from coterie._runtime.remote import Dispatcher

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.25
"""On Windows, Ctrl-C does not interrupt a wait for a lock."""


@dataclass(eq=False, slots=True)
class Ticket:
    """A submitted task and, once it is `done`, what it returned or raised."""

    task: Any
    future: Future[None] | None = None
    """Set if it runs on another thread of this process."""
    done: bool = False
    value: Any = None
    error: Exception | None = None
    warnings: Iterable[CoterieWarning] = ()
    """Those issued in another process, which the caller has yet to see."""

    def run(self, work: Callable[[Any], object]) -> None:
        try:
            self.value = work(self.task)
        except Exception as error:
            self.error = error
        self.done = True


class Pool(Generic[Task, Outcome]):
    """Runs ``work(task)`` for each task submitted. Use it from one thread, as a context manager.

    Without an executor, tasks run on up to `threads` threads, which start when first needed. With
    ``threads=1`` none starts: tasks run in order in the caller's thread, while it waits for them.

    With an executor, `work`, each object in `shared`, and each large array inside them go to a
    worker once. So nobody may change them, and `work` must depend on its task alone: a task whose
    worker dies is run again. Warnings that a task issues reach the caller wherever it runs.
    """

    def __init__(
        self,
        work: Callable[[Task], Outcome],
        *,
        threads: int = 1,
        executor: Executor | None = None,
        shared: Iterable[object] = (),
    ) -> None:
        self._work, self._threads, self._executor = work, threads, executor
        self._own_threads: ThreadPoolExecutor | None = None
        self._dispatcher: Dispatcher | None = None
        self._queued = deque[Ticket]()
        self._running = set[Future[None]]()
        self._trials: list[Ticket] = []
        self._closed = False
        if executor is not None and not isinstance(executor, ThreadPoolExecutor):
            from coterie._runtime import remote

            self._dispatcher = remote.Dispatcher(executor, work, shared)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Withdraw the tasks that have not begun, and wait for the pool's own threads.

        Finished tasks can still be read. An executor stays open: it is the caller's.
        """
        self._closed = True
        for future in self._running.copy():
            future.cancel()
        if self._dispatcher:
            self._dispatcher.close()
        if self._own_threads:
            self._own_threads.shutdown()

    @cached_property
    def slots(self) -> int:
        """How many tasks can run at once. A cluster that has no workers yet counts as one."""
        if self._executor is None:
            return self._threads
        with executors.blamed():
            count = executors.slots(self._executor)
        if not count:
            warn("The cluster has no workers yet, and its tasks must wait for one.")
        return max(1, count)

    def warm_up(self, task: Task) -> None:
        """Send each of an executor's slots a trial task, to make it load its data and kernels."""
        if self._executor is not None:
            self._trials = [self.submit(task) for _ in range(self.slots)]

    def ready(self, deadline: float = 0.0) -> bool:
        """Whether the trial tasks of `warm_up` are done by `deadline`; by default, done now."""
        return all(self.wait(ticket, deadline) for ticket in self._trials)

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
        ticket = Ticket(task)
        if self._dispatcher:
            self._dispatcher.submit(ticket)
        elif self._executor is not None:
            with executors.blamed():
                self._start(ticket, self._executor)
        elif self._threads > 1:
            self._own_threads = self._own_threads or ThreadPoolExecutor(self._threads, "coterie")
            self._start(ticket, self._own_threads)
        else:
            self._queued.append(ticket)
        return ticket

    def wait(self, ticket: Ticket, deadline: float = math.inf) -> bool:
        """Whether the task is done by `deadline`, on the clock of `time.perf_counter`.

        In the caller's thread no task begins after the deadline, but one that has begun finishes.
        """
        while not ticket.done and not self._closed:
            left = max(0.0, deadline - time.perf_counter())
            if ticket.future is not None:
                with executors.blamed(), suppress(TimeoutError):
                    ticket.future.result(min(left, _POLL_SECONDS))
            elif self._dispatcher and not self._dispatcher.broken:
                self._dispatcher.collect(min(left, _POLL_SECONDS))
            elif left:
                (self._queued.popleft() if self._queued else ticket).run(self._work)
            if not left:
                break
        return ticket.done

    def outcome(self, ticket: Ticket) -> Outcome:
        """What the task returned, once it is done. What it raised is raised here."""
        if not self.wait(ticket):
            raise CancelledError
        for warning in ticket.warnings:
            warn(*warning.parts)
        if ticket.error is not None:
            raise ticket.error
        return ticket.value  # type: ignore[no-any-return]

    def _start(self, ticket: Ticket, threads: Executor) -> None:
        ticket.future = threads.submit(copy_context().run, ticket.run, self._work)
        self._running.add(ticket.future)
        ticket.future.add_done_callback(self._running.discard)

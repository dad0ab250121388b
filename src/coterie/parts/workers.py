"""Running a stage of work on threads or on a caller's executor, in a fixed order, with progress."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from coterie._base.arguments import whole_number
from coterie._runtime import Pool, checked_executor
from coterie._runtime.limits import available_cores

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int], object]
"""Called with a stage's name, the tasks done and the tasks in all (0 if that is unknown)."""


@dataclass(frozen=True)
class Workers:
    """Where the stages of learning or detection run, and who hears of their progress."""

    threads: int
    progress: Progress | None = None
    executor: Executor | None = None
    shared: tuple[object, ...] = ()
    """What many tasks refer to. It goes to each of an executor's workers once."""

    @classmethod
    def of(
        cls, threads: int | None, progress: Progress | None = None, executor: Any = None
    ) -> "Workers":
        wanted = available_cores() if threads is None else whole_number(threads, "threads", least=1)
        return cls(min(wanted, 64), progress, checked_executor(executor))

    def prefixed(self, text: str) -> "Workers":
        """The same, with `text` before the name of each stage."""
        report = self.progress
        return replace(self, progress=report and (lambda stage, *at: report(text + stage, *at)))

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """On another machine it is one thread, with no executor and no progress reports."""
        return Workers, (1,)

    @property
    def local(self) -> "Workers":
        """For work that needs this machine's files."""
        return replace(self, executor=None)

    def stream(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Iterator[Outcome]:
        """Outcomes in the tasks' order. Workers run only a little ahead, to bound memory."""
        total = len(tasks) if isinstance(tasks, Sized) else 0
        report = self.progress or (lambda *_: None)
        report(stage, 0, total)
        work = partial(_with_one_blas_thread, work)
        with Pool(work, threads=self.threads, executor=self.executor, shared=self.shared) as pool:
            for done, outcome in enumerate(pool.map(tasks), start=1):
                yield outcome
                report(stage, done, total)

    def map(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> list[Outcome]:
        return list(self.stream(stage, work, tasks))


def _with_one_blas_thread(work: Callable[[Task], Outcome], task: Task) -> Outcome:
    with one_blas_thread():
        return work(task)


_lock, _limited, _users = threading.Lock(), ExitStack(), 0
_libraries = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight the workers for cores, and make sums depend on their count.

    The limit is the whole process's, so the first user sets it and the last lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limited.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limited.close()

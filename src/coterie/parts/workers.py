"""Running a stage of work on threads, in a fixed order, with progress."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from coterie.problem.arguments import whole_number
from coterie.search.methods import available_cores

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int], object]
"""Called with a stage's name, the tasks done and the tasks in all (0 if that is unknown)."""


@dataclass(frozen=True)
class Workers:
    threads: int
    progress: Progress | None = None

    @classmethod
    def of(cls, threads: int | None, progress: Progress | None = None) -> "Workers":
        wanted = available_cores() if threads is None else whole_number(threads, "threads", least=1)
        return cls(min(wanted, 64), progress)

    def stream(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Iterator[Outcome]:
        """Outcomes in the tasks' order. Threads run only a little ahead, to bound memory."""
        total, remaining = len(tasks) if isinstance(tasks, Sized) else 0, iter(tasks)
        pool, waiting = ThreadPoolExecutor(self.threads), deque[Future[Outcome]]()
        try:
            for done in count():
                if self.progress:
                    self.progress(stage, done, total)
                ahead = islice(remaining, 3 * self.threads - len(waiting))
                waiting.extend(pool.submit(work, task) for task in ahead)
                if not waiting:
                    return
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def map(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> list[Outcome]:
        return list(self.stream(stage, work, tasks))


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS's own threads would fight the workers for cores, and make sums depend on their count."""
    limit: AbstractContextManager[Any] = threadpool_limits(1, "blas")
    return limit

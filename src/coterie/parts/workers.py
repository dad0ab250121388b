"""Running a stage of work on threads, in a fixed order, with progress."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int], object]
"""Called with a stage's name, the tasks done and the tasks in all."""


@dataclass(frozen=True)
class Workers:
    threads: int
    progress: Progress | None = None

    def stream(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Sequence[Task]
    ) -> Iterator[Outcome]:
        """Outcomes in the tasks' order. Threads run only a little ahead, to bound memory."""
        pool, waiting = ThreadPoolExecutor(self.threads), deque[Future[Outcome]]()
        try:
            for done in range(len(tasks)):
                if self.progress:
                    self.progress(stage, done, len(tasks))
                ahead = tasks[done + len(waiting) : done + 3 * self.threads]
                waiting.extend(pool.submit(work, task) for task in ahead)
                yield waiting.popleft().result()
            if self.progress:
                self.progress(stage, len(tasks), len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)

    def map(
        self, stage: str, work: Callable[[Task], Outcome], tasks: Sequence[Task]
    ) -> list[Outcome]:
        return list(self.stream(stage, work, tasks))

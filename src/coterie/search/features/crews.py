"""Who runs the rounds of a search of embeddings."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

from coterie._runtime import Pool
from coterie.search.features.rounds import Explorer, Found, Round
from coterie.search.methods import Settings


class Crews:
    """Threads, or the executor. Under a time limit, threads stand in until workers are ready."""

    def __init__(self, explorer: Explorer, settings: Settings, running: ExitStack) -> None:
        halt, pool = threading.Event(), running.enter_context(ThreadPoolExecutor(settings.threads))
        running.callback(halt.set)
        self._local = self._wanted = running.enter_context(
            Pool(replace(explorer, halt=halt), executor=pool)
        )
        if settings.executor:
            self._wanted = running.enter_context(Pool(explorer, executor=settings.executor))
        self.slots = max(1, self._wanted.slots)
        trials = self.slots if settings.executor and settings.time_limit else 0
        nothing = Round(explorer.catalogue.rules.include, 0, 0, 0.0)
        self._trials = [self._wanted.submit(nothing) for _ in range(trials)]

    def ready(self) -> Pool[Round, Found]:
        loaded = all(self._wanted.wait(ticket, 0.0) for ticket in self._trials)
        return self._wanted if loaded else self._local

"""A solver in a process of its own, so that it can be stopped and shares no state with another."""

import importlib
import multiprocessing
import os
import sys
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from benchmarks.solver.task import Answer, Goal, Settings, Task

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WARM_UP_LIMIT = 0.02
_COMPILING = 300.0


class NoReplyError(Exception):
    """The solver crashed, or was killed for taking too long."""


class Worker:
    def __init__(self, module: str, building: float = 6.0) -> None:
        """The solver is killed after twice its limit, and `building` seconds for its model."""
        self._module, self._building = module, building
        self._process: BaseProcess | None = None
        self._warm: set[str] = set()
        self._compiled: set[str] = set()

    def solve(self, family: str, task: Task, goal: Goal, settings: Settings) -> Answer:
        if self._process is None:
            self._start()
        patience = 2 * goal.limit + self._building
        if family not in self._warm:
            # Imports, compiling and first calls are nobody's search time.
            warm_up = task, goal._replace(limit=_WARM_UP_LIMIT), settings
            self._ask(warm_up, patience if family in self._compiled else _COMPILING)
            self._compiled.add(family)
            self._warm.add(family)
        return self._ask((task, goal, settings), patience)

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = None
        self._warm.clear()

    def _start(self) -> None:
        os.environ.update(_ONE_THREAD)
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(self._module, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def _ask(self, request: tuple[Task, Goal, Settings], patience: float) -> Answer:
        try:
            self._pipe.send(request)
            if self._pipe.poll(patience):
                return self._pipe.recv()
            reason = "killed"
        except (EOFError, ConnectionError):
            reason = "crashed"
        self.close()
        raise NoReplyError(reason)


def _serve(module: str, pipe: Connection) -> None:
    # Native code prints too, and standard output is kept for results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    solve = importlib.import_module(module).solve
    while True:
        try:
            request = pipe.recv()
        except EOFError:
            return
        pipe.send(solve(*request))

"""One shuffled instance, put to a solver and judged."""

import math
import time

from benchmarks.solver.records import Record
from benchmarks.solver.shuffle import shuffled
from benchmarks.solver.suite import Instance
from benchmarks.solver.task import Answer, Goal, Settings
from benchmarks.solver.worker import NoReplyError, Worker


class Trial:
    def __init__(self, instance: Instance, seed: int) -> None:
        self.instance, self.seed = instance, seed
        self._task, self._original = shuffled(
            instance.problem, seed, matching=instance.format == "dd"
        )

    def run(self, solver: str, worker: Worker, settings: Settings, limit: float) -> Record:
        instance = self.instance
        goal = Goal(instance.target, limit, self.seed)
        started = time.perf_counter()
        try:
            answer = worker.solve(instance.family, self._task, goal, settings)
        except NoReplyError as error:
            outcome, value, answer = str(error), math.nan, Answer(None, math.nan)
        else:
            outcome, value = self.judge(answer, limit)
        return Record(
            family=instance.family,
            instance=instance.name,
            solver=solver,
            seed=self.seed,
            limit=limit,
            outcome=outcome,
            value=value,
            best=instance.best,
            seconds=round(answer.seconds, 6),
            overhead=round(answer.overhead, 6),
            wall=round(time.perf_counter() - started, 3),
        )

    def judge(self, answer: Answer, limit: float) -> tuple[str, float]:
        """The outcome and the value, by the problem as it was read: no solver marks itself."""
        if answer.selected is None:
            return "no answer", math.nan
        problem, selected = self.instance.problem, self._original[answer.selected]
        if problem.violations(selected, by="index"):
            return "infeasible", math.nan
        value = problem.value(selected, by="index")
        if value < self.instance.target:
            return "short", value
        return "reached" if answer.seconds <= limit else "late", value

"""OR-Tools CP-SAT on one worker."""

import time

import numpy as np
from ortools.sat.python import cp_model

from benchmarks.solver.peers import cp_sat_model
from benchmarks.solver.task import Answer, Goal, Settings, Task

_SEARCHES = {
    "default": "",
    "no-lp": "linearization_level: 0",
    "full-lp": "linearization_level: 2",
    "core": "optimize_with_core: true linearization_level: 0",
    "restarts": "search_branching: PORTFOLIO_WITH_QUICK_RESTART_SEARCH linearization_level: 0",
    "local": "use_ls_only: true",
    "interleaved": "interleave_search: true",
}
_NO_PRESOLVE = "cp_model_presolve: false cp_model_probing_level: 0 symmetry_level: 0"


def solve(task: Task, goal: Goal, settings: Settings) -> Answer:
    return search(*cp_sat_model.build(task, settings.get("products", "per-pair")), goal, settings)


def search(
    model: cp_model.CpModel,
    chosen: list[cp_model.IntVar],
    scale: int,
    goal: Goal,
    settings: Settings,
) -> Answer:
    """The clock runs from the call of `solve` on the finished model to the target's callback."""
    solver = cp_model.CpSolver()
    solver.parameters.merge_text_format(_SEARCHES[settings["search"]])
    if not settings["presolve"]:
        solver.parameters.merge_text_format(_NO_PRESOLVE)
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = goal.seed
    solver.parameters.max_time_in_seconds = goal.limit
    watch = _Watch(scale * goal.target)
    started = time.perf_counter()
    status = solver.solve(model, watch)
    seconds = (watch.reached_at or time.perf_counter()) - started
    if status == cp_model.MODEL_INVALID:
        raise ValueError(solver.solution_info())
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Answer(None, seconds)
    return Answer(np.flatnonzero([solver.value(item) for item in chosen]), seconds)


class _Watch(cp_model.CpSolverSolutionCallback):
    def __init__(self, target: float) -> None:
        super().__init__()
        self._target = target
        self.reached_at: float | None = None

    def on_solution_callback(self) -> None:
        if self.reached_at is None and self.objective_value >= self._target:
            self.reached_at = time.perf_counter()
            self.stop_search()

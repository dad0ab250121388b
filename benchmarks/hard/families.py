"""Each family's time limit, and who takes part with which settings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.hard import baselines, ours, peers
from benchmarks.hard.case import Case
from benchmarks.solver.task import Answer, Goal, Settings

UNLIMITED = "coterie-default"


class Family(NamedTuple):
    limit: float
    others: dict[str, Callable[[Case, Goal], Answer]]
    tolerance: float = 0.0
    """How far the published values may be off, through rounding."""
    building: float = 6.0
    """Seconds for a model. After those and twice the limit, a run is killed and has no answer."""

    @property
    def solvers(self) -> dict[str, Callable[[Case, Goal], Answer]]:
        return {"coterie": ours.within_limit, **self.others}


FAMILIES = {
    "max-cut": Family(
        5,
        {
            UNLIMITED: ours.by_default,
            "dwave-annealing": peers.dwave_annealing,
            "dwave-annealing-tuned": partial(peers.dwave_annealing, tuned=True),
        },
    ),
    "sparse-independent-set": Family(5, {"chils": peers.chils, "highs": peers.highs}),
    "densest-subgraph": Family(
        2, {UNLIMITED: ours.by_default, "peeling": baselines.peeling}, tolerance=1e-4
    ),
    "qubo": Family(5, {"dwave-annealing": partial(peers.dwave_restarts, sweeps=300)}, building=20),
    "quadratic-knapsack": Family(2, {"cp-sat": peers.cp_sat, "greedy": baselines.greedy}),
    "conflict-knapsack": Family(
        2, {"highs": peers.highs, "cp-sat": peers.cp_sat, "greedy": baselines.greedy}
    ),
    "multi-knapsack": Family(
        2, {"highs": peers.highs, "cp-sat": peers.cp_sat, "greedy": baselines.greedy}
    ),
    "max-min": Family(
        2, {"max-div": peers.max_div, "farthest-first": baselines.farthest_first}, tolerance=0.01
    ),
    "p-median": Family(
        1,
        {
            "fasterpam": partial(peers.fasterpam, restarts=True),
            "fasterpam-once": partial(peers.fasterpam, restarts=False),
        },
    ),
}


def solve(case: Case, goal: Goal, settings: Settings) -> Answer:
    """What a solver's own process runs."""
    return FAMILIES[settings["family"]].solvers[settings["solver"]](case, goal)

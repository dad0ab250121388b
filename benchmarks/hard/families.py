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
    "qubo": Family(5, {"dwave-tabu": partial(peers.dwave_tabu, tenure=20, restart_moves=10000)}),
    "quadratic-knapsack": Family(
        2,
        {
            "cp-sat": partial(peers.cp_sat, search="local", presolve=False),
            "greedy": baselines.greedy,
        },
    ),
    "conflict-knapsack": Family(
        2,
        {
            "highs": peers.highs,
            "cp-sat": partial(peers.cp_sat, search="local", presolve=False),
            "greedy": baselines.greedy,
        },
    ),
    "multi-knapsack": Family(
        2,
        {
            "highs": peers.highs,
            "cp-sat": partial(peers.cp_sat, search="default", presolve=False),
            "greedy": baselines.greedy,
        },
    ),
    "max-min": Family(
        2,
        {
            "max-div": partial(peers.max_div, preset="default"),
            "farthest-first": baselines.farthest_first,
        },
        tolerance=0.01,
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

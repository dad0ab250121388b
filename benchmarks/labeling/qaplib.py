"""The QAPLIB instances, shuffled, with two seconds each."""

import time
from pathlib import Path

import numpy as np
from scipy.optimize import quadratic_assignment

from benchmarks.labeling.peers import rrwm
from benchmarks.solver.markdown import duration, table
from benchmarks.solver.suite import read_suite
from coterie._runtime.limits import Limits
from coterie.formats.options import ReadOptions
from coterie.formats.reading import read_any
from coterie.formats.tables import TableStyle
from coterie.search.permutations import QuadraticAssignment, search_permutations

_SECONDS, _SEEDS = 2.0, 10


def _shuffled(problem: QuadraticAssignment, seed: int) -> QuadraticAssignment:
    order = np.random.default_rng(seed).permutation(len(problem.flows))
    return problem._replace(flows=problem.flows[order][:, order])


def _scipy(problem: QuadraticAssignment, best: float) -> float:
    """FAQ from random starts, for as long as the time lasts."""
    options = {"P0": "randomized", "rng": np.random.default_rng(0)}
    least, deadline = np.inf, time.perf_counter() + _SECONDS
    while least > best and time.perf_counter() < deadline:
        least = min(least, problem.cost(quadratic_assignment(*problem, options=options).col_ind))
    return least


def _pygmtools(problem: QuadraticAssignment) -> float:
    costs = np.multiply.outer(*problem)
    return problem.cost(rrwm(1 - costs / costs.max()))


def report(data: Path) -> str:
    rows, gaps = [], []
    for instance in read_suite(data, ["assignment"]):
        problem, best = read_any(instance.path, ReadOptions(), TableStyle()), instance.objective
        runs = [
            search_permutations(
                _shuffled(problem, seed), Limits(time_limit=_SECONDS, target=-best, seed=seed)
            )
            for seed in range(_SEEDS)
        ]
        one = _shuffled(problem, 0)
        costs = max(-run.value for run in runs), _scipy(one, best), _pygmtools(one)
        gaps.append([cost / best - 1 for cost in costs])
        reached = f"{sum(-run.value <= best for run in runs)} of {_SEEDS}"
        median = duration(float(np.median([run.elapsed for run in runs])))
        rows.append([instance.name, reached, median, *(f"{gap:.2%}" for gap in gaps[-1])])
    rows.append(["At the best known value", "", "", *(np.array(gaps) <= 0).sum(axis=0)])
    rows.append(["Within 1%", "", "", *(np.array(gaps) <= 0.01).sum(axis=0)])
    header = ["Instance", "Runs at the best known value", "Median time", "Coterie's worst run"]
    return table("Excess over the best known value", [*header, "SciPy", "pygmtools"], rows)

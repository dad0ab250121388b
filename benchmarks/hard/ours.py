"""Coterie, through its public calls. The time covers the whole of `solve`."""

import time

import numpy as np
from scipy import sparse

import coterie
from benchmarks.hard.case import Case
from benchmarks.solver.task import Answer, Goal
from coterie import Budget, Problem


def within_limit(case: Case, goal: Goal) -> Answer:
    return _solve(case, time_limit=goal.limit, seed=goal.seed)


def by_default(case: Case, goal: Goal) -> Answer:
    return _solve(case, seed=goal.seed)


def as_problem(case: Case) -> Problem:
    if case.kind == "cut":
        return Problem.max_cut(case.matrix / -2)
    if case.kind != "sum":
        return getattr(Problem, case.kind)(case.matrix, metric="precomputed", size=case.size)
    diagonal = sparse.diags_array if sparse.issparse(case.matrix) else np.diag
    budgets = [Budget(row, at_most=at) for row, at in zip(case.costs, case.capacities, strict=True)]
    weights = case.matrix / 2 + diagonal(case.scores)
    return Problem(weights, conflicts=case.conflicts, size=case.size, budgets=budgets)


def _solve(case: Case, **settings: float) -> Answer:
    problem, started = as_problem(case), time.perf_counter()
    try:
        selected = coterie.solve(problem, threads=1, **settings).selected
    except coterie.NoSolutionError:
        selected = None
    return Answer(selected, time.perf_counter() - started)

"""Each method takes a case and some seconds of one thread, and gives labels or None."""

import itertools
import time

import numpy as np

import coterie
from benchmarks.solver.task import Indices
from benchmarks.teams.cases import Case

LARGEST_FOR_CP_SAT = 120


def ours(case: Case, seconds: float | None) -> Indices:
    rules = {}
    if case.sizes is not None:
        least, most = case.sizes.T
        rules = {"teams": len(least), "min_size": least, "max_size": most}
    return coterie.partition(case.weights, time_limit=seconds, threads=1, **rules).labels


def descent(case: Case, seconds: float) -> Indices:
    """What a user would write in NumPy: each item's best move or swap, from random starts."""
    random, deadline, found = np.random.default_rng(0), time.perf_counter() + seconds, []
    while not found or time.perf_counter() < deadline:
        found.append(_descended(case, random))
    return max(found, key=case.value)


def _descended(case: Case, random: np.random.Generator) -> Indices:
    weights, count = case.weights, len(case.weights)
    if case.sizes is None:
        least, most = np.zeros(count), np.full(count, count)
        labels = random.integers(0, min(8, count), count)
    else:
        least, most = case.sizes.T
        teams = np.arange(len(least))
        seats = np.append(teams.repeat(least), random.permutation(teams.repeat(most - least)))
        labels = random.permutation(seats[:count])
    gains = np.zeros((len(least), count))
    np.add.at(gains, labels, weights)
    sizes, items, improved = np.bincount(labels, minlength=len(least)), np.arange(count), True
    while improved:
        improved = False
        for item in items:
            home = labels[item]
            moves = gains[:, item] - gains[home, item]
            swaps = moves[labels] + gains[home] - gains[labels, items] - 2 * weights[item]
            swaps[labels == home] = 0
            moves[(sizes >= most) | (sizes[home] <= least[home])] = 0
            team, other = moves.argmax(), swaps.argmax()
            if max(moves[team], swaps[other]) <= 1e-9:
                continue
            swap, improved = [(item, labels[other]), (other, home)], True
            for mover, target in [(item, team)] if moves[team] >= swaps[other] else swap:
                for own, sign in (labels[mover], -1), (target, 1):
                    gains[own] += sign * weights[mover]
                    sizes[own] += sign
                labels[mover] = target
    return labels


def cp_sat(case: Case, seconds: float) -> Indices | None:
    """A variable per item and team, and one per pair. A free number of teams is capped at 12."""
    from ortools.sat.python import cp_model

    if (count := len(case.weights)) > LARGEST_FOR_CP_SAT:
        return None
    sizes = [(0, count)] * 12 if case.sizes is None else case.sizes.tolist()
    model, terms = cp_model.CpModel(), []
    member = [[model.new_bool_var("") for _ in sizes] for _ in range(count)]
    for row in member:
        model.add_exactly_one(row)
    for column, (least, most) in zip(zip(*member, strict=True), sizes, strict=True):
        model.add_linear_constraint(sum(column), least, most)
    for i, j in itertools.combinations(range(count), 2):
        joined, weight = model.new_bool_var(""), int(case.weights[i, j])
        for a, b in zip(member[i], member[j], strict=True):
            model.add_bool_or([~joined, ~a, b] if weight > 0 else [joined, ~a, ~b])
        terms.append(weight * joined)
    model.maximize(sum(terms))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 1
    if solver.solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    return np.array([[solver.value(x) for x in row] for row in member]).argmax(axis=1)

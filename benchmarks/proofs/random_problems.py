"""Random problems of 20 to 40 items under every kind of rule, beside CP-SAT."""

import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

import coterie
from benchmarks.solver.markdown import duration, table

_PROBLEMS = 200


def measure(_: Path, limit: float) -> str:
    """CP-SAT gets a third of `limit` for each problem."""
    times: dict[str, list[float]] = {"exact": [], "auto": [], "CP-SAT": []}
    settled, agreed = dict.fromkeys(times, 0), dict.fromkeys(times, 0)
    for seed in range(_PROBLEMS):
        weights, rules = _case(seed)
        runs = {method: _ours(weights, rules, method) for method in ("exact", "auto")}
        runs["CP-SAT"] = _cp_sat(weights, rules, limit / 3)
        for name, (value, proved, seconds) in runs.items():
            if proved and value != runs["exact"][0]:
                raise RuntimeError(f"problem {seed}: the proofs disagree: {runs}")
            times[name].append(seconds)
            settled[name] += proved
            agreed[name] += value == runs["exact"][0]
    rows = [
        [name, settled[name], agreed[name], *map(duration, (statistics.median(own), max(own)))]
        for name, own in times.items()
    ]
    header = ["Solver", "Proved", "Same value as `exact`", "Median", "Slowest"]
    return table(f"{_PROBLEMS} random problems of 20 to 40 items", header, rows)


def _case(seed: int) -> tuple[np.ndarray, dict[str, Any]]:
    rng = np.random.default_rng(seed)
    count = int(rng.integers(20, 41))
    upper = np.triu(rng.integers(rng.choice([-20, -10, 0]), 11, (count, count)))
    upper *= rng.random((count, count)) < rng.choice([0.1, 0.25, 0.5])

    def sets(number: int, size: int) -> list[list[int]]:
        return [rng.permutation(count)[:size].tolist() for _ in range(number)]

    least = int(rng.integers(0, count // 3))
    rules = {
        "include": rng.permutation(count)[: rng.integers(2)].tolist(),
        "exclude": rng.permutation(count)[: rng.integers(3)].tolist(),
        "at_most_one": sets(rng.integers(8), 4),
        "exactly_one": sets(rng.integers(4), 5),
        "conflicts": sets(rng.integers(2 * count), 2),
        "min_size": least,
        "max_size": int(rng.integers(least, count)),
    }
    return upper + np.triu(upper, 1).T, rules


def _ours(weights: np.ndarray, rules: dict[str, Any], method: str) -> tuple[Any, bool, float]:
    problem, started = coterie.Problem(weights, **rules), time.perf_counter()
    try:
        result = coterie.solve(problem, method=method, threads=1)
    except coterie.InfeasibleError:
        return None, True, time.perf_counter() - started
    return result.value, result.status == "optimal", time.perf_counter() - started


def _cp_sat(weights: np.ndarray, rules: dict[str, Any], limit: float) -> tuple[Any, bool, float]:
    model = cp_model.CpModel()
    x = [model.new_bool_var("") for _ in weights]
    terms = [int(score) * chosen for score, chosen in zip(weights.diagonal(), x, strict=True)]
    for i, j in np.argwhere(np.triu(weights, 1)).tolist():
        both = model.new_bool_var("")
        if weights[i, j] > 0:
            model.add_bool_and([x[i], x[j]]).only_enforce_if(both)
        else:
            model.add_bool_or([~x[i], ~x[j], both])
        terms.append(2 * int(weights[i, j]) * both)
    model.add_bool_and([x[i] for i in rules["include"]] + [~x[i] for i in rules["exclude"]])
    for members in rules["at_most_one"] + rules["conflicts"]:
        model.add_at_most_one(x[i] for i in members)
    for members in rules["exactly_one"]:
        model.add_exactly_one(x[i] for i in members)
    model.add_linear_constraint(sum(x), rules["min_size"], rules["max_size"])
    model.maximize(sum(terms))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, limit
    solver.parameters.linearization_level = 2
    status = solver.solve(model)
    value = (
        round(solver.objective_value) if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None
    )
    return value, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE), solver.wall_time

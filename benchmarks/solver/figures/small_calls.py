"""The cost of one call with default settings on a small problem, as in an inner loop."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import coterie
from benchmarks.solver.markdown import duration, table
from benchmarks.solver.suite import Instance

_ITEMS = 50
_CALLS = 100


def _conflicts(rng: np.random.Generator, share: float) -> np.ndarray:
    return np.argwhere(np.triu(rng.random((_ITEMS, _ITEMS)) < share, 1))


_RULES: dict[str, Callable[[np.random.Generator], dict[str, Any]]] = {
    "none": lambda rng: {},
    "exact size": lambda rng: {"size": 10},
    "groups": lambda rng: {"groups": np.arange(_ITEMS) // 5},
    "exactly one per set": lambda rng: {"exactly_one": np.arange(_ITEMS).reshape(-1, 5)},
    "conflicts": lambda rng: {"conflicts": _conflicts(rng, 0.3)},
    "include, exclude, groups, conflicts, sizes": lambda rng: {
        "include": [0],
        "exclude": [7],
        "groups": np.arange(_ITEMS) // 2,
        "conflicts": _conflicts(rng, 0.1),
        "min_size": 4,
        "max_size": 12,
    },
}


def measure(_: list[Instance]) -> str:
    rows = []
    for name, rules in _RULES.items():
        _call(rules, seed=_CALLS)
        building, solving = zip(*(_call(rules, seed) for seed in range(_CALLS)), strict=True)
        times = statistics.median(solving), np.percentile(solving, 95), statistics.median(building)
        rows.append([name, *map(duration, times)])
    header = ["Rules", "`solve`, median", "`solve`, 95th percentile", "`Problem(...)`, median"]
    return table(f"{_CALLS} random problems of {_ITEMS} items with signed weights", header, rows)


def _call(rules: Callable[[np.random.Generator], dict[str, Any]], seed: int) -> tuple[float, float]:
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(_ITEMS, _ITEMS))
    weights, given = noise + noise.T, rules(rng)
    started = time.perf_counter()
    problem = coterie.Problem(weights, **given)
    built = time.perf_counter()
    coterie.solve(problem)
    return built - started, time.perf_counter() - built

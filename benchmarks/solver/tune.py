"""Search for each peer's best settings on each family, one setting at a time.

The search starts from the table in peers/settings.py and prints rows to put there. It uses a
spread of the suite's own instances and knows their best values, which favours the peers.
"""

import itertools
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

from benchmarks.solver.arguments import add_choice, data_parser
from benchmarks.solver.records import Record
from benchmarks.solver.solvers import PEERS
from benchmarks.solver.suite import FAMILIES, read_suite, spread
from benchmarks.solver.task import Settings
from benchmarks.solver.trial import Trial
from benchmarks.solver.worker import Worker

_LADDERS: dict[str, list[Any]] = {
    "penalty": [0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.01, 1.1, 1.3, 1.5, 2, 3, 5, 8, 12],
    "price": [-4, -2, -1, 0, 1, 2, 4],
    "tenure": [1, 2, 3, 5, 7, 10, 14, 20, 28, 40],
    "restart_moves": [30, 100, 300, 1000, 3000, 10000, 100000],
    "hot": [0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3],
    "cooling": [1, 1.4, 2, 4, 8, 16],
    "sweeps": [3, 10, 30, 100, 300, 1000, 3000, 10000, 30000],
    "batch_size": [1, 2, 3, 5, 10, 20],
    "greedy_generations": [1, 2, 3, 5, 10, 20],
}
_CHOICES: dict[str, list[Any]] = {
    "search": ["local", "no-lp", "restarts", "default", "full-lp", "core", "interleaved"],
    "products": ["per-pair", "per-item"],
    "presolve": [False, True],
    "heuristic": [False, True],
}
_FIRST_SEED = 100
"""Far from the seeds of the benchmark, so that no setting is fitted to their luck."""

_NOISE = 0.1
"""A change must lower the cost by this much, which is about a tenth of the time."""


def main() -> None:
    parser = data_parser(__doc__)
    add_choice(parser, "--solvers", PEERS)
    add_choice(parser, "--families", FAMILIES)
    parser.add_argument("--instances", type=int, default=6, help="per family")
    parser.add_argument("--seeds", type=int, default=2, help="runs per instance")
    parser.add_argument("--limit", type=float, default=0.25, help="seconds per run")
    parser.add_argument("--budget", type=float, default=60, help="seconds per peer and family")
    options = parser.parse_args()
    for name, family in itertools.product(options.solvers, options.families):
        if family in PEERS[name].settings:
            instances = spread(read_suite(options.data, [family]), options.instances)
            seeds = range(_FIRST_SEED, _FIRST_SEED + options.seeds)
            trials = [Trial(instance, seed) for seed in seeds for instance in instances]
            _tune(name, family, trials, options.limit, options.budget)


def _tune(name: str, family: str, trials: list[Trial], limit: float, budget: float) -> None:
    worker = Worker(PEERS[name].module)

    def cost(settings: Settings) -> float:
        records = [trial.run(name, worker, settings, limit) for trial in trials]
        mean = statistics.fmean(map(_cost, records))
        reached = sum(record.reached for record in records)
        print(f"  {settings}: reached {reached}/{len(records)}, cost {mean:.2f}", flush=True)
        return mean

    best = descend(dict(PEERS[name].settings[family]), cost, time.monotonic() + budget)
    worker.close()
    print(f"{name}, {family}: {best}", flush=True)


def _cost(record: Record) -> float:
    """The logarithm of the time. A miss costs more than any hit, and more the farther off it is."""
    if record.reached:
        return math.log(record.seconds)
    return math.log(3 * record.limit) + 5 * math.sqrt(max(1 - record.share, 0))


def descend(best: dict[str, Any], cost: Callable[[Settings], float], deadline: float) -> Settings:
    """Try the neighbours of each setting in turn, until none helps or time is up."""
    lowest, tried, improved = cost(best), [best], True
    while improved:
        improved = False
        for key in list(best):
            for value in _neighbours(key, best[key]):
                candidate = {**best, key: value}
                if candidate in tried or time.monotonic() > deadline:
                    continue
                tried.append(candidate)
                if (found := cost(candidate)) < lowest - _NOISE:
                    best, lowest, improved = candidate, found, True
    return best


def _neighbours(key: str, value: Any) -> list[Any]:
    if key in _CHOICES:
        return _CHOICES[key]
    rung = _LADDERS[key].index(value)
    return _LADDERS[key][max(rung - 1, 0) : rung + 2]


if __name__ == "__main__":
    main()

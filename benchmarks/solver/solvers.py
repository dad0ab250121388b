"""Who takes part, and on which families."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks.solver.peers.settings import SETTINGS
from benchmarks.solver.suite import FAMILIES
from benchmarks.solver.task import Settings


@dataclass(frozen=True)
class Solver:
    module: str
    """Has ``solve(task, goal, settings) -> Answer``. Only the solver's own process imports it."""
    settings: Mapping[str, Settings]
    """By family. A solver sits out the families that it lacks."""
    limit: float = 1.0


def _ours(limit: float = 1.0, **settings: object) -> Solver:
    return Solver("benchmarks.solver.ours", dict.fromkeys(FAMILIES, settings), limit)


DEFAULT = "coterie"
LONG = "coterie-2-threads-10s"

PEERS = {
    name: Solver(f"benchmarks.solver.peers.{name.replace('-', '_')}", settings)
    for name, settings in SETTINGS.items()
}
# Every peer misses most independent sets in a second, so the best gets longer to show its median.
PEERS["dwave-annealing-10s"] = Solver(
    PEERS["dwave-annealing"].module,
    {"independent-set": SETTINGS["dwave-annealing"]["independent-set"]},
    limit=10.0,
)

SOLVERS = {
    DEFAULT: _ours(threads=1),
    LONG: _ours(threads=2, limit=10.0),
    "particle-filter": _ours(threads=1, method="particle-filter"),
    **PEERS,
}

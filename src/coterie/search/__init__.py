"""How a problem is answered. Numba is loaded by the first call of `solve`, not by this import."""

from coterie._runtime.result import Result
from coterie.search.analysis.distinct import solve_distinct
from coterie.search.analysis.explanation import Contribution, explain
from coterie.search.batch import solve_many
from coterie.search.settings import ParticleFilter
from coterie.search.solver import solve
from coterie.search.teams import Partition, partition

__all__ = [
    "Contribution",
    "ParticleFilter",
    "Partition",
    "Result",
    "explain",
    "partition",
    "solve",
    "solve_distinct",
    "solve_many",
]

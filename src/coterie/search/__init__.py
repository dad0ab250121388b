"""How a problem is answered. Numba is loaded by the first call of `solve`, not by this import."""

from coterie.search.batch import solve_many
from coterie.search.distinct import solve_distinct
from coterie.search.explanation import Contribution, explain
from coterie.search.methods import ParticleFilter
from coterie.search.result import Result
from coterie.search.solver import solve

__all__ = [
    "Contribution",
    "ParticleFilter",
    "Result",
    "explain",
    "solve",
    "solve_distinct",
    "solve_many",
]

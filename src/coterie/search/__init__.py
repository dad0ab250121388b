"""How a problem is answered. Numba is loaded by the first call of `solve`, not by this import."""

from coterie.search.methods import ParticleFilter
from coterie.search.result import Result
from coterie.search.solver import solve

__all__ = ["ParticleFilter", "Result", "solve"]

"""Pick the best-connected set of items under hard rules."""

from coterie.errors import CoterieError, InfeasibleError, InputError, NoSolutionError
from coterie.problem import Problem
from coterie.search import ParticleFilter, Result, solve

__version__ = "0.1.0"

__all__ = [
    "CoterieError",
    "InfeasibleError",
    "InputError",
    "NoSolutionError",
    "ParticleFilter",
    "Problem",
    "Result",
    "solve",
]

"""Pick the best-connected set of items under hard rules."""

from importlib import import_module
from typing import TYPE_CHECKING

from coterie.errors import CoterieError, InfeasibleError, InputError, NoSolutionError
from coterie.problem import Problem
from coterie.search import ParticleFilter, Result, solve

if TYPE_CHECKING:
    from coterie.matching import (
        Labeling,
        Matching,
        MultiMatching,
        Structure,
        label_sites,
        match_graphs,
        match_many,
        match_points,
        match_structures,
    )

__version__ = "0.1.0"

__all__ = [
    "CoterieError",
    "InfeasibleError",
    "InputError",
    "Labeling",
    "Matching",
    "MultiMatching",
    "NoSolutionError",
    "ParticleFilter",
    "Problem",
    "Result",
    "Structure",
    "label_sites",
    "match_graphs",
    "match_many",
    "match_points",
    "match_structures",
    "solve",
]


def __getattr__(name: str) -> object:
    """Matching is imported at its first use."""
    if name != "matching" and name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    matching = import_module("coterie.matching")
    return matching if name == "matching" else getattr(matching, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

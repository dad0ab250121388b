"""Pick the best-connected set of items under hard rules."""

from importlib import import_module
from typing import TYPE_CHECKING

from coterie._base.errors import (
    ClusterError,
    CoterieError,
    CoterieWarning,
    InfeasibleError,
    InputError,
    NoSolutionError,
    Rule,
)
from coterie.problem import Budget, Problem, Quota
from coterie.search import (
    Contribution,
    ParticleFilter,
    Partition,
    Result,
    explain,
    partition,
    solve,
    solve_distinct,
    solve_many,
)

if TYPE_CHECKING:
    from coterie.matching import (
        Labeling,
        Matching,
        MultiMatching,
        Structure,
        label_sites,
        match_graphs,
        match_many,
        match_photos,
        match_points,
        match_scans,
        match_structures,
    )

__version__ = "0.1.0"

__all__ = [
    "Budget",
    "ClusterError",
    "Contribution",
    "CoterieError",
    "CoterieWarning",
    "InfeasibleError",
    "InputError",
    "Labeling",
    "Matching",
    "MultiMatching",
    "NoSolutionError",
    "ParticleFilter",
    "Partition",
    "Problem",
    "Quota",
    "Result",
    "Rule",
    "Structure",
    "explain",
    "label_sites",
    "match_graphs",
    "match_many",
    "match_photos",
    "match_points",
    "match_scans",
    "match_structures",
    "partition",
    "solve",
    "solve_distinct",
    "solve_many",
]


def __getattr__(name: str) -> object:
    """The larger packages are imported at their first use."""
    if name in ("dimod", "formats", "matching", "parts"):
        return import_module(f"coterie.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("coterie.matching"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Matching points, graphs and structures when some have no partner.

Each function is imported at its first use, since SciPy and Numba take a second to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from coterie.matching.results import Matching, MultiMatching

if TYPE_CHECKING:
    from coterie.matching.graphs import match_graphs
    from coterie.matching.labeling import Labeling, label_sites
    from coterie.matching.many import match_many
    from coterie.matching.photo_matcher import match_photos
    from coterie.matching.points.matcher import match_points
    from coterie.matching.scans import match_scans
    from coterie.matching.structures import Structure, match_structures

__all__ = [
    "Labeling",
    "Matching",
    "MultiMatching",
    "Structure",
    "label_sites",
    "match_graphs",
    "match_many",
    "match_photos",
    "match_points",
    "match_scans",
    "match_structures",
]

_MODULES = {
    "Labeling": "labeling",
    "Structure": "structures",
    "label_sites": "labeling",
    "match_graphs": "graphs",
    "match_many": "many",
    "match_photos": "photo_matcher",
    "match_points": "points.matcher",
    "match_scans": "scans",
    "match_structures": "structures",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

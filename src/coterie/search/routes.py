"""Which engines and provers a problem gets under each method."""

from collections.abc import Callable, Generator, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from coterie._base import clock
from coterie._base.errors import Argument, InputError
from coterie._runtime.runner import Step
from coterie.search.context import Search
from coterie.search.engine import Engine, Prover
from coterie.search.highs.prover import Highs, TightRules
from coterie.search.sorting import Sorting

if TYPE_CHECKING:
    from coterie.search.reduction.reducer import Reduction

OPENERS: dict[str, tuple[type[Prover], ...]] = {"auto": (Sorting, Highs), "exact": (Sorting, Highs)}
"""Provers that need no kernel. They come before all else, and often settle the problem."""


class Route(NamedTuple):
    engines: tuple[type[Engine], ...]
    """The first that `leads` starts the search, and any other that `joins` shares its time."""
    provers: tuple[type[Prover], ...]
    """All that support the problem take turns beside the engines, in this order."""
    reduction: "Callable[[Search], Generator[Step, None, Reduction | None]] | None" = None
    """What may put a smaller problem in the place of the caller's, before the engines start."""
    reach: str = ""
    """What the method takes, if not every problem."""


@cache
@clock.paused()
def routes() -> dict[str, Route]:
    """These imports load Numba, which takes half a second."""
    from coterie.search.annealing.engine import Annealing
    from coterie.search.bounds import Relaxations
    from coterie.search.cover.bound import CoverBound
    from coterie.search.cover.engine import Covering
    from coterie.search.cover.proof import CoverProof
    from coterie.search.exact.engine import BranchAndBound, Feasibility
    from coterie.search.features.engine import Shortlists, TangentBound
    from coterie.search.greedy.prover import Greedy
    from coterie.search.particles.engine import Particles
    from coterie.search.reduction.reducer import reduced
    from coterie.search.spread.engine import Dispersion
    from coterie.search.tabu.engine import Tabu

    validity, bounds = (Feasibility, TightRules), (Relaxations, TangentBound, CoverBound)
    beside = (Greedy, *validity, *bounds, BranchAndBound, CoverProof)
    diversity = Dispersion, Covering
    provable = (
        "scores alone, a sparse clique problem, up to 4,096 undecided items with pairs or in a "
        "spread, or a cover of up to 300 rows"
    )
    return {
        "auto": Route((*diversity, Shortlists, Annealing, Tabu), beside, reduced),
        "exact": Route((*diversity, Annealing, Tabu), beside, reduced, reach=provable),
        "tabu": Route((*diversity, Shortlists, Tabu), (*validity, *bounds)),
        "particle-filter": Route(
            (Particles,), (Feasibility, *bounds), reach="pair weights, or up to 4,096 embeddings"
        ),
    }


def openers(search: Search) -> list[Prover]:
    return [
        kind(search) for kind in OPENERS.get(search.settings.method, ()) if kind.supports(search)
    ]


def engines(search: Search) -> Iterator[Engine]:
    """The leading engine, and then those that join it. Each is made only when it is asked for."""
    route = routes()[search.settings.method]
    lead = next((kind for kind in route.engines if kind.leads(search)), None)
    if lead is None or (search.settings.method == "exact" and not _provable(search, route, lead)):
        raise InputError(
            Argument("method"),
            f': "{search.settings.method}" takes {route.reach}; ',
            f"this problem has {len(search.free):,} undecided. ",
            *(Argument("method", "auto"), " takes any problem, and gives a bound"),
        )
    yield lead(search)
    # A count of moves is one engine's, since the moves of two cannot be compared.
    for kind in route.engines if search.settings.iterations is None else ():
        if kind is not lead and kind.supports(search) and kind.joins(search):
            yield kind(search)


def provers(search: Search) -> list[Prover]:
    route = routes()[search.settings.method]
    return [kind(search) for kind in route.provers if kind.supports(search)]


def _provable(search: Search, route: Route, lead: type[Engine]) -> bool:
    kinds = (*OPENERS[search.settings.method], *route.provers)
    return lead.proves or any(kind.proves and kind.supports(search) for kind in kinds)

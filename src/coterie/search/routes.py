"""Which engines a problem gets. This table is all that a method means."""

from typing import NamedTuple

from coterie._base.errors import Argument, InputError
from coterie.search.engine import Engine, Prover, Search
from coterie.search.exact.engine import BranchAndBound, Feasibility
from coterie.search.features.engine import Shortlists, TangentBound
from coterie.search.particles.engine import Particles
from coterie.search.tabu.engine import Tabu


class Route(NamedTuple):
    engines: tuple[type[Engine], ...]
    """The first that supports the problem leads the search."""
    provers: tuple[type[Prover], ...]
    """All that support it take turns beside that engine, in this order."""
    reach: str = ""
    """What the method takes, if not every problem."""


ROUTES = {
    "auto": Route((Shortlists, Tabu), (Feasibility, BranchAndBound, TangentBound)),
    "exact": Route(
        (Tabu,),
        (Feasibility, BranchAndBound, TangentBound),
        "up to 4,096 undecided items, or a sparse clique problem",
    ),
    "tabu": Route((Shortlists, Tabu), (Feasibility, TangentBound)),
    "particle-filter": Route((Particles,), (Feasibility, TangentBound), "up to 4,096 embeddings"),
}


def routed(search: Search) -> tuple[Engine, list[Prover]]:
    method = search.settings.method
    route = ROUTES[method]
    engines = (engine for engine in route.engines if engine.supports(search))
    provers = [prover for prover in route.provers if prover.supports(search)]
    lead = next(engines, None)
    if lead is None or (method == "exact" and BranchAndBound not in provers):
        raise InputError(
            Argument("method"),
            f': "{method}" takes {route.reach}; this problem has {len(search.free):,}. ',
            Argument("method", "auto"),
            " takes any problem, and gives a bound",
        )
    engine = lead(search)
    return engine, [prover(search, engine) for prover in provers]

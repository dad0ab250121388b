"""The arguments of `solve` and its relatives, and their checks."""

from dataclasses import dataclass
from typing import Any

from coterie._base.arguments import finite_number, index_set, one_of, whole_number
from coterie._base.arrays import Indices
from coterie._base.errors import InputError
from coterie._runtime.limits import Limits
from coterie._runtime.result import Result
from coterie.problem import Problem

METHODS = ("auto", "tabu", "exact", "particle-filter")


@dataclass(frozen=True)
class ParticleFilter:
    """Algorithm 2 of Wang et al. (NIPS 2011), as a `method` for `solve`.

    Particles grow from the included items, one item a step. Each draws `followers` compatible
    items with probability proportional to exp(gain / gamma); followers weigh exp(value / gamma),
    and `particles` of them are resampled. The answer is the best valid set that any follower held.

    Parameters
    ----------
    particles
        The paper's N.
    followers
        Draws per particle and step, with replacement.
    gamma
        The temperature; smaller is greedier. None takes the paper's rule: twice the expected size
        times the median positive weight.
    """

    particles: int = 500
    followers: int = 10
    gamma: float | None = None

    def __post_init__(self) -> None:
        for name in "particles", "followers":
            object.__setattr__(self, name, whole_number(getattr(self, name), name, least=1))
        if self.gamma is not None:
            finite_number(self.gamma, "gamma", positive=True)


@dataclass(frozen=True, kw_only=True)
class Settings(Limits):
    """The checked arguments of `solve`."""

    method: str = "auto"
    particles: ParticleFilter = ParticleFilter()
    start: Indices | None = None

    @property
    def patient(self) -> bool:
        """Whether engines end when their progress does, since nothing else says when."""
        return not self.limited and self.method != "exact"

    def engine_moves(self, default: int | None) -> int | None:
        """The leading engine's budget. Under "exact", three quarters of `iterations` are nodes."""
        if self.method == "exact":
            return self.iterations and max(1, self.iterations // 4)
        return self.iterations if self.limited else default


def checked_settings(*, method: object = "auto", **arguments: Any) -> Settings:
    """`arguments` are those of `Limits.checked`, and a checked `start`."""
    if isinstance(method, ParticleFilter):
        return Settings.checked(method="particle-filter", particles=method, **arguments)
    return Settings.checked(method=one_of(method, METHODS, "method"), **arguments)


def checked_problem(problem: object, place: str = "problem") -> Problem:
    if not isinstance(problem, Problem):
        many = isinstance(problem, list) and problem and isinstance(problem[0], Problem)
        hint = "; solve_many takes a list of them" if many and place == "problem" else ""
        raise InputError(f"{place}: expected a Problem, found a {type(problem).__name__}{hint}")
    return problem


def checked_selection(problem: object, selection: object, place: str) -> Indices:
    """The sorted indices of the items in a `Result` or a collection."""
    if isinstance(selection, list) and selection and isinstance(selection[0], Result):
        raise InputError(f"{place}: expected one Result, found a list of them")
    checked = checked_problem(problem)
    if isinstance(selection, Result):
        return index_set(selection.selected, len(checked), place)
    return checked.lookup.set(selection, place)

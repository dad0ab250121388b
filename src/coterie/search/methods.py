"""The methods and settings that `solve` accepts."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from coterie._base.arguments import finite_number, one_of, whole_number
from coterie._base.arrays import Indices
from coterie.search.result import Result

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from threading import Event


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


def checked_method(method: object) -> str | ParticleFilter:
    if isinstance(method, ParticleFilter):
        return method
    name = one_of(method, ("auto", "tabu", "exact", "particle-filter"), "method")
    return ParticleFilter() if name == "particle-filter" else name


class Limits(NamedTuple):
    """When a search stops, and how it is run; as the arguments of `solve`."""

    time_limit: float | None = None
    iterations: int | None = None
    target: float | None = None
    seed: int = 0
    threads: int = 1


def checked_limits(
    *,
    time_limit: float | None = None,
    iterations: int | None = None,
    target: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Limits:
    return Limits(
        None if time_limit is None else finite_number(time_limit, "time_limit", positive=True),
        None if iterations is None else whole_number(iterations, "iterations", least=1),
        None if target is None else finite_number(target, "target"),
        whole_number(seed, "seed"),
        available_cores() if threads is None else whole_number(threads, "threads", least=1),
    )


class Settings(NamedTuple):
    """The checked arguments of `solve`."""

    method: str | ParticleFilter
    time_limit: float | None = None
    iterations: int | None = None
    target: float | None = None
    seed: int = 0
    threads: int = 1
    start: Indices | None = None
    callback: Callable[[Result], object] | None = None
    executor: "Executor | None" = None
    halt: "Event | None" = None
    """Stands for Ctrl-C in a thread that the signal does not reach."""
    quiet: bool = False
    """For a search that serves another, whose warnings would repeat or mislead."""

    def heed_halt(self) -> None:
        if self.halt and self.halt.is_set():
            raise KeyboardInterrupt


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

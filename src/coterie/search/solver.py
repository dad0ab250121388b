"""The `solve` function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from coterie._runtime.result import Result, uninterrupted
from coterie.problem import Problem
from coterie.problem.problem import Items
from coterie.search.settings import (
    ParticleFilter,
    Settings,
    checked_problem,
    checked_selection,
    checked_settings,
)

if TYPE_CHECKING:
    from concurrent.futures import Executor


def solve(
    problem: Problem,
    *,
    method: str | ParticleFilter = "auto",
    time_limit: float | None = None,
    iterations: int | None = None,
    target: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    start: Items | Result | None = None,
    callback: Callable[[Result], object] | None = None,
    executor: Executor | None = None,
) -> Result:
    """Find the best selection that keeps every rule.

    Ctrl-C ends the search and returns the best answer so far, if there is one.

    Parameters
    ----------
    problem
        What to solve.
    method
        ``"auto"`` chooses engines by the problem's structure, and proves its answer where that is
        quick. ``"exact"`` gives most of the time to a proof, without a limit runs until it has one,
        and refuses a problem past its reach. ``"tabu"`` is the tabu search alone.
        ``"particle-filter"``, or a `ParticleFilter`, is the method of Wang et al.; it takes no
        spread or cover, and up to 4,096 embeddings.
    time_limit
        Seconds to search. Compiling does not count, and a first answer is always finished.
    iterations
        Moves to make, over all streams. With neither limit, the search ends once its streams
        agree, or after about two seconds unless it still improves.
    target
        Stop at this value or better. It does not extend the search.
    seed
        Without a time limit, a seed gives the same answer on any number of threads or workers.
    threads
        By default one per core. At most eight are used, except on many embeddings under a time
        limit. The particle filter uses one.
    start
        Items, or an earlier result, to search from. The answer is no worse than a valid start;
        a start that breaks rules is only a hint.
    callback
        Called every few milliseconds with the best `Result` so far; less often with an executor or
        many embeddings. Returning True stops.
    executor
        Runs the search instead of local threads: any `concurrent.futures.Executor`, or a Dask
        client. It is left open. Proofs, the particle filter and covers of over about 2,900 rows
        stay on this machine.

    Raises
    ------
    InputError
        For a malformed argument.
    InfeasibleError
        If the rules cannot all hold.
    NoSolutionError
        If the search ended with neither an answer nor that proof.
    """
    settings = checked_settings(
        method=method,
        time_limit=time_limit,
        iterations=iterations,
        target=target,
        seed=seed,
        threads=threads,
        start=None if start is None else checked_selection(problem, start, "start"),
        callback=callback,
        executor=executor,
    )
    return search(checked_problem(problem), settings)


def solve_step(problem: Problem, **arguments: Any) -> Result:
    """`solve` as one step of a longer job."""
    return uninterrupted(solve(problem, **arguments))


def subsearch(problem: Problem, **settings: Any) -> Result:
    """A search within an engine, with fields of `Settings` that need no check."""
    return uninterrupted(search(problem, Settings(**settings), nested=True))


def search(problem: Problem, settings: Settings, *, nested: bool = False) -> Result:
    """`solve`, for checked settings."""
    from coterie.search.driver import drive  # Its engines call this function in turn.

    return drive(problem, settings, nested=nested)

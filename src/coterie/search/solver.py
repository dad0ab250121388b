"""The `solve` function."""

from collections.abc import Callable

from coterie.errors import InputError
from coterie.problem import Problem
from coterie.problem.arguments import index_set
from coterie.problem.problem import Items
from coterie.search.methods import ParticleFilter, Settings, checked_limits, checked_method
from coterie.search.result import Result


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
) -> Result:
    """Find the best selection that keeps every rule.

    Ctrl-C ends the search and returns the best answer so far, if there is one.

    Parameters
    ----------
    problem
        What to solve.
    method
        ``"auto"`` tries every selection of a tiny problem, and otherwise is ``"tabu"``: rule-aware
        tabu search. ``"particle-filter"``, or a `ParticleFilter`, is the method of Wang et al.
    time_limit
        Seconds to search. Compiling does not count.
    iterations
        Moves to make, over all streams. With neither limit the budget follows the problem's size.
    target
        Stop at this value or better.
    seed
        Without a time limit, a seed gives the same answer on any number of threads.
    threads
        By default one per core. At most eight are used, and the particle filter uses one.
    start
        Indices, or an earlier result, to search from. The answer is no worse than a valid start;
        a start that breaks rules is only a hint.
    callback
        Called every few milliseconds with the best `Result` so far. Returning True stops.

    Raises
    ------
    InputError
        For a malformed argument.
    InfeasibleError
        If the rules cannot all hold.
    NoSolutionError
        If the search ended with neither an answer nor that proof.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"problem: expected a Problem, found a {type(problem).__name__}")
    if callback is not None and not callable(callback):
        raise InputError(f"callback: expected a function, found {callback!r}")
    limits = checked_limits(
        time_limit=time_limit, iterations=iterations, target=target, seed=seed, threads=threads
    )
    if isinstance(start, Result):
        start = start.selected
    settings = Settings(
        method=checked_method(method),
        **limits._asdict(),
        start=None if start is None else index_set(start, len(problem), "start"),
        callback=callback,
    )
    from coterie.search.driver import Search  # This loads Numba, which takes half a second.

    return Search(problem, settings).run()

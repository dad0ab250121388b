"""The `solve_distinct` function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from coterie._base.arguments import whole_number
from coterie._base.errors import Argument, InputError
from coterie._runtime.result import Result
from coterie.problem import Problem
from coterie.problem.problem import Items
from coterie.search.settings import (
    Settings,
    checked_problem,
    checked_selection,
    checked_settings,
)

if TYPE_CHECKING:
    from concurrent.futures import Executor


def solve_distinct(
    problem: Problem,
    count: int,
    *,
    min_difference: int = 1,
    method: str = "auto",
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    start: Items | Result | None = None,
    callback: Callable[[Result], object] | None = None,
    executor: Executor | None = None,
) -> list[Result]:
    """Up to `count` answers, best first, each the best that differs enough from those before it.

    A result's `status` and `bound` speak of the selections that differ enough from the earlier
    results. The list is shorter if there are no more answers; or, with a warning, if no
    more were found. Ctrl-C returns the answers so far.

    Parameters
    ----------
    problem
        What to solve.
    count
        How many answers are wanted.
    min_difference
        The least number of items that are in one of two answers and not in the other. Exchanging
        one item for another makes a difference of 2.
    method
        ``"auto"`` proves each answer where that is quick, ``"exact"`` until a limit stops it, and
        ``"tabu"`` leaves proofs out.
    time_limit
        Seconds for all the answers together.
    iterations
        Moves for each answer.
    callback
        Called often with the best candidate for the answer that is being sought. Returning True
        ends the list there.
    seed
        As for `solve`.
    threads
        As for `solve`.
    start
        As for `solve`. It serves the first answer.
    executor
        As for `solve`. It serves the first answer, or among many embeddings all of them.
    """
    settings = checked_settings(
        method=method,
        time_limit=time_limit,
        iterations=iterations,
        seed=seed,
        threads=threads,
        start=None if start is None else checked_selection(problem, start, "start"),
        callback=callback,
        executor=executor,
    )
    return ranked(checked_problem(problem), count, min_difference, settings)[0]


def ranked(
    problem: Problem, count: int, min_difference: int, settings: Settings
) -> tuple[list[Result], bool]:
    """`solve_distinct` for checked settings, and whether a short list is proved to be all."""
    count = whole_number(count, "count", least=1)
    difference = min(whole_number(min_difference, "min_difference", least=1), len(problem) + 1)
    if settings.method == "particle-filter":
        raise InputError(
            Argument("method"), ': expected "auto", "tabu" or "exact" for distinct answers'
        )

    from coterie.search.analysis.distinct.ranking import best_answers  # This loads Numba.

    return best_answers(problem, count, difference, settings)

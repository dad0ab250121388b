"""The `solve_many` function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack, overload

from coterie._base.arguments import one_of
from coterie._base.errors import Argument, CoterieError, InputError
from coterie._runtime.pool import Pool
from coterie._runtime.result import Result, uninterrupted
from coterie.problem import Problem
from coterie.search.settings import ParticleFilter, Settings, checked_problem, checked_settings
from coterie.search.solver import search

if TYPE_CHECKING:
    from concurrent.futures import Executor


class _Options(TypedDict, total=False):
    method: str | ParticleFilter
    time_limit: float | None
    iterations: int | None
    seed: int
    threads: int | None
    executor: Executor | None


@overload
def solve_many(
    problems: Iterable[Problem], *, errors: Literal["raise"] = ..., **options: Unpack[_Options]
) -> list[Result]: ...
@overload
def solve_many(
    problems: Iterable[Problem], *, errors: Literal["return"], **options: Unpack[_Options]
) -> list[Result | CoterieError]: ...
def solve_many(
    problems: Iterable[Problem],
    *,
    method: str | ParticleFilter = "auto",
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    errors: str = "raise",
) -> list[Result] | list[Result | CoterieError]:
    """Solve independent problems side by side, each on one thread, and list the results in order.

    Without a time limit, each result is the one that `solve` gives with the same arguments.

    Parameters
    ----------
    problems
        Those made from one another by `Problem.with_rules` share weights, which reach each worker
        once.
    method
        As for `solve`.
    time_limit
        Seconds for each problem.
    iterations
        Moves for each problem.
    seed
        As for `solve`.
    threads
        How many problems this machine solves at once; by default one per core.
    executor
        Solves the problems instead of local threads: any `concurrent.futures.Executor`, or a Dask
        client.
    errors
        For a problem with no answer, ``"raise"`` raises its error with a note of its position, and
        ``"return"`` lists the error in its place.
    """
    listed = _checked_problems(problems)
    errors = one_of(errors, ("raise", "return"), "errors")
    settings = checked_settings(
        method=method,
        time_limit=time_limit,
        iterations=iterations,
        seed=seed,
        threads=threads,
        executor=executor,
    )
    halt, results = Event(), list[Result | CoterieError]()
    own = replace(settings, threads=1, executor=None, expired=None if executor else halt.is_set)
    work, shared = partial(_attempt, own), _repeated_parts(listed)
    with Pool(work, threads=settings.threads, executor=settings.executor, shared=shared) as pool:
        try:
            # Problems differ in length, so many are kept out, lest one long one idle the workers.
            for result in pool.map(listed, ahead=8 * max(2, pool.slots)):
                if errors == "raise" and isinstance(result, CoterieError):
                    result.add_note(f"This is problems[{len(results)}].")
                    raise result
                results.append(result)
        finally:
            halt.set()
    return results


def _attempt(settings: Settings, problem: Problem) -> Result | CoterieError:
    try:
        return uninterrupted(search(problem, settings))
    except CoterieError as error:
        return error.with_traceback(None)


def _checked_problems(problems: Iterable[Problem]) -> list[Problem]:
    if isinstance(problems, Mapping):
        raise InputError(
            Argument("problems"), ": expected a list of problems, found a mapping; give .values()"
        )
    if not isinstance(problems, Iterable):
        raise InputError(Argument("problems"), f": expected a list of problems, found {problems!r}")
    return [checked_problem(problem, f"problems[{k}]") for k, problem in enumerate(problems)]


def _repeated_parts(problems: list[Problem]) -> list[object]:
    parts = [
        part
        for problem in problems
        for part in (problem.objective, problem.rules.sets, problem.rules.conflicts, problem.names)
    ]
    counts = Counter(map(id, parts))
    return list({id(part): part for part in parts if counts[id(part)] > 1}.values())

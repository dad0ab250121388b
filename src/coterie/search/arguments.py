"""The checks that `solve` and its relatives make of their arguments."""

from collections.abc import Callable
from typing import Any

from coterie._base.arguments import index_set
from coterie._base.arrays import Indices
from coterie._base.errors import Argument, InputError
from coterie.problem import Problem
from coterie.search.methods import Settings, checked_limits, checked_method
from coterie.search.result import Result


def checked_problem(problem: object, place: str = "problem") -> Problem:
    if not isinstance(problem, Problem):
        many = isinstance(problem, list) and problem and isinstance(problem[0], Problem)
        hint = "; solve_many takes a list of them" if many and place == "problem" else ""
        raise InputError(f"{place}: expected a Problem, found a {type(problem).__name__}{hint}")
    return problem


def checked_selection(problem: object, selection: object, place: str) -> Indices:
    """The sorted indices in a `Result` or a collection."""
    if isinstance(selection, list) and selection and isinstance(selection[0], Result):
        raise InputError(f"{place}: expected one Result, found a list of them")
    listed = selection.selected if isinstance(selection, Result) else selection
    return index_set(listed, len(checked_problem(problem)), place)


def checked_settings(
    *,
    method: object,
    executor: Any,
    start: Indices | None = None,
    callback: Callable[[Result], object] | None = None,
    **limits: Any,
) -> Settings:
    """`limits` are the arguments of `checked_limits`."""
    if callback is not None and not callable(callback):
        raise InputError(Argument("callback"), f": expected a function, found {callback!r}")
    if executor is not None:
        from coterie._runtime import checked_executor

        executor = checked_executor(executor)
    return Settings(checked_method(method), *checked_limits(**limits), start, callback, executor)

"""The `partition` function."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from coterie._base.arrays import Indices, Rows
from coterie._base.errors import Argument, CoterieWarning, NoSolutionError
from coterie._base.warnings import collected
from coterie._runtime.limits import Limits
from coterie._runtime.result import StopReason
from coterie._runtime.runner import Checker, Runner
from coterie.problem import Quota
from coterie.problem.teams import TeamProblem
from coterie.search.presolve import Contradiction


@dataclass(frozen=True, eq=False, kw_only=True)
class Partition:
    """A split into teams that keeps every rule, and how it was found.

    Attributes
    ----------
    labels
        Each item's team, from 0.
    teams
        The names of each team's items.
    value
        The weights within teams, each pair once. With `balance` it is minus the imbalance, and 0
        if every count is its fair share, rounded up or down, and all means are equal.
    status
        ``"optimal"`` if no split is better, ``"feasible"`` if that is not known.
    stop_reason, elapsed, moves, warnings
        As in a `Result`. A move is one item's turn to try other teams and some swaps.
    """

    labels: Indices
    teams: list[list[Hashable]]
    value: float
    status: Literal["optimal", "feasible"]
    stop_reason: StopReason
    elapsed: float
    moves: int
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)


def partition(
    weights: Any = None,
    *,
    teams: int | None = None,
    min_size: int | Sequence[int] | None = None,
    max_size: int | Sequence[int] | None = None,
    apart: Iterable[Iterable[Hashable]] = (),
    together: Iterable[Iterable[Hashable]] = (),
    quotas: Iterable[Quota] = (),
    names: Iterable[Hashable] | None = None,
    balance: Any = None,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Partition:
    """Split all items into teams, with the most weight within teams or with teams that are alike.

    Ctrl-C ends the search and returns the best split so far, if there is one.

    Parameters
    ----------
    weights
        What each pair is worth in one team: a symmetric matrix, dense, SciPy sparse or pandas, of
        any sign. Its diagonal is ignored.
    teams
        How many. With None the number is free, which suits weights of both signs; or with
        `balance` and `max_size`, it is the fewest that fit, in sizes as equal as possible.
    min_size, max_size
        A number, or one per team. With `teams` and neither of these, sizes are as equal as
        possible. Otherwise a team has at least one item and at most all.
    apart, together
        Pairs or larger sets, of which no two share a team, or all do. Items are given by name or
        by index; where names are numbers, by name.
    quotas
        `Quota`s that hold in every team.
    names
        One per item. By default a pandas object's index, or else the numbers from 0.
    balance
        Instead of `weights`, a table to make even across `teams`: a data frame, a mapping from
        titles to columns, or an array with a row per item. Numbers and dates are balanced by their
        means. Text, truth values, pandas categories and blanks are balanced by their counts.
    time_limit, iterations, seed, threads
        As in `solve`. Without a time limit, a seed gives one split on any number of threads.

    Raises
    ------
    InputError
        For a malformed argument.
    InfeasibleError
        If the rules cannot all hold.
    NoSolutionError
        If the search ended with neither a split nor that proof.
    """
    limits = Limits.checked(
        time_limit=time_limit, iterations=iterations, seed=seed, threads=threads
    )
    sizes = {"teams": teams, "min_size": min_size, "max_size": max_size}
    problem = TeamProblem.checked(
        weights, balance, names, apart=apart, together=together, quotas=quotas, **sizes
    )
    return search_teams(problem, limits)


def search_teams(problem: TeamProblem, limits: Limits) -> Partition:
    """`partition`, for a checked problem and limits."""
    from coterie.search.teams import clashes, engine  # These load Numba.

    rules, run = problem.rules, Runner(Checker(problem.check), limits)
    with collected() as warnings:
        try:
            reason = run.run(engine.steps(problem, run))
        except Contradiction as contradiction:
            raise clashes.explained(rules, contradiction.focus, run.deadline) from None
    if not run.found:
        raise NoSolutionError(
            "No split that keeps every rule was found, nor a proof that there is none. ",
            *("A longer ", Argument("time_limit"), " may settle it."),
        )
    result = run.result(reason)
    labels = result.selected
    count = rules.teams or int(labels.max()) + 1
    members = Rows.from_entries(count, labels, np.arange(len(labels)))
    return Partition(
        labels=labels,
        teams=[[rules.names[item] for item in members.row(k).tolist()] for k in range(count)],
        value=result.value,
        status=result.status,
        stop_reason=result.stop_reason,
        elapsed=result.elapsed,
        moves=result.moves,
        warnings=tuple(warnings),
    )

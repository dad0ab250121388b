"""A split's objective together with its rules."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import check_item_count
from coterie._base.arrays import Indices, Rows
from coterie._base.errors import Argument, InputError
from coterie.problem.labels import named_matrix, own_names
from coterie.problem.matrices import HALVED
from coterie.problem.names import Names, checked_names
from coterie.problem.teams.balance import Balance, as_columns
from coterie.problem.teams.rules import TeamRules
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs


class Within(NamedTuple):
    """The weights within teams, each pair once."""

    pairs: DensePairs | SparsePairs

    @classmethod
    def of(cls, objective: PairObjective, scale: float = 1.0) -> Within:
        """The off-diagonal of a matrix, times `scale`."""
        pairs = objective.pairs
        assert isinstance(pairs, DensePairs | SparsePairs)
        return cls(pairs if scale == 1 else pairs._replace(values=scale * pairs.values))

    def by_team(self, split: Indices, teams: int) -> list[float]:
        if isinstance(pairs := self.pairs, DensePairs):
            members = Rows.from_entries(teams, split, np.arange(len(split)))
            return [pairs.total(members.row(team).astype(np.int64)) / 2 for team in range(teams)]
        first, second, values = pairs.upper()
        inside = values * (split[first] == split[second])
        return np.bincount(split[first], inside, teams).astype(np.float64).tolist()  # type: ignore[no-any-return]

    def value(self, split: Indices) -> float:
        return float(np.sum(self.by_team(split, int(split.max()) + 1)))


class TeamProblem(NamedTuple):
    objective: Within | Balance
    rules: TeamRules

    @classmethod
    def checked(cls, weights: Any, balance: Any, names: Any, **stated: Any) -> TeamProblem:
        """From the arguments of `partition`."""
        if (weights is None) == (balance is None):
            remedy = ", not both; beside weights, quotas keep counts even" * (weights is not None)
            raise InputError(f"give weights or balance{remedy}")
        if weights is None:
            columns = as_columns(balance)
            rules = TeamRules.checked(_some(_row_names(columns, names)), fewest=True, **stated)
            return cls(Balance.checked(columns.items(), rules), rules)
        if hasattr(weights, "is_directed"):
            remedy = "networkx.to_scipy_sparse_array(graph), with names=list(graph)"
            raise InputError(f"weights: expected a matrix, found a graph; give {remedy}")
        names, matrix = named_matrix(weights, names, "weights")
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(
                f"weights: expected a square matrix, found shape {matrix.shape}; "
                "a table of attributes goes in ",
                Argument("balance", ...),
            )
        check_item_count(len(names), "weights")
        rules = TeamRules.checked(_some(names), **stated)
        try:
            return cls(Within.of(PairObjective.from_matrix(matrix)), rules)
        except InputError as error:
            raise for_teams(error) from None

    def check(self, split: Indices) -> tuple[Indices, float]:
        """The split and its value. Interchangeable teams are numbered by their first items."""
        if self.rules.interchangeable:
            _, firsts, inverse = np.unique(split, return_index=True, return_inverse=True)
            split = firsts.argsort().argsort()[inverse]
        for violation in self.rules.violations(split):
            raise RuntimeError(f"Coterie has a fault: its split breaks a rule: {violation}")
        return split, self.objective.value(split)


def for_teams(error: InputError) -> InputError:
    """A team counts a pair once, not twice as x'Ax does, so a triangle must not be halved."""
    fault, halved, _ = str(error).partition(HALVED)
    return InputError(f"{fault}A + A.T") if halved else error


def _row_names(columns: dict[Any, Any], names: Any) -> Names:
    first = next(iter(columns.values()), None)
    if names is None:
        names = list(first) if isinstance(first, Mapping) else own_names(first)
    sized = names if isinstance(names, Sized) else first
    if isinstance(sized, str) or not isinstance(sized, Sized):
        raise InputError(Argument("balance"), ": expected columns with one value per item")
    check_item_count(len(sized), "balance")
    return checked_names(names, len(sized))


def _some(names: Names) -> Names:
    if not names:
        raise InputError("expected at least one item to split, found none")
    return names

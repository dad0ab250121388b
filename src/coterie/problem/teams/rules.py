"""The rules of a split, and the checker that every split must pass."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from coterie._base import limits
from coterie._base.arguments import MAX_ITEMS, whole_number
from coterie._base.arrays import Indices, Rows, components, distinct
from coterie._base.errors import Argument, InputError, Rule, RuleKind
from coterie.problem.names import Lookup, Names, listing
from coterie.problem.rules.kind import about
from coterie.problem.rules.linear import Linear, quota_rows

_MOST_TEAMS = 10_000
"""Or as many as there are items, if that is more."""


@dataclass(frozen=True, eq=False)
class TeamRules:
    """The rules of a split. `kinds` numbers them, so that a clash can be narrowed to a few."""

    names: Names
    teams: int | None
    """None if the number is free. A team then exists only if it has members."""
    min_size: Indices
    max_size: Indices
    """One number per team, or a single one if their number is free."""
    apart: Rows
    together: Rows
    quotas: Linear

    @classmethod
    def checked(
        cls,
        names: Names,
        *,
        teams: Any = None,
        min_size: Any = None,
        max_size: Any = None,
        apart: Any = (),
        together: Any = (),
        quotas: Any = (),
        fewest: bool = False,
    ) -> TeamRules:
        """From the arguments of `partition`. With `fewest`, `max_size` may stand for `teams`."""
        count, least, most = len(names), 1, len(names)
        if fewest and teams is None and max_size is not None:
            size = int(_sizes(max_size, None, "max_size")[0])
            teams = -(-count // whole_number(size, "max_size", 1))
            if _sizes(0 if min_size is None else min_size, None, "min_size")[0] <= count // teams:
                min_size = max_size = None
        if teams is not None:
            teams = whole_number(teams, "teams", 1)
            limits.check(teams, max(count, _MOST_TEAMS), "teams", Argument("teams"))
            if min_size is None and max_size is None:
                least, most = max(1, count // teams), -(-count // teams)
        lookup = Lookup(names, "name" if Lookup(names).ambiguous else None)
        rules = cls(
            names,
            teams,
            _sizes(least if min_size is None else min_size, teams, "min_size"),
            _sizes(most if max_size is None else max_size, teams, "max_size"),
            _sets(apart, lookup, "apart"),
            _sets(together, lookup, "together"),
            Linear.stacked(quota_rows(quotas, names)),
        )
        lengths = rules.apart.lengths()
        limits.check(
            int(lengths @ (lengths - 1)) // 2, limits.MAX_EDGES, "pairs", Argument("apart")
        )
        return rules

    @property
    def interchangeable(self) -> bool:
        """Whether all teams have the same sizes."""
        return not np.ptp(self.min_size) and not np.ptp(self.max_size)

    @cached_property
    def units(self) -> Indices:
        """For each item, the number of its unit: the items that `together` chains to it."""
        starts, members = self.together
        return components(len(self.names), members[starts[self.together.owners()]], members)

    def violations(self, labels: Indices) -> Iterator[str]:
        """What is wrong with a split, by the rules as the caller gave them."""
        sizes = np.bincount(labels, minlength=self.teams or 0)
        if len(labels) != len(self.names) or self.teams not in (None, len(sizes)):
            yield f"{len(labels)} items are in {len(sizes)} teams"
            return
        exists = sizes >= (self.teams is None)
        for team in np.flatnonzero(exists & ((sizes < self.min_size) | (sizes > self.max_size))):
            yield f"team {team} has {sizes[team]} items"
        for row in np.flatnonzero(_teams_met(self.apart, labels) < self.apart.lengths()).tolist():
            yield f"{listing(self.apart.row(row), self.names)} are not apart"
        for row in np.flatnonzero(_teams_met(self.together, labels) > 1).tolist():
            yield f"{listing(self.together.row(row), self.names)} are not together"
        (members, _, lower, upper), titles = self.quotas
        for row, title in enumerate(titles):
            counts = np.bincount(labels[members.row(row)], minlength=len(sizes))
            for team in np.flatnonzero(exists & ((counts < lower[row]) | (counts > upper[row]))):
                yield f"{title} is {counts[team]} in team {team}"

    def kinds(self) -> list[Indices]:
        """The numbers of the rules: the two sizes, then apart, together and quotas."""
        counts = 1, 1, len(self.apart.lengths()), len(self.together.lengths())
        return np.split(np.arange(sum(counts) + len(self.quotas.labels)), np.cumsum(counts))

    def subset(self, numbers: Indices) -> TeamRules:
        least, most, apart, together, quotas = (
            np.flatnonzero(np.isin(kind, numbers)) for kind in self.kinds()
        )
        return replace(
            self,
            min_size=self.min_size if len(least) else np.zeros_like(self.min_size),
            max_size=self.max_size if len(most) else np.full_like(self.max_size, len(self.names)),
            apart=self.apart.take(apart),
            together=self.together.take(together),
            quotas=Linear(
                self.quotas.rows.take(quotas), tuple(self.quotas.labels[k] for k in quotas)
            ),
        )

    def described(self) -> Iterator[Rule]:
        """The rules, for an error. A size that differs between teams is a rule for each."""
        sizes: list[tuple[RuleKind, Indices, bool]] = [
            ("min_size", self.min_size, bool(self.min_size.any())),
            ("max_size", self.max_size, bool((self.max_size < len(self.names)).any())),
        ]
        for kind, own, binds in sizes:
            for team, size in enumerate(own[: binds * (len(own) if np.ptp(own) else 1)].tolist()):
                yield Rule(kind, label=f"team {team + 1}" if np.ptp(own) else None, size=size)
        sets: dict[RuleKind, Rows] = {"apart": self.apart, "together": self.together}
        for kind, rows in sets.items():
            for row in range(len(rows.starts) - 1):
                yield about(kind, rows.row(row).tolist(), self.names)
        (members, _, lower, upper), titles = self.quotas
        for row, title in enumerate(titles):
            yield replace(
                about("quota", members.row(row).tolist(), self.names, title),
                at_least=float(lower[row]) if lower[row] > 0 else None,
                at_most=float(upper[row]) if upper[row] < np.inf else None,
            )


def _teams_met(sets: Rows, labels: Indices) -> Indices:
    """In how many teams each set has members."""
    met = distinct(sets.owners() << 32 | labels[sets.columns])
    return np.bincount(met >> 32, minlength=len(sets.starts) - 1)


def _sizes(given: Any, teams: int | None, place: str) -> Indices:
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, str | set | Mapping) or not isinstance(given, Iterable):
        return np.full(teams or 1, min(whole_number(given, place), MAX_ITEMS + 1))
    sizes = [min(whole_number(size, place), MAX_ITEMS + 1) for size in given]
    if teams is None:
        raise InputError(Argument(place), ": a size for each team needs ", Argument("teams"))
    if len(sizes) != teams:
        raise InputError(
            Argument(place), f": expected one number, or {teams}, one per team, found {len(sizes)}"
        )
    return np.array(sizes, np.int64)


def _sets(given: Any, lookup: Lookup, place: str) -> Rows:
    given = given.to_numpy() if hasattr(given, "to_numpy") else given
    whole = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    listed = {}
    for k, items in enumerate(given if whole else [given]):
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
            example = "as in [(a, b), (c, d)]"
            raise InputError(f"{place}: expected a list of sets, {example}, found {items!r:.60}")
        listed[f"{place}[{k}]"] = list(items)
    sets = lookup.sets(listed)
    for (where, items), found in zip(listed.items(), sets, strict=True):
        if place == "apart" and len(found) < max(2, len(items)):
            raise InputError(f"{where}: expected two or more different items, found {items!r:.60}")
    return Rows.from_lists(sets)

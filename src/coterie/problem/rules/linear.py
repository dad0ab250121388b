"""Budgets, quotas and requirements: three ways of stating linear inequalities."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Context, Decimal, localcontext
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from coterie._base.arguments import check_keys, finite_number, item_scores, real_array, whole_number
from coterie._base.arrays import Floats, Indices, Mask, Rows
from coterie._base.errors import InputError, Rule, RuleKind
from coterie._base.messages import located
from coterie.problem.labels import grouped, per_item
from coterie.problem.limits import Budget, Quota
from coterie.problem.names import Lookup, Names, find, listing, quoted
from coterie.problem.rules.inequalities import Inequalities
from coterie.problem.rules.kind import Kind, Restriction, about

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules

Limit = TypeVar("Limit", Budget, Quota)

_ALL_DIGITS = Context(prec=700)


class Linear(NamedTuple):
    """Inequalities as the caller gave them, with what messages call each sum."""

    rows: Inequalities
    labels: tuple[str, ...]

    @classmethod
    def unlabelled(cls, rows: Inequalities) -> Linear:
        return cls(rows, ("a sum",) * len(rows.lower))

    @classmethod
    def stacked(cls, blocks: list[Linear]) -> Linear:
        labels = tuple(label for block in blocks for label in block.labels)
        return cls(Inequalities.stacked([block.rows for block in blocks]), labels)


def as_typed(number: float | Decimal) -> str:
    """A number without a needless exponent or zeros."""
    text = f"{Decimal(str(number)):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact_sum(costs: Iterable[float]) -> Decimal:
    """The sum of the decimals that these numbers print as."""
    with localcontext(_ALL_DIGITS):
        return sum((Decimal(repr(float(cost))) for cost in costs), Decimal(0))


class _LinearKind(Kind):
    kind: RuleKind

    def of(self, rules: Rules) -> Linear:
        return getattr(rules, self.field)  # type: ignore[no-any-return]

    @abstractmethod
    def _stated(self, given: Any, lookup: Lookup, earlier: int) -> list[Linear]:
        """The rows in the argument. `earlier` rows of this kind exist already."""

    def count(self, rules: Rules) -> int:
        return len(self.of(rules).labels)

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> Linear:
        more = self._stated(given[self.field], lookup, self.count(rules))
        return Linear.stacked([self.of(rules), *more])

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        (members, costs, lower, upper), labels = self.of(rules)
        owners, taken = members.owners(), costs * chosen[members.columns]
        loads = np.bincount(owners, taken, len(labels))
        # Counts are exact. A budget's sum is redone in decimals if rounding could matter.
        margin = 1e-8 * np.bincount(owners, np.abs(taken), len(labels)) * (self.kind == "budget")
        for row in np.flatnonzero((loads - margin < lower) | (loads + margin > upper)).tolist():
            own = taken[members.starts[row] : members.starts[row + 1]]
            load = exact_sum(own[own != 0].tolist())
            if load > Decimal(repr(float(upper[row]))):
                yield self._sentence(rules, row, f"at most {as_typed(upper[row])}", load, names)
            elif load < Decimal(repr(float(lower[row]))):
                yield self._sentence(rules, row, f"at least {as_typed(lower[row])}", load, names)

    def _sentence(self, rules: Rules, row: int, limit: str, load: Decimal, names: Names) -> str:
        return f"{self.of(rules).labels[row]} must be {limit}, not {as_typed(load)}"

    def restricted(self, rules: Rules, part: Restriction) -> Linear:
        rows = rules.whole_budgets[0] if self.kind == "budget" else self.of(rules).rows
        if not len(rows.lower):
            return self.of(rules)
        return Linear.unlabelled(rows.restricted(part.positions, part.fixed))

    def subset(self, rules: Rules, numbers: Indices) -> Linear:
        return Linear.unlabelled(self.of(rules).rows.take(numbers))

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        rows, labels = self.of(rules)
        for row in numbers.tolist():
            members, costs, (lower,), (upper,) = rows.take(np.array([row]))
            yield replace(
                about(self.kind, members.columns.tolist(), names, labels[row]),
                costs=tuple(costs.tolist()) if self.kind == "budget" else (),
                at_least=float(lower) if lower > -math.inf else None,
                at_most=float(upper) if upper < math.inf else None,
            )

    def touching(self, rules: Rules, near: Mask) -> Mask:
        return np.zeros(self.count(rules), bool)

    def stored(self, rules: Rules) -> Any:
        return [
            {"label": rule.label, "at_least": rule.at_least, "at_most": rule.at_most}
            | {"items": rule.items}
            | ({"costs": rule.costs} if self.kind == "budget" else {})
            for rule in self.described(rules, np.arange(self.count(rules)), range(rules.count))
        ]

    def loaded(self, rules: Rules, stored: Any, lookup: Lookup) -> Linear:
        if not isinstance(stored, list) or not all(isinstance(entry, dict) for entry in stored):
            raise InputError(f"{self.field}: expected a list of objects")
        blocks, budget = [], self.kind == "budget"
        for k, entry in enumerate(stored):
            place = f"{self.field}[{k}]"
            check_keys(entry, {"label", "at_least", "at_most", "items", *["costs"] * budget}, place)
            if not isinstance(listed := entry.get("items"), list):
                raise InputError(f'{place}: expected a list of "items"')
            items = lookup.set(listed, place)
            if len(items) != len(listed):
                raise InputError(f"{place}: expected each item once")
            costs = np.ones(len(items))
            if budget:
                costs = _checked_costs(entry.get("costs"), len(items), f"{place}, costs")
            check = finite_number if budget else whole_number
            lower, upper = (
                np.full(1, none if entry.get(key) is None else check(entry[key], place), float)
                for key, none in (("at_least", -math.inf), ("at_most", math.inf))
            )
            rows = Inequalities(Rows.from_lists([items]), costs[np.argsort(listed)], lower, upper)
            blocks.append(Linear(rows, (str(entry.get("label", place)),)))
        return Linear.stacked(blocks)


class Budgets(_LinearKind):
    field, arguments, kind = "budgets", ("budgets",), "budget"

    def _stated(self, given: Any, lookup: Lookup, earlier: int) -> list[Linear]:
        blocks, names = [], lookup.names
        for k, budget in enumerate(_listed(given, Budget, self.field)):
            label = _own_name(budget, budget.costs) or f"budgets[{earlier + k}]"
            with located(label):
                costs = per_item(budget.costs, names, None)
                for item in _missing(costs, len(names))[:1]:
                    raise InputError(f"expected a cost for {quoted(names[item])}, found none")
                costs = _checked_costs(costs, len(names), "costs")
            items = np.flatnonzero(costs)
            lower, upper = (
                _decimals(np.array([none if limit is None else limit]))
                for limit, none in ((budget.at_least, -math.inf), (budget.at_most, math.inf))
            )
            rows = Inequalities(Rows.from_lists([items]), costs[items], lower, upper)
            blocks.append(Linear(rows, (label,)))
        return blocks


class Quotas(_LinearKind):
    field, arguments, kind = "quotas", ("quotas",), "quota"

    def _stated(self, given: Any, lookup: Lookup, earlier: int) -> list[Linear]:
        return quota_rows(given, lookup.names)


class Requires(_LinearKind):
    """The row of (a, b) is ``x[a] - x[b] <= 0``."""

    field, arguments, kind = "requires", ("requires",), "requires"

    def _stated(self, given: Any, lookup: Lookup, earlier: int) -> list[Linear]:
        pairs = np.unique(lookup.pairs(given, self.field), axis=0)
        members = Rows(2 * np.arange(len(pairs) + 1), np.sort(pairs).ravel().astype(np.int32))
        costs = np.where(np.sort(pairs) == pairs[:, :1], 1.0, -1.0).ravel()
        rows = Inequalities(members, costs, np.full(len(pairs), -np.inf), np.zeros(len(pairs)))
        return [Linear.unlabelled(rows)]

    def _pairs(self, rules: Rules, numbers: Indices) -> Indices:
        members, costs, _, _ = rules.requires.rows.take(numbers)
        return np.column_stack([members.columns[costs > 0], members.columns[costs < 0]])

    def _sentence(self, rules: Rules, row: int, limit: str, load: Decimal, names: Names) -> str:
        pairs = self._pairs(rules, np.array([row]))
        return f"{listing(pairs[:, 0], names)} requires {listing(pairs[:, 1], names)}"

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        return (about("requires", pair, names) for pair in self._pairs(rules, numbers).tolist())

    def stored(self, rules: Rules) -> Any:
        return self._pairs(rules, np.arange(self.count(rules))).tolist()

    def loaded(self, rules: Rules, stored: Any, lookup: Lookup) -> Linear:
        return self.extended(rules, {self.field: stored}, lookup)


def quota_rows(quotas: Any, names: Names) -> list[Linear]:
    """For each quota, a row per label that has a limit."""
    blocks = []
    for k, quota in enumerate(_listed(quotas, Quota, "quotas")):
        name = _own_name(quota, quota.labels)
        labels, members = grouped(quota.labels, names, name or f"quotas[{k}]")
        lower, upper = np.full(len(labels), -np.inf), np.full(len(labels), np.inf)
        for limits, stated in (lower, quota.at_least), (upper, quota.at_most):
            if stated is not None and hasattr(stated, "items"):
                some = dict(stated.items())
                with located(name or f"quotas[{k}]"):
                    limits[find(some, labels, "has the label")] = list(some.values())
            elif stated is not None:
                limits[:] = stated
        kept = np.flatnonzero(np.isfinite(lower) | np.isfinite(upper))
        titles = (f"the number with {name or 'label'} {quoted(labels[row])}" for row in kept)
        blocks.append(Linear(Inequalities.counting(members, lower, upper).take(kept), (*titles,)))
    return blocks


def _listed(given: Any, kind: type[Limit], place: str) -> list[Limit]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for rule in listed:
        if not isinstance(rule, kind):
            found = type(rule).__name__
            raise InputError(f"{place}: expected a list of {kind.__name__}, found a {found}")
    return listed


def _own_name(rule: Budget | Quota, values: Any) -> str | None:
    name = rule.name or getattr(values, "name", None)
    return None if name is None else str(name)


def _missing(costs: Any, count: int) -> list[int]:
    if hasattr(costs, "isna") and costs.shape == (count,):
        return np.flatnonzero(costs.isna()).tolist()
    listed = isinstance(costs, list) and len(costs) == count
    return [item for item, cost in enumerate(costs) if cost is None] if listed else []


def _checked_costs(costs: Any, count: int, place: str) -> Floats:
    checked = item_scores(_decimals(real_array(costs, place)), count, place)
    if np.abs(checked).max(initial=0) > 1e290:
        raise InputError(f"{place}: too large; their sizes must be under 1e290")
    return checked


def _decimals(numbers: Any) -> Floats:
    """In float64, where a float32 that prints as 0.1 must print so still."""
    narrow = numbers.dtype.kind == "f" and numbers.itemsize < 8
    return (numbers.astype(str) if narrow else numbers).astype(np.float64)  # type: ignore[no-any-return]

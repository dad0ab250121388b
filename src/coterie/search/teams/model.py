"""A split laid out for the kernels. Items that must stay together are merged into one unit."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from coterie._base import limits
from coterie._base.arrays import Floats, Indices, Rows
from coterie._base.errors import Argument
from coterie._jit.buffers import new_record
from coterie.problem.teams import Balance, TeamRules, Within
from coterie.problem.weights import DensePairs, SparsePairs

TRIALS = 16
"""How many other units a unit looks at in its turn."""

DRAWS = 2048

_PARTNERS, _BAND = 8, 256
_LARGEST_SPARSE_TABLE, _TABLE_OVER_WEIGHTS = 2**19, 8
_NOW = np.dtype(
    [
        ("random", "i8"),
        ("unit", "i8"),  # Whose turn is next.
        ("used", "i8"),  # How many teams have units.
        ("stuck", "i8"),  # Sweeps in a row that ended with a rule broken.
        ("repairing", "i8"),  # Whether the aim is only to keep the rules.
        ("late", "i8"),  # Whether teams have taken shape: they may merge, and the penalty holds.
        ("offered", "f8"),  # Trials that would have lost value, estimated from a sample.
        ("taken", "f8"),  # Those among them that were made.
        ("temperature", "f8"),
        ("penalty", "f8"),  # The price of a unit of violation.
        ("violation", "f8"),
        ("value", "f8"),
        ("best_value", "f8"),
    ]
)


class Amounts(NamedTuple):
    """A sparse matrix with a row per unit."""

    rows: Rows
    values: Floats

    @classmethod
    def summed(cls, count: int, rows: Indices, columns: Any, values: Floats) -> Amounts:
        keys, slots = np.unique(rows << 32 | columns, return_inverse=True)
        summed = np.bincount(slots, values, len(keys)).astype(np.float64)
        return cls(Rows.from_sorted(count, keys >> 32, keys & 0xFFFFFFFF), summed)

    @classmethod
    def empty(cls, count: int) -> Amounts:
        return cls(Rows.empty(count), np.zeros(0))


class Model(NamedTuple):
    sizes: Indices
    min_size: Indices
    max_size: Indices
    apart: Rows
    quotas: Amounts
    lower: Floats
    upper: Floats
    required: float
    """The sum of `lower`. A free number of teams has empty ones, which owe none of it."""
    free: bool
    swaps: bool
    """Whether rules may block a unit's move, so that swaps are worth trying."""
    dense: Floats
    sparse: Amounts
    """The weights between units are in one of these two, or in neither."""
    mean: float
    """The mean weight of a pair of items."""
    partners: Rows
    """The units that each would most like to join."""
    attributes: Amounts
    origins: Floats
    """[team, attribute]: an empty team's total. The imbalance is the sum of squared totals."""
    base: float
    """The value before any unit is placed."""
    exponentials: Floats
    """Draws of how much loss a trial may accept, at a temperature of 1."""


class State(NamedTuple):
    labels: Indices
    valid: Indices
    """The latest labels that kept every rule."""
    best: Indices
    sizes: Indices
    order: Indices
    ranks: Indices
    """The teams, with those in use first; and where each stands in that order."""
    heads: Indices
    after: Indices
    before: Indices
    """Each team's units form a ring, of which `heads` holds one, or -1."""
    gains: Floats
    """[team, unit]: the unit's weights with the team. Large sparse problems sum them at need."""
    row: Floats
    """The sparse weights of the unit whose turn it is, spread out."""
    totals: Floats
    counts: Floats
    """[team, attribute] and [team, quota]."""
    trials: Indices
    """The teams, and then the units, that the present turn tries."""
    now: Any


def rules_model(rules: TeamRules) -> Model:
    """The rules alone: every valid split is worth 0."""
    units, (members, ones, lower, upper) = rules.units, rules.quotas.rows
    sizes, free = np.bincount(units), rules.teams is None
    count, lower = len(sizes), np.maximum(lower, 0)
    # One team more than units leaves an empty one at all times.
    teams = rules.teams or count + 1
    limits.check(teams * len(lower), limits.MAX_TEAM_COUNTS, "counts", Argument("quotas"))
    sets = rules.apart
    _, positions = sets.entries(sets.owners())
    first, second = sets.columns.repeat(sets.lengths()[sets.owners()]), sets.columns[positions]
    bounded = rules.min_size[0] > 1 or rules.max_size[0] < len(units)
    return Model(
        sizes=sizes,
        min_size=np.resize(rules.min_size, teams),
        max_size=np.resize(rules.max_size, teams),
        apart=Rows.from_pairs(count, units[first], units[second]),
        quotas=Amounts.summed(count, units[members.columns], members.owners(), ones),
        lower=lower,
        upper=upper,
        required=float(lower.sum()),
        free=free,
        swaps=bool(not free or bounded or len(lower) or len(first)),
        dense=np.zeros((0, 0)),
        sparse=Amounts.empty(count),
        mean=0.0,
        partners=Rows.empty(count),
        attributes=Amounts.empty(count),
        origins=np.zeros((teams, 0)),
        base=0.0,
        exponentials=np.random.default_rng(0).exponential(size=DRAWS + TRIALS + 1),
    )


def with_objective(model: Model, objective: Within | Balance, units: Indices) -> Model:
    if isinstance(objective, Balance):
        return _with_balance(model, objective, units)
    model = model._replace(mean=float(objective.pairs.values.sum()) / len(units) ** 2)
    if isinstance(objective.pairs, DensePairs):
        return _with_dense(model, objective.pairs.values, units)
    return _with_sparse(model, objective.pairs, units)


def _with_dense(model: Model, weights: Floats, units: Indices) -> Model:
    count, base = len(model.sizes), 0.0
    if count < len(units):
        leaders = np.unique(units, return_index=True)[1]
        rest, rows = np.setdiff1d(np.arange(len(units)), leaders), weights[leaders]
        np.add.at(rows, units[rest], weights[rest])
        weights = np.ascontiguousarray(rows[:, leaders])
        np.add.at(weights.T, units[rest], rows[:, rest].T)
        base = float(weights.trace()) / 2
        np.fill_diagonal(weights, 0.0)
    few = min(_PARTNERS, count)
    bands = (weights[top : top + _BAND, :count] for top in range(0, count, _BAND))
    liked = np.concatenate([np.argpartition(band, -few)[:, -few:] for band in bands]).ravel()
    owners = np.arange(count).repeat(few)
    kept = weights[owners, liked] > 0
    partners = Rows.from_entries(count, owners[kept], liked[kept])
    return model._replace(dense=weights, partners=partners, base=base)


def _with_sparse(model: Model, pairs: SparsePairs, units: Indices) -> Model:
    count, sparse, base = len(model.sizes), Amounts(*pairs), 0.0
    if count < len(units):
        first, second = units[pairs.rows.owners()], units[pairs.rows.columns]
        between = first != second
        base = float(pairs.values[~between].sum()) / 2
        sparse = Amounts.summed(count, first[between], second[between], pairs.values[between])
    liked = sparse.values > 0
    partners = Rows.from_sorted(count, sparse.rows.owners()[liked], sparse.rows.columns[liked])
    return model._replace(sparse=sparse, partners=partners, base=base)


def _with_balance(model: Model, balance: Balance, units: Indices) -> Model:
    """(c - low)(c - high) is, but for a constant, the square of c less their midpoint."""
    entries, origins, base, width = [], [], 0.0, 0
    if not balance.columns:
        return model
    for column in balance.columns:
        (low, high), deviations = balance.fair_counts(column), column.deviations()
        counted, summed = np.flatnonzero(column.codes >= 0), np.flatnonzero(deviations)
        entries.append((units[summed], np.full(len(summed), width), deviations[summed]))
        entries.append((units[counted], width + 1 + column.codes[counted], np.ones(len(counted))))
        origins += [np.zeros((len(low), 1)), -(low + high) / 2]
        base, width = base - float((low * high).sum()), width + 1 + len(column.labels)
    attributes = Amounts.summed(len(model.sizes), *map(np.concatenate, zip(*entries, strict=True)))
    return model._replace(attributes=attributes, origins=np.hstack(origins), base=base)


def is_tabulated(model: Model) -> bool:
    entries = len(model.min_size) * len(model.sizes)
    small = entries <= max(_LARGEST_SPARSE_TABLE, _TABLE_OVER_WEIGHTS * len(model.sparse.values))
    return bool(len(model.dense) or (small and len(model.sparse.values)))


def empty_state(model: Model, seed: int) -> State:
    """No unit is placed yet."""
    count, teams = len(model.sizes), len(model.min_size)
    now = new_record(_NOW, seed, *[0] * (len(_NOW.descr) - 1))
    now["value"], now["best_value"] = model.base, -np.inf
    now["violation"] = 0 if model.free else model.min_size.sum() + teams * model.required
    return State(
        labels=np.full(count, -1),
        valid=np.full(count, -1),
        best=np.full(count, -1),
        sizes=np.zeros(teams, np.int64),
        order=np.arange(teams),
        ranks=np.arange(teams),
        heads=np.full(teams, -1),
        after=np.zeros(count, np.int64),
        before=np.zeros(count, np.int64),
        gains=np.zeros((teams * is_tabulated(model), count)),
        row=np.zeros(count),
        totals=model.origins.copy(),
        counts=np.zeros((teams, len(model.lower))),
        trials=np.zeros(TRIALS, np.int64),
        now=now,
    )

"""Binary programs: LP and MPS files, read by HiGHS, and linear constraints as rules."""

import math
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import check_item_count
from coterie._base.arrays import Floats, Indices, Rows
from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie._base.text import decoded
from coterie.problem import Problem, assembled
from coterie.problem.names import checked_names
from coterie.problem.rules import Inequalities, Rules
from coterie.problem.rules.linear import Linear
from coterie.problem.weights import PairObjective

_ROUNDING = 1e-9
_KINDS = {"kContinuous": "continuous", "kSemiContinuous": "semi-continuous"}


class Constraint(NamedTuple):
    """``lower <= costs . x[items] <= upper``."""

    label: str
    items: Indices
    costs: Floats
    lower: float
    upper: float


def as_rules(constraints: Iterable[Constraint], count: int) -> Rules:
    """Each constraint as the most specific kind of rule, since engines exploit those."""
    rules, conflicts, requires, budgets = Rules.none(count), [], [], []
    sets: dict[str, dict[str, Indices]] = {"at_most_one": {}, "exactly_one": {}}
    for label, items, costs, lower, upper in constraints:
        if not np.isfinite(costs).all() or not (lower < math.inf and upper > -math.inf):
            raise InputError(f"constraint {shown(label)}: expected finite numbers")
        order = np.flatnonzero(costs)[np.argsort(items[costs != 0])]
        items, costs = items[order], costs[order]
        least, most = _counts(costs, lower, upper)
        if most == 1 and least == 0 and len(items) == 2:
            conflicts.append(items)
        elif most == 1 and least <= 1 and label not in sets[kind := list(sets)[least]]:
            sets[kind][label] = items
        elif 0 <= least <= most and len(items) == count:
            rules = rules.extended(min_size=least, max_size=most)
        elif len(items) == 2 and costs.sum() == 0 and (lower, upper) == (-math.inf, 0):
            requires.append(items[np.argsort(-costs)])
        elif len(items) == 2 and costs.sum() == 0 and (lower, upper) == (0, math.inf):
            requires.append(items[np.argsort(costs)])
        elif lower > -math.inf or upper < math.inf:
            limits = np.array([lower], float), np.array([upper], float)
            budgets.append(Linear(Inequalities(Rows.from_lists([items]), costs, *limits), (label,)))
    conflicting, required = (np.array(p, np.int64).reshape(-1, 2) for p in (conflicts, requires))
    rules = rules.extended(None, conflicts=conflicting, requires=required, **sets)
    return replace(rules, budgets=_stacked(budgets))


def _counts(costs: Floats, lower: float, upper: float) -> tuple[int, int]:
    """The fewest and the most items that fit, if all cost the same; else (-1, -1)."""
    if not len(costs) or np.ptp(costs) or lower > upper:
        return -1, -1
    least, most = np.clip(sorted([lower / costs[0], upper / costs[0]]), -1, len(costs) + 1)
    # Where rounding could decide, the constraint stays a budget, which is summed in decimals.
    if any(0 < abs(k - round(k)) < _ROUNDING for k in (least, most)) or costs[0] % 1:
        return -1, -1
    return max(math.ceil(least), 0), min(math.floor(most), len(costs))


def _stacked(blocks: list[Linear]) -> Linear:
    """By halves, since stacking one block after another takes quadratic time."""
    half = len(blocks) // 2
    return Linear.stacked([_stacked(blocks[:half]), _stacked(blocks[half:])] if half else blocks)


def parse(content: bytes, place: str, format: str, encoding: str) -> tuple[Problem, float, float]:
    """The problem in the file's own values, its sign, and its objective's constant."""
    model = _model(decoded(content, place, encoding), place, format)
    lp, hessian = model.lp_, model.hessian_
    check_item_count(count := lp.num_col_, place)
    if not count or len(names := lp.col_names_) != count:
        raise InputError(f"{place}: expected variables with distinct names, found none")
    lower, upper = np.ceil(lp.col_lower_), np.floor(lp.col_upper_)
    _check_binary(lp, lower, upper, place)
    # The objective is c'x + x'Qx / 2, and HiGHS lists one triangle of Q.
    first = np.repeat(np.arange(hessian.dim_), np.diff(hessian.start_[: hessian.dim_ + 1]))
    second = np.array(hessian.index_, np.int64)
    values = np.array(hessian.value_, float) / np.where(first == second, 2, 1)
    if not np.isfinite([*lp.col_cost_, lp.offset_]).all():
        raise InputError(f"{place}: expected an objective with coefficients under 1e20")
    with located(place):
        objective = PairObjective.from_edges(np.array(lp.col_cost_, float), first, second, values)
        rules = as_rules(_constraints(lp), count).extended(
            include=np.flatnonzero(lower > 0), exclude=np.flatnonzero(upper < 1)
        )
        problem = assembled(objective, rules, checked_names(names, count))
    return problem, 1.0 if lp.sense_.name == "kMaximize" else -1.0, lp.offset_


def _model(text: str, place: str, format: str) -> Any:
    import highspy

    highs, log = highspy.Highs(), list[str]()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:  # HiGHS reads only files, and by their suffix.
        path = Path(folder, f"model.{format}")
        path.write_bytes(text.encode())
        try:
            failed = highs.readModel(str(path)).name == "kError"
        except UnicodeDecodeError:  # Its complaint about a damaged line can hold stray bytes.
            failed = True
    for message in log:
        # What HiGHS passes over with a warning is a part of the model too.
        ignored = message.startswith("WARNING") and "ignor" in message.lower()
        if ignored or (failed and message.startswith("ERROR")):
            line = re.search(r"model\.lp:(\d+)", message)
            fault = message.partition(":")[2].strip().splitlines()[0].replace(str(path), place)
            where = f"{place}, line {line[1]}" if line else place
            raise InputError(f"{where}: HiGHS cannot read all of this model: {fault}")
    if failed:
        raise InputError(f"{place}: HiGHS cannot read this as an {format.upper()} file")
    return highs.getModel()


def _check_binary(lp: Any, lower: Floats, upper: Floats, place: str) -> None:
    kinds = [kind.name for kind in lp.integrality_] or ["kContinuous"] * lp.num_col_
    fixed = (np.array(lp.col_lower_) == lp.col_upper_) & (lower == upper)
    whole = (np.array(kinds) == "kInteger") | (fixed & (np.array(kinds) == "kContinuous"))
    if len(others := np.flatnonzero(~whole | (lower < 0) | (upper > 1) | (lower > upper))):
        k = int(others[0])
        raise InputError(
            f"{place}: expected binary variables, but {shown(lp.col_names_[k])} is "
            f"{_KINDS.get(kinds[k], 'an integer')} from {lp.col_lower_[k]:g} to "
            f"{lp.col_upper_[k]:g}" + f", and {len(others) - 1:,} more are not" * (len(others) > 1)
        )


def _constraints(lp: Any) -> Iterator[Constraint]:
    matrix, labels = lp.a_matrix_, lp.row_names_
    rows = np.array(matrix.index_, np.int64)
    order = rows.argsort(kind="stable")
    items = np.repeat(np.arange(lp.num_col_), np.diff(matrix.start_))[order]
    costs = np.array(matrix.value_, float)[order]
    starts = rows[order].searchsorted(np.arange(lp.num_row_ + 1))
    for row, (lower, upper) in enumerate(zip(lp.row_lower_, lp.row_upper_, strict=True)):
        if 0 < upper - lower < math.inf:  # One end of an MPS range is a rounded sum.
            lower, upper = float(f"{lower:.15g}"), float(f"{upper:.15g}")
        named = labels and not labels[row].startswith("HiGHS_R")
        own = slice(starts[row], starts[row + 1])
        label = labels[row] if named else f"constraint {row + 1}"
        yield Constraint(label, items[own], costs[own], lower, upper)

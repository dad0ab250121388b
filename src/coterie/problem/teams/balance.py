"""Teams that are alike: in the means of some columns, and in the counts of others."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from coterie._base import limits
from coterie._base.arguments import as_array, finite_number
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie._base.messages import located
from coterie.problem.labels import grouped, is_missing, per_item
from coterie.problem.names import Names, quoted
from coterie.problem.teams.dates import as_dates
from coterie.problem.teams.rules import TeamRules

_AMOUNTS = Real, Decimal, timedelta
_NUMERAL = re.compile(r"[-+\N{MINUS SIGN}$€£¥₹.,\s]*\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£¥₹]?")
_AS_CATEGORY = "make the column a pandas.Categorical"


class Labels(list[Any]):
    """A column that is counted as it stands, like a pandas category."""

    dtype = "category"


class Column(NamedTuple):
    title: str
    numbers: Floats | None
    """NaN for a blank. None for a column of labels."""
    labels: list[Any]
    """What is counted. None stands for the blanks, which are spread like any label."""
    codes: Indices
    """Each item's position in `labels`, or -1."""
    dated: bool
    """Whether the numbers are dates, in seconds from 1970."""

    def counts(self, split: Indices, teams: int) -> Indices:
        """[team, label]."""
        cells = (split * len(self.labels) + self.codes)[self.codes >= 0]
        return np.bincount(cells, minlength=teams * len(self.labels)).reshape(teams, -1)

    def deviations(self) -> Floats:
        """From the mean, as a share of the largest one, so that no unit matters. Blanks are 0."""
        if self.numbers is None or not np.nanmax(self.numbers) > np.nanmin(self.numbers):
            return np.zeros(len(self.codes))
        scaled = self.numbers / np.nanmax(np.abs(self.numbers))
        centred = np.nan_to_num(scaled - np.nanmean(scaled))
        return centred / np.abs(centred).max()  # type: ignore[no-any-return]


class Balance(NamedTuple):
    """Minus the imbalance, a sum over teams and columns that is 0 at best.

    A label that comes c times in a team whose fair share is s adds (c - floor s)(c - ceil s). A
    column of numbers adds the square of the team's summed `Column.deviations`.
    """

    columns: list[Column]
    sizes: Floats
    """The teams' sizes if all were as equal as the rules allow. Fair shares follow them."""

    @classmethod
    def checked(cls, table: Iterable[tuple[Any, Any]], rules: TeamRules) -> Balance:
        """`table` is the title and the values of each column."""
        if rules.teams is None:
            remedy = Argument("teams"), ", or their ", Argument("max_size")
            raise InputError(Argument("balance"), " needs the number of ", *remedy)
        columns = [_column(title, values, rules.names) for title, values in table]
        width = sum(len(column.labels) + 1 for column in columns)
        limits.check(rules.teams * width, limits.MAX_TEAM_COUNTS, "counts", Argument("balance"))
        low, high = 0.0, float(len(rules.names))
        for _ in range(80):  # Bisect for the common size that, within the limits, seats everyone.
            level = (low + high) / 2
            sizes = np.clip(level, rules.min_size, rules.max_size)
            low, high = (level, high) if sizes.sum() < len(rules.names) else (low, level)
        return cls(columns, sizes)

    def fair_counts(self, column: Column) -> tuple[Floats, Floats]:
        """[team, label]: the fair share, rounded down and up."""
        totals = np.bincount(column.codes + 1, minlength=len(column.labels) + 1)[1:]
        shares = np.round(np.outer(self.sizes, totals) / len(column.codes), 8)
        return np.floor(shares), np.ceil(shares)

    def value(self, split: Indices) -> float:
        imbalance = 0.0
        for column in self.columns:
            counts, (low, high) = column.counts(split, len(self.sizes)), self.fair_counts(column)
            imbalance += ((counts - low) * (counts - high)).sum()
            imbalance += (np.bincount(split, column.deviations()) ** 2).sum()
        return 0.0 - round(float(imbalance), 18)


def as_columns(table: Any) -> dict[Any, Any]:
    """The columns of a data frame, a series, a mapping, or an array with a row per item."""
    if (hasattr(table, "loc") and table.ndim == 1) or hasattr(table, "categories"):
        return {getattr(table, "name", None) or 0: table}
    if hasattr(table, "items"):
        columns = dict(table.items())
        if len(columns) != len(table.keys()):
            raise InputError(Argument("balance"), ": expected each column once")
        return columns
    if isinstance(table, list | tuple):
        as_array(table, "balance")
        table = np.array(table, object)  # Otherwise one word would turn all numbers into text.
    if (rows := as_array(table, "balance")).ndim not in (1, 2) or not rows.size:
        raise InputError(Argument("balance"), f": expected a table, found {table!r:.60}")
    return dict(enumerate(rows.reshape(len(rows), -1).T))


def _column(title: Any, values: Any, names: Names) -> Column:
    place = f"balance[{quoted(title)}]"
    categorical = str(getattr(values, "dtype", "")) == "category"
    values = per_item(values, names, None)
    if isinstance(values, str | set) or not isinstance(values, Iterable):
        raise InputError(f"{place}: expected one value per item, found a {type(values).__name__}")
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = list(values)  # `tolist` turns nanoseconds into plain numbers.
    cells = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(cells) != len(names):
        raise InputError(f"{place}: expected {len(names)} values, one per item, found {len(cells)}")
    blank = np.array([not isinstance(c, list | np.ndarray) and is_missing(c) for c in cells])
    given = {item: cells[item] for item in np.flatnonzero(~blank).tolist()}
    with located(place):
        dates = None if categorical else as_dates(list(given.values()))
    if dates:
        given = {item: time.timestamp() for item, time in zip(given, dates, strict=True)}
    numbers = None if categorical else _numbers(given, len(cells), place)
    codes = np.full(len(cells), -1)
    labels: list[Any] = []
    if numbers is None:
        labels, members = grouped(cells, names, place, None if categorical else _AS_CATEGORY)
        codes[members.columns] = members.owners()
        if len(labels) > 2 and len(labels) + blank.any() == len(cells):
            raise InputError(
                f"column {quoted(title)} cannot be balanced, since its labels are all different; "
                "leave it out, or make it numbers, dates or a few shared labels"
            )
    codes[blank] = len(labels)
    return Column(str(title), numbers, labels + [None] * bool(blank.any()), codes, bool(dates))


def _numbers(given: dict[int, Any], count: int, place: str) -> Floats | None:
    """From the cells that are not blank, by item. None if they are labels."""
    others = [c for c in given.values() if not isinstance(c, _AMOUNTS) or isinstance(c, bool)]
    if len(others) == len(given):
        written = [c for c in others if isinstance(c, str) and _NUMERAL.fullmatch(c)]
        if 2 * len(written) > len(others):
            raise InputError(
                f"{place}: found numbers held as text, such as {written[0]!r:.60}; convert them "
                f"to balance their mean or, to balance their counts, {_AS_CATEGORY}"
            )
        return None
    for cell in others[:1]:
        raise InputError(
            f"{place}: expected numbers or text, found {cell!r:.60} among numbers; "
            f"make it None if it is missing, or {_AS_CATEGORY}"
        )
    numbers = np.full(count, np.nan)
    for item, cell in given.items():
        number = cell.total_seconds() if isinstance(cell, timedelta) else cell
        number = float(number) if isinstance(number, Decimal) else number
        numbers[item] = finite_number(number, f"{place}[{item}]")
    return numbers

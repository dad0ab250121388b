"""Rows of totals and averages, which spreadsheets add to a table and which are no items."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie._base.warnings import warn
from coterie.formats.names import VERBATIM
from coterie.formats.tables import Table, heading

_SUMS = (
    "(grand|sub)?totaa?l[se]?|sum|summe|somme|suma|gesamt(ergebnis|summe)?|итого|合[计計]|\u03c3"
)
_MEANS = r"mean|averages?|avg|mittelwert|[a-z]*durchschnitt|moyenne|promedio|gemiddelde"
_SUMMARY = re.compile(f"{_SUMS}|{_MEANS}|median|stdev|stddev|minimum|maximum")
_MINOR = {"sd", "std", "min", "max", "count"}
"""These are also people and places, so one alone is no summary."""
_HINT = re.compile(rf"(\b|_)({_SUMMARY.pattern}|{'|'.join(_MINOR)}|all|overall|everyone)(\b|_)")
_PHRASE = re.compile(rf"(\b|_)({_SUMMARY.pattern}|overall)(\b|_)")
_LEAST_ADDENDS, _MOST_CELLS = 4, 100_000
_DOUBT = "looks like a summary of other rows; delete it"


def without_summary(table: Table, labels: Sequence[int], numbers: Sequence[int]) -> Table:
    """Drop the last rows if both their name and their numbers show them to be a summary.

    A row for which only one of the two does is refused. `labels` and `numbers` are columns.
    """
    if table.verbatim or (last := len(table.rows) - 1) < 0:
        return table
    hints = {cell for j in labels for cell in set(table.cells(j)) if _HINT.search(cell.lower())}
    named = {k: c for j in labels if hints for k, c in enumerate(table.cells(j)) if c in hints}
    if not named and last * len(numbers) > _MOST_CELLS:
        return table
    major = {row for row, name in named.items() if _SUMMARY.fullmatch(heading(name))}
    minor = {row for row, name in named.items() if heading(name) in _MINOR}
    values = np.full((last + 1, 1), np.nan)
    with suppress(InputError):
        values = table.numbers(numbers, empty="0") if numbers else values
    for row in sorted({*named, last}):
        name = named.get(row, "")
        adds_up = _adds_up(values, row, "" if row in minor else name, table.lines)
        if row in major and adds_up and row > 1 and major | minor >= set(range(row, last + 1)):
            warn(f"{table.place}, line {table.lines[row]}: the summary {shown(name)} is left out")
            return table.subset(range(row))
        if row in major or adds_up or (row == last and {row - 1, row} <= minor):
            found = shown(name or (table.delimiter or ",").join(table.rows[row]))
            table.refuse(row, f"{found} {_DOUBT}", *VERBATIM)
    return table


def refuse_summary_names(table: Table, labels: Sequence[int]) -> None:
    """A film may be called "Mean Girls", but no person "Class average", whatever the numbers."""
    for column in () if table.verbatim else labels:
        for name, count in Counter(cells := table.cells(column)).items():
            if count == 1 and _PHRASE.search(name.lower()):
                table.refuse(cells.index(name), f"{shown(name)} {_DOUBT}", *VERBATIM)


def _adds_up(values: Floats, row: int, name: str, lines: list[int]) -> bool:
    """Whether a row is the sum of others, or their mean if its `name` says so."""
    above = values[:row]
    with np.errstate(all="ignore"):
        if re.search(_MEANS, name.lower()):
            return row > 1 and _is_mean(above, values[row])
        if not name:
            set_apart = row > 1 and lines[row] - lines[row - 1] > lines[1] - lines[0]
            many = (set_apart or row >= _LEAST_ADDENDS) and bool(
                (above > 0).all() and np.ptp(above)
            )
            return many and np.allclose(above.sum(axis=0), values[row], 1e-9, 0)
        # A subtotal sums only the nearest rows, and a total on top those below it.
        sums = np.cumsum(above[::-1][:1000] if row else values[1:1000], axis=0)
        sums = np.vstack([sums[1:], values.sum(axis=0) - values[row], above.sum(axis=0)])
        return bool(values[row].any() and np.isclose(sums, values[row], 2e-3, 0).all(axis=1).any())


def _is_mean(above: Floats, found: Floats) -> bool:
    """It may be rounded. Spreadsheets leave out empty cells, which are 0 here."""
    means = above.mean(axis=0), above.sum(axis=0) / (above != 0).sum(axis=0)
    forms = (form for mean in means for form in (mean, mean.round(1), mean.round(2)))
    return any(np.allclose(form, found, 2e-3, 0) for form in forms)

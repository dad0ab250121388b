"""The matrix A as a table, with names along its top, its side, both or neither."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie.formats.columns import Stated, check_sense
from coterie.formats.edges import REMEDY
from coterie.formats.names import VERBATIM, check_spellings
from coterie.formats.summaries import without_summary
from coterie.formats.tables import Table, is_numeric, is_untitled
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective


def parse(table: Table, stated: Stated) -> Problem:
    body, columns = layout(table)
    height, margin = len(body.rows), range(columns.start)
    body = without_summary(body, margin, columns)
    if height == len(columns) > len(body.rows):  # A pivot table's totals are also its last column.
        columns = columns[: len(body.rows)]
    check_sense(body, 0 if margin else None, stated)
    if len(body.rows) != len(columns) or not columns:
        found = (
            f"{len(body.rows)} rows of {len(columns)} numbers up to {body.label(columns.stop - 1)}"
        )
        raise InputError(f"{table.place}: expected a square matrix, found {found}; ", *REMEDY)
    names = body.names(0) if columns.start else body.header[: len(columns)]
    if names and len(set(names)) < len(columns):
        raise InputError(f"{table.place}: expected {len(columns)} different names")
    check_spellings(table, names)
    fractions = not _any_text(names) and any(re.match(r"-\d|\d*[.,]\d", name) for name in names)
    if fractions and not table.verbatim:
        doubt = f"{shown(names[0])} may be a name or a weight; fill the empty corner with a number"
        raise InputError(f"{table.place}: {doubt}", *VERBATIM)
    order = _columns_by_name(body, names) if columns.start and body.header else columns
    numbers = _numbers(body, order, named=bool(columns.start and body.header) and _any_text(names))
    try:
        with located(table.place):
            weights = PairObjective.from_matrix(numbers, "matrix")
    except InputError:
        _refuse_asymmetry(body, order, numbers)
        raise
    return assembled(weights, Rules.none(len(order)), tuple(names) or range(len(order)))


def layout(table: Table) -> tuple[Table, range]:
    """The rows and columns that hold numbers. Column 0, if it is left out, holds names."""
    width = table.width
    while width > 1 and len(table.rows) > 1 and _holds_remarks(table, width - 1):
        width -= 1
    table = table.without_title(max(2, width - 1))
    first, height = table.rows[0][:width], len(table.rows)
    if height == width + 1 and first == list(map(str, range(width))):
        # These are the headings that pandas gives to columns with no names.
        return table.subset(range(1, height)), range(width)
    titled = _any_text(first) and not is_untitled(first[0])
    if height == width + 1 and titled and _mostly_numbers(table.cells(0)[1:]):
        return table.below(0), range(width)
    if height == width == len(first) + 1 and _any_text(first):
        # R writes no corner cell.
        table = replace(table, rows=[["", *first], *table.rows[1:]])
        return table.below(0), range(1, width)
    if is_numeric(first[0]):
        return table, range(int(width == height + 1 and _any_text(table.cells(0))), width)
    if height == width or _any_text(first[1:]):
        return table.below(0), range(1, width)
    return table, range(1, width)


def _holds_remarks(table: Table, column: int) -> bool:
    cells = table.cells(column)
    # Under a lower triangle, the last item's column holds nothing but its name.
    only_last_name = list(filter(None, cells)) == table.rows[-1][:1]
    return not only_last_name and not any(map(is_numeric, cells))


def _numbers(body: Table, order: Sequence[int], *, named: bool) -> Floats:
    """The matrix, with zeros for an empty diagonal and the mirror image for an empty triangle."""
    width = max(order) + 1
    if all(len(row) >= width and all(row[:width]) for row in body.rows):
        return body.numbers(order)
    empty = np.array([[not cell for cell in body.cells(column)] for column in order]).T
    below = np.tri(len(order), k=-1, dtype=bool)
    allowed = np.zeros_like(empty)
    # Without names, empty cells at the rim would pass for a header or a margin.
    if named:
        triangle = below if empty[below].all() else below.T
        for part in (triangle, np.eye(len(order), dtype=bool)):
            allowed |= part & empty[part].all()
    for row, column in np.argwhere(empty & ~allowed)[:1]:
        body.refuse(
            row,
            f"expected a number in {body.label(order[column])}, found nothing; only a whole "
            "diagonal or triangle may be empty, with names in words along the top and the side",
        )
    numbers = body.numbers(order, empty="0")
    return np.where(empty, numbers.T, numbers)


def _refuse_asymmetry(body: Table, order: Sequence[int], numbers: Floats) -> None:
    for i, j in np.argwhere(~np.isclose(numbers / 2, numbers.T / 2, rtol=1e-12, atol=1e-12))[:1]:
        body.refuse(
            i,
            f"expected a symmetric matrix, found {numbers[i, j]:.15g} in {body.label(order[j])} "
            f"but {numbers[j, i]:.15g} on line {body.lines[j]} in {body.label(order[i])}",
        )


def _columns_by_name(body: Table, names: list[str]) -> Sequence[int]:
    titles = body.header[1 : len(names) + 1]
    # R puts a letter before a column's name if it is a number.
    spellings = [[f"{start}{name}".casefold() for name in names] for start in ("", "v", "x")]
    if list(map(str.casefold, titles)) in spellings:
        return range(1, len(names) + 1)
    columns = {title: column for column, title in enumerate(titles, 1)}
    if columns.keys().isdisjoint(names):
        expected = "expected a matrix with the same names along the top and the side"
        raise InputError(f"{body.place}: {expected}, found {shown(', '.join(titles))}; ", *REMEDY)
    for row, name in enumerate(names):
        if name not in columns:
            body.refuse(row, f"expected a column called {shown(name)} like this row, found none")
    return [columns[name] for name in names]


def _any_text(cells: list[str]) -> bool:
    return not all(map(is_numeric, cells))


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_numeric, cells)) > len(cells)

"""The matrix A as a table, with names along its top, its side, both or neither."""

from collections.abc import Sequence
from dataclasses import replace

from coterie.errors import InputError
from coterie.formats.messages import located, shown
from coterie.formats.tables import Table, is_numeric
from coterie.problem import Problem
from coterie.problem.rules import Rules
from coterie.problem.weights import Weights


def parse(table: Table) -> Problem:
    body, columns = layout(table)
    if len(body.rows) != len(columns) or not columns:
        raise InputError(
            f"{table.place}: expected a square matrix, found {len(body.rows)} rows "
            f"of {len(columns)} numbers; for a list of pairs use --format edges"
        )
    names = body.names(0) if columns.start else body.header[: len(columns)]
    if names and len(set(names)) < len(columns):
        raise InputError(f"{table.place}: expected {len(columns)} different names")
    order = _columns_by_name(body, names) if columns.start and body.header else columns
    numbers = body.numbers(order)
    with located(table.place):
        weights = Weights.from_matrix(numbers, "matrix")
    return Problem._assemble(weights, Rules.none(len(order)), tuple(names) or range(len(order)))


def layout(table: Table) -> tuple[Table, range]:
    """The rows and columns that hold numbers. Column 0, if it is left out, holds names."""
    width = table.width
    # Columns of remarks may follow the numbers.
    while width > 1 and len(table.rows) > 1 and not any(map(is_numeric, table.cells(width - 1))):
        width -= 1
    table = table.without_title(max(2, width - 1))
    first, height = table.rows[0][:width], len(table.rows)
    if height == width + 1 and _any_text(first) and _mostly_numbers(table.cells(0)[1:]):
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


def _columns_by_name(body: Table, names: list[str]) -> Sequence[int]:
    titles = body.header[1 : len(names) + 1]
    if list(map(str.casefold, titles)) == list(map(str.casefold, names)):
        return range(1, len(names) + 1)
    columns = {title: column for column, title in enumerate(titles, 1)}
    for row, name in enumerate(names):
        if name not in columns:
            body.refuse(row, f"expected a column called {shown(name)} like this row, found none")
    return [columns[name] for name in names]


def _any_text(cells: list[str]) -> bool:
    return not all(map(is_numeric, cells))


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_numeric, cells)) > len(cells)

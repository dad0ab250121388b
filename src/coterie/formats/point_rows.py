"""Which rows of a table are points, and which is their header."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

from coterie._base.messages import shown
from coterie.formats.tables import Table, heading, is_numeric

_SUMS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
_SUMMARIES = _SUMS | {"median", "sd", "std", "stdev", "min", "max", "count"}


def body(table: Table, is_header: Callable[[list[str]], bool]) -> Table:
    """The rows of points, with the header if there is one."""
    remarks = [re.match(r"#(\s|$)", row[0]) for row in table.rows[1:]]
    table = table.subset([0, *(k for k, remark in enumerate(remarks, 1) if not remark)])
    if (header := table.find_header(lambda row: is_header(table.rows[row]))) is not None:
        return _without_summary(table.below(header))
    table = _without_summary(_numeric_rows(table))
    return table if table.header else replace(table, header=_commented_header(table))


def _numeric_rows(table: Table) -> Table:
    # Pandas heads unnamed columns with 0, 1 and 2, which would pass for a point.
    top, rest = [cell for cell in table.rows[0] if cell], table.rows[1:]
    decimals = rest and all(re.search("[.,]", cell) for row in rest for cell in row[-len(top) :])
    if top in (["0", "1"], ["0", "1", "2"]) and (decimals or not table.rows[0][0]):
        return table.below(0)
    first = table.find_header(lambda row: sum(map(is_numeric, table.rows[row])) >= 2)
    if first is None:
        # Rows without a digit are titles, and not to blame.
        row = table.find_header(lambda row: bool(re.search(r"\d", "".join(table.rows[row])))) or 0
        found = shown(table.delimiter.join(table.rows[row]))
        table.refuse(row, f"expected two or three numbers on a row, without units, found {found}")
    if first and any(map(is_numeric, table.rows[first - 1])):
        table.refuse(first - 1, "expected a header, or two or three coordinates, found one number")
    if first and len(table.rows[first - 1]) >= len(table.rows[first]):
        return table.below(first - 1)
    return replace(table, rows=table.rows[first:], lines=table.lines[first:])


def _commented_header(table: Table) -> list[str]:
    """NumPy writes the titles as the last comment, and SExtractor as a numbered comment each."""
    words = [comment.split() for comment in table.comments[-table.width :]]
    if [own[0] for own in words if len(own) > 1] == [str(k + 1) for k in range(table.width)]:
        return [own[1] for own in words]
    last = table.comments[-1] if table.comments else ""
    for titles in (re.split(r"\s*[,;\t|]\s*", last), last.split()):
        if len(titles) == table.width and not any(map(is_numeric, titles)):
            return titles
    return []


def _without_summary(table: Table) -> Table:
    """Spreadsheets end with a total, and ImageJ with a mean, a deviation and the extremes."""
    end, words = len(table.rows), set[str]()
    while end > 1 and (own := _SUMMARIES.intersection(map(heading, table.rows[end - 1]))):
        end, words = end - 1, words | own
    # A word that the rows above have too is a category.
    if not words & _SUMS or words.intersection(heading(c) for row in table.rows[:end] for c in row):
        return table
    message = "%s, line %d: a summary starts here, and is left out; rename it if it is a point"
    logging.getLogger("coterie").warning(message, table.place, table.lines[end])
    return table.subset(range(end))

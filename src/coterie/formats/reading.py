"""Opening a problem in any format."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from coterie._base import files
from coterie._base.arguments import MAX_ITEMS, finite_number, one_of
from coterie._base.errors import Argument, InputError
from coterie.formats import (
    dd,
    dimacs,
    edges,
    embeddings,
    matrix_market,
    matrix_table,
    mdplib,
    numpy_files,
    qubo,
)
from coterie.formats.items import ItemsTable
from coterie.formats.recognition import recognise
from coterie.formats.tables import TableStyle, read_table
from coterie.problem import Problem, assembled, storage

if TYPE_CHECKING:
    from coterie.matching.cycles import MultiCosts
    from coterie.search.permutations import QuadraticAssignment

_PARSERS: dict[str, Callable[[bytes, str], Problem]] = {
    "dimacs": dimacs.parse_clique,
    "dimacs-mis": dimacs.parse_independent_set,
    "mdplib": mdplib.parse,
    "qubo": qubo.parse,
    "dd": dd.parse,
}
_MINIMISED = {"qubo", "dd"}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")

FORMATS = ("edges", "items", "matrix", "features", *_PARSERS, "json", "qaplib")


class Reading(NamedTuple):
    """What a file does not say of itself; as the arguments of `read_problem`."""

    format: str | None = None
    items: str | os.PathLike[str] | None = None
    exactly_one_per_group: bool = False
    clique: bool = False
    scale: float | None = None


@dataclass(frozen=True, kw_only=True)
class ProblemFile:
    """A problem, and how its values read in the file that it came from.

    Attributes
    ----------
    problem
        What to solve.
    format
        The name of the file's format.
    sign
        -1 where the file asks for a minimum, which `problem` holds negated; otherwise +1.
    """

    problem: Problem
    format: str
    sign: float

    def objective(self, value: float) -> float:
        """A value of `problem` in the file's own convention; never -0.0."""
        return self.sign * value + 0.0


def read_problem(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    items: str | os.PathLike[str] | None = None,
    exactly_one_per_group: bool = False,
    clique: bool = False,
    scale: float | None = None,
    encoding: str = "UTF-8",
    decimal: str | None = None,
) -> ProblemFile:
    """Read a plain or gzipped file in one of the formats of docs/formats.md.

    Parameters
    ----------
    format
        Such as ``"edges"``. By default it is recognised from the file's name and content.
    items
        A table of items with their scores and groups.
    exactly_one_per_group
        Whether each group of an items table needs an item, besides allowing only one.
    clique
        For an edge table: whether pairs that it does not list conflict.
    scale
        Reads an array file as embeddings, of which a pair scores `scale` times their dot product.
    encoding, decimal
        The encoding of tables and JSON, and ``"point"`` or ``"comma"`` where a table's numbers
        leave the decimal mark open.

    Raises
    ------
    InputError
        For a file that is missing, malformed, truncated or ambiguous, and for QAPLIB and
        multi-graph files, whose answers are not selections.
    """
    reading = Reading(format, items, exactly_one_per_group, clique, scale)
    source = read_any(path, reading, TableStyle(encoding, decimal))
    if not isinstance(source, ProblemFile):
        raise InputError(
            f"{path}: QAPLIB and multi-graph files hold no selection problem; "
            'the command "coterie solve" solves them'
        )
    return source


def read_any(
    path: str | os.PathLike[str], reading: Reading, style: TableStyle
) -> "ProblemFile | QuadraticAssignment | MultiCosts":
    """As `read_problem`, and also the files that ask for a permutation or for labels."""
    content, place = _content(path), str(path)
    if not content or content.isspace():
        raise InputError(f"{place}: the file is empty")
    format = _format(content, place, reading, style)
    if format == "qaplib" or (format == "dd" and dd.has_many_graphs(content)):
        from coterie.formats import multi_dd, qaplib  # Other formats start sooner without these.

        if reading.items is not None or reading.exactly_one_per_group:
            raise InputError(f"{place}: QAPLIB and multi-graph files take no items table or groups")
        parse = qaplib.parse if format == "qaplib" else multi_dd.parse
        return parse(content, place)
    return _selection(content, place, reading._replace(format=format), style)


def _format(content: bytes, place: str, reading: Reading, style: TableStyle) -> str:
    if reading.format is not None:
        format = one_of(reading.format, FORMATS, "format")
    else:
        format = recognise(content, place, style) if reading.scale is None else "features"
    if reading.clique and format not in ("edges", "dimacs"):
        raise InputError(
            Argument("clique"), f": expected an edge table, but {place} is read as {format}"
        )
    if reading.scale is not None and format != "features":
        raise InputError(
            Argument("scale"), f": expected embeddings, but {place} is read as {format}"
        )
    return format


def _selection(content: bytes, place: str, reading: Reading, style: TableStyle) -> ProblemFile:
    format, items, exactly_one, clique, scale = reading
    assert format is not None
    tables = [] if items is None else [_items(_content(items), str(items), style)]
    if format == "items":
        tables.insert(0, _items(content, place, style))
        problem = tables[0].blank_problem()
    elif format == "edges":
        table = read_table(content, place, style)
        problem = edges.parse(table, clique=clique, more_names=tables[0].names if tables else ())
    elif format == "matrix":
        problem = _matrix(content, place, style)
    elif format == "features":
        factor = 1.0 if scale is None else finite_number(scale, "scale")
        problem = embeddings.parse(content, place, factor)
    elif format == "json":
        problem = assembled(*storage.parse(content, place, style.encoding))
    else:
        problem = _PARSERS[format](content, place)
    sign = -1.0 if format in _MINIMISED else 1.0
    if exactly_one and not any(each.has_groups for each in tables):
        raise InputError('exactly_one_per_group: expected an items table with a "group" column')
    for each in tables:
        problem = each.apply(problem, sign, exactly_one=exactly_one)
    return ProblemFile(problem=problem, format=format, sign=sign)


def _content(path: str | os.PathLike[str]) -> bytes:
    content = files.read_bytes(path)
    if str(path).lower().endswith(_SPREADSHEETS):
        raise InputError(f"{path}: save the spreadsheet as CSV")
    return content


def _items(content: bytes, place: str, style: TableStyle) -> ItemsTable:
    return ItemsTable(read_table(content, place, style, most_rows=MAX_ITEMS))


def _matrix(content: bytes, place: str, style: TableStyle) -> Problem:
    if content.startswith(numpy_files.MAGIC):
        return numpy_files.parse(content, place)
    if matrix_market.MAGIC.match(content):
        return matrix_market.parse(content, place)
    return matrix_table.parse(read_table(content, place, style))

"""Opening a problem in any format."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from coterie import files
from coterie.errors import InputError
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
from coterie.problem import Problem, storage
from coterie.problem.arguments import MAX_ITEMS, finite_number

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


@dataclass(frozen=True)
class ProblemFile:
    """A problem, and how its values read in the file that it came from."""

    problem: Problem
    format: str
    sign: float
    """-1 where the file asks for a minimum, which `problem` holds negated; otherwise +1."""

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
    source = read_any(
        path,
        format,
        items=items,
        exactly_one_per_group=exactly_one_per_group,
        clique=clique,
        scale=scale,
        encoding=encoding,
        decimal=decimal,
    )
    if not isinstance(source, ProblemFile):
        raise InputError(
            f"{path}: QAPLIB and multi-graph files hold no selection problem; "
            'the command "coterie solve" solves them'
        )
    return source


def read_any(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    items: str | os.PathLike[str] | None = None,
    exactly_one_per_group: bool = False,
    clique: bool = False,
    scale: float | None = None,
    encoding: str = "UTF-8",
    decimal: str | None = None,
) -> "ProblemFile | QuadraticAssignment | MultiCosts":
    """As `read_problem`, and also the files that ask for a permutation or for labels."""
    style, place = TableStyle(encoding, decimal), str(path)
    content = _content(path)
    if not content or content.isspace():
        raise InputError(f"{place}: the file is empty")
    if format is None:
        format = recognise(content, place, style) if scale is None else "features"
    format = format.lower()
    if format not in FORMATS:
        raise InputError(f'format: expected one of {", ".join(FORMATS)}, found "{format}"')
    if clique and format not in ("edges", "dimacs"):
        raise InputError(f"clique: expected an edge table, but {place} is read as {format}")
    if scale is not None and format != "features":
        raise InputError(f"scale: expected embeddings, but {place} is read as {format}")
    if format == "qaplib" or (format == "dd" and dd.has_many_graphs(content)):
        from coterie.formats import multi_dd, qaplib  # Other formats start sooner without these.

        if items is not None or exactly_one_per_group:
            raise InputError(f"{place}: QAPLIB and multi-graph files take no items table or groups")
        return (
            qaplib.parse(content, place) if format == "qaplib" else multi_dd.parse(content, place)
        )

    listed = None
    if items is not None:
        listed = _items(_content(items), str(items), style)
    tables = [listed] if listed else []
    if format == "items":
        tables.insert(0, _items(content, place, style))
        problem = tables[0].blank_problem()
    elif format == "edges":
        table = read_table(content, place, style)
        problem = edges.parse(table, clique=clique, more_names=listed.names if listed else ())
    elif format == "matrix":
        problem = _matrix(content, place, style)
    elif format == "features":
        factor = 1.0 if scale is None else finite_number(scale, "scale")
        problem = embeddings.parse(content, place, factor)
    elif format == "json":
        problem = Problem._assemble(*storage.parse(content, place, style.encoding))
    else:
        problem = _PARSERS[format](content, place)
    sign = -1.0 if format in _MINIMISED else 1.0
    if exactly_one_per_group and not any(each.has_groups for each in tables):
        raise InputError('exactly_one_per_group: expected an items table with a "group" column')
    for each in tables:
        problem = each.apply(problem, sign, exactly_one=exactly_one_per_group)
    return ProblemFile(problem, format, sign)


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

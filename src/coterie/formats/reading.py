"""Opening a problem in any format."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from coterie._base import files
from coterie._base.arguments import MAX_ITEMS, check_item_count, finite_number, one_of
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.messages import located
from coterie._base.warnings import collected
from coterie.formats import dd, dimacs, edges, matrix_table, numpy_files, triplets
from coterie.formats.columns import Stated
from coterie.formats.items import ItemsTable
from coterie.formats.recognition import recognise
from coterie.formats.tables import TableStyle, read_table
from coterie.problem import Problem, assembled, storage
from coterie.problem.features import FeaturePairs
from coterie.problem.weights import PairObjective

if TYPE_CHECKING:
    from coterie.matching.cycles import MultiCosts
    from coterie.search.permutations import QuadraticAssignment

_PARSERS = {
    "dimacs": dimacs.parse_clique,
    "dimacs-mis": dimacs.parse_independent_set,
    "mdplib": triplets.parse_mdplib,
    "dd": dd.parse,
}
_FIXED_SIGNS = {"features": 1, "json": 1, "dimacs": 1, "dimacs-mis": 1, "dd": -1, "qaplib": -1}
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")

FORMATS = ("edges", "items", "matrix", "features", "qubo", *_PARSERS, "json", "qaplib")


class ReadOptions(NamedTuple):
    """What a file does not say of itself; as the arguments of `read_problem`."""

    format: str | None = None
    items: str | os.PathLike[str] | None = None
    exactly_one_per_group: bool = False
    clique: bool = False
    scale: float | None = None
    stated: Stated = Stated()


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
        -1 where a minimum is sought, for which `problem` holds the file's values negated; else +1.
    warnings
        The `CoterieWarning`s that reading the file gave.
    """

    problem: Problem
    format: str
    sign: float
    warnings: tuple[CoterieWarning, ...] = field(default=(), compare=False)

    def objective(self, value: float) -> float:
        """A value of `problem` in the file's own convention; never -0.0."""
        return self.sign * value + 0.0


def read_problem(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    items: str | os.PathLike[str] | None = None,
    name: str | None = None,
    score: str | None = None,
    group: str | Sequence[str] = (),
    weight: str | None = None,
    minimise: bool = False,
    maximise: bool = False,
    verbatim: bool = False,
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
    name, score, group, weight
        The columns of an items table, and that of an edge table's weights: a heading, a number
        from 1, or ``"none"``. `group` may be several.
    minimise, maximise
        What to seek. A column of costs, and most QUBO files, need one of them.
    verbatim
        Whether names and rows count as written, even where they look like slips or totals.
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
    stated = Stated.of(name, score, group, weight, minimise=minimise, maximise=maximise)
    options = ReadOptions(format, items, exactly_one_per_group, clique, scale, stated)
    source = read_any(path, options, TableStyle(encoding, decimal, verbatim))
    if not isinstance(source, ProblemFile):
        raise InputError(
            f"{path}: QAPLIB and multi-graph files hold no selection problem; "
            'the command "coterie solve" solves them'
        )
    return source


def read_any(
    path: str | os.PathLike[str], options: ReadOptions, style: TableStyle
) -> "ProblemFile | QuadraticAssignment | MultiCosts":
    """As `read_problem`, and also the files that ask for a permutation or for labels."""
    content, place = _content(path), str(path)
    if not content or content.isspace():
        raise InputError(f"{place}: the file is empty")
    format = _format(content, place, options, style)
    if format == "qaplib" or (format == "dd" and dd.has_many_graphs(content)):
        from coterie.formats import multi_dd, qaplib  # Other formats start sooner without these.

        if options.items is not None or options.exactly_one_per_group:
            raise InputError(f"{place}: QAPLIB and multi-graph files take no items table or groups")
        return (qaplib.parse if format == "qaplib" else multi_dd.parse)(content, place)
    with collected() as warnings:
        problem, sign = _selection(content, place, format, options, style)
    return ProblemFile(problem=problem, format=format, sign=sign, warnings=tuple(warnings))


def _format(content: bytes, place: str, options: ReadOptions, style: TableStyle) -> str:
    """As given, or as other arguments imply, or as recognised. Those arguments must suit it."""
    stated = options.stated
    needs = {"scale": "features"} if options.scale is not None else {}
    needs |= {"weight": "edges"} if stated.weight is not None else {}
    if options.items is None:
        needs |= {key: "items" for key in ("name", "score", "group") if getattr(stated, key)}
    if options.format is not None:
        format = one_of(options.format, FORMATS, "format")
    else:
        likely = next(iter(needs.values()), None)
        format = likely if likely == "features" else recognise(content, place, style, likely)
    needs |= {"clique": "edges"} if options.clique and format != "dimacs" else {}
    for argument, needed in needs.items():
        if format != needed:
            fault = f": for {needed} only, but {place} is read as {format}"
            raise InputError(Argument(argument), fault)
    if stated.sign not in (None, sign := _FIXED_SIGNS.get(format, stated.sign)):
        fixed = "maximised" if sign == 1 else "minimised"
        refused = Argument("minimise" if sign == 1 else "maximise")
        raise InputError(refused, f": a {format} file is always {fixed}")
    return format


def _selection(
    content: bytes, place: str, format: str, options: ReadOptions, style: TableStyle
) -> tuple[Problem, float]:
    """The problem to maximise, and the sign that its values have in the file."""
    stated, tables = options.stated, []
    if options.items is not None:
        table = read_table(_content(options.items), str(options.items), style, most_rows=MAX_ITEMS)
        tables.append(ItemsTable(table, stated, alone=False))
    sign = float(stated.sign or _FIXED_SIGNS.get(format, 1))
    if format == "items":
        table = read_table(content, place, style, most_rows=MAX_ITEMS)
        own = Stated(sign=stated.sign) if tables else stated
        tables.insert(0, ItemsTable(table, own, alone=True))
        if not (names := tuple(dict.fromkeys(tables[0].names))):
            raise InputError(f"{place}: expected items under the header, found none")
        problem = Problem(np.zeros(len(names)), names=names)
    elif format == "edges":
        graph, title = edges.parse(read_table(content, place, style), stated)
        if tables:
            graph = graph._replace(names=tables[0].joined(graph.names, title, place))
        check_item_count(len(graph.names), place)
        with located(place):
            problem = assembled(*graph.weights_and_rules(None, clique=options.clique), graph.names)
    elif format == "qubo":
        problem, sign = triplets.parse_qubo(content, place, stated.sign)
    elif format == "matrix":
        problem = _matrix(content, place, stated, style)
    elif format == "features":
        scale = 1.0 if options.scale is None else finite_number(options.scale, "scale")
        problem = numpy_files.parse_embeddings(content, place, scale)
    elif format == "json":
        problem = assembled(*storage.parse(content, place, style.encoding))
    else:
        problem = _PARSERS[format](content, place)
    if sign < 0:
        problem = _negated(problem)
    if options.exactly_one_per_group and not any(each.has_groups for each in tables):
        raise InputError(Argument("exactly_one_per_group"), ": expected an items table with groups")
    for each in tables:
        problem = each.apply(problem, sign, exactly_one=options.exactly_one_per_group)
    return problem, sign


def _negated(problem: Problem) -> Problem:
    assert isinstance(problem.objective, PairObjective)
    scores, pairs = problem.objective.scores, problem.objective.pairs
    assert not isinstance(pairs, FeaturePairs)
    objective = PairObjective.from_parts(0.0 - scores, pairs._replace(values=0.0 - pairs.values))
    return assembled(objective, problem.rules, problem.names)


def _content(path: str | os.PathLike[str]) -> bytes:
    content = files.read_bytes(path)
    if str(path).lower().endswith(_SPREADSHEETS):
        raise InputError(f"{path}: save the spreadsheet as CSV")
    return content


def _matrix(content: bytes, place: str, stated: Stated, style: TableStyle) -> Problem:
    if content.startswith(numpy_files.MAGIC):
        return numpy_files.parse_matrix(content, place)
    if triplets.MATRIX_MARKET.match(content):
        return triplets.parse_matrix_market(content, place)
    return matrix_table.parse(read_table(content, place, style), stated)

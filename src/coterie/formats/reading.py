"""Opening a problem in any format."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from coterie._base import files
from coterie._base.arguments import MAX_ITEMS, check_item_count, finite_number, item_scores, one_of
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.messages import located
from coterie._base.warnings import collected
from coterie.formats import dd, dimacs, edges, matrix_table, numpy_files, programs, triplets
from coterie.formats.columns import Stated
from coterie.formats.graphs import Goal, posed
from coterie.formats.items import ItemsTable, column_of
from coterie.formats.recognition import recognise
from coterie.formats.tables import Table, TableStyle, is_workbook, read_table
from coterie.formats.vectors import Vectors
from coterie.problem import Problem, assembled, storage
from coterie.problem.features import FeaturePairs
from coterie.problem.graph import Graph
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs

if TYPE_CHECKING:
    from coterie.matching.cycles import MultiCosts
    from coterie.search.permutations import QuadraticAssignment

FORMATS = (
    *("edges", "items", "matrix", "features", "qubo", "dimacs", "dimacs-mis", "pace", "gset"),
    *("mdplib", "dd", "lp", "mps", "json", "qaplib"),
)
_OWN_GOALS: dict[str, Goal] = {
    "dimacs": "clique",
    "dimacs-mis": "independent",
    "pace": "independent",
    "gset": "cut",
}
_GRAPHS = ("edges", "matrix", *_OWN_GOALS)
_ROWS = ("items", "features", "matrix")
_SUITED = {
    "clique": ("edges", "dimacs", "pace", "gset"),
    "cut": _GRAPHS,
    "independent": _GRAPHS,
    "spread": _ROWS,
    "cover": _ROWS,
}
"""The formats in which each goal can be sought."""
_FIXED_SIGNS = {"features": 1, "json": 1, "dimacs": 1, "dimacs-mis": 1, "dd": -1, "qaplib": -1}


class ReadOptions(NamedTuple):
    """What a file does not say of itself; as the arguments of `read_problem`."""

    format: str | None = None
    items: str | os.PathLike[str] | None = None
    exactly_one_per_group: bool = False
    clique: bool = False
    scale: float | None = None
    stated: Stated = Stated()
    cut: bool = False
    independent: bool = False
    spread: bool = False
    cover: bool = False
    metric: str | None = None
    columns: Sequence[str] = ()
    demand: str | None = None
    items_sheet: str | None = None

    @property
    def goal(self) -> Goal | None:
        return cast(Goal | None, next((goal for goal in _SUITED if getattr(self, goal)), None))

    def check(self) -> None:
        goals = [goal for goal in _SUITED if getattr(self, goal)]
        if len(goals := goals + ["scale"] * (self.scale is not None)) > 1:
            raise InputError("give ", Argument(goals[0]), " or ", Argument(goals[1]), ", not both")
        for argument in () if self.spread or self.cover else ("metric", "columns"):
            if getattr(self, argument):
                either = Argument("spread", True), " or ", Argument("cover", True)
                raise InputError(Argument(argument), " needs ", *either)
        if self.demand is not None and not self.cover:
            raise InputError(Argument("demand"), " needs ", Argument("cover", True))
        if self.spread and (self.stated.score or "none").lower() != "none":
            raise InputError(Argument("score"), ": a spread is worth its least distance alone")
        if self.items_sheet is not None and self.items is None:
            raise InputError(Argument("items_sheet"), " needs ", Argument("items"))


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
    offset
        The constant in the objective of an LP or MPS file, which `problem` leaves out; else 0.
    warnings
        The `CoterieWarning`s that reading the file gave.
    """

    problem: Problem
    format: str
    sign: float
    offset: float = 0.0
    warnings: tuple[CoterieWarning, ...] = field(default=(), compare=False)

    def objective(self, value: float) -> float:
        """A value of `problem` in the file's own convention; never -0.0."""
        return self.sign * value + self.offset + 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Source(ProblemFile):
    """Also what the problem was made from, for rules that name columns and for outputs."""

    tables: Sequence[ItemsTable] = ()
    vectors: Vectors | None = None


class _File:
    """A file's content. A workbook is parsed at once, since it cannot be sampled."""

    def __init__(self, path: str | os.PathLike[str], style: TableStyle) -> None:
        self.content, self.place, self.style = files.read_bytes(path), str(path), style
        workbook = is_workbook(self.content, self.place)
        self.sheet = read_table(self.content, self.place, style) if workbook else None
        self.is_array = not workbook and self.content.startswith(numpy_files.MAGIC)

    def table(self, **limit: int) -> Table:
        return self.sheet or read_table(self.content, self.place, self.style, **limit)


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
    cut: bool = False,
    independent: bool = False,
    scale: float | None = None,
    spread: bool = False,
    cover: bool = False,
    metric: str | None = None,
    columns: Sequence[str] = (),
    demand: str | None = None,
    sheet: str | None = None,
    items_sheet: str | None = None,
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
    clique, cut, independent
        What to seek in a graph: a clique, one side of a heaviest cut, or an independent set.
    scale
        Reads an array file as embeddings, of which a pair scores `scale` times their dot product.
    spread, cover, metric
        Reads rows of numbers, for `Problem.spread` or `Problem.cover`.
    columns, demand
        For those, a table's columns that distances are measured in, and that of a cover's demand.
    sheet, items_sheet
        The sheet of a workbook, by its name or its number from 1; and that of `items`, if another.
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
    options = ReadOptions(
        *(format, items, exactly_one_per_group, clique, scale, stated, cut, independent),
        *(spread, cover, metric),
        columns=[columns] if isinstance(columns, str) else list(map(str, columns)),
        demand=_text(demand),
        items_sheet=_text(items_sheet),
    )
    source = read_any(path, options, TableStyle(encoding, decimal, verbatim, _text(sheet)))
    if not isinstance(source, ProblemFile):
        raise InputError(
            f"{path}: QAPLIB and multi-graph files hold no selection problem; "
            'the command "coterie solve" solves them'
        )
    return ProblemFile(**{key: getattr(source, key) for key in ProblemFile.__annotations__})


def _text(title: object) -> str | None:
    return None if title is None else str(title)


def read_any(
    path: str | os.PathLike[str], options: ReadOptions, style: TableStyle
) -> "Source | QuadraticAssignment | MultiCosts":
    """As `read_problem`, and also the files that ask for a permutation or for labels."""
    options.check()
    file = _File(path, style)
    content, place = file.content, file.place
    if not content or content.isspace():
        raise InputError(f"{place}: the file is empty")
    format = _format(file, options)
    if format == "qaplib" or (format == "dd" and dd.has_many_graphs(content)):
        from coterie.formats import multi_dd, qaplib  # Other formats start sooner without these.

        if options.items is not None or options.exactly_one_per_group:
            raise InputError(f"{place}: QAPLIB and multi-graph files take no items table or groups")
        return (qaplib.parse if format == "qaplib" else multi_dd.parse)(content, place)
    with collected() as warnings:
        source = _selection(file, format, options)
    return replace(source, warnings=tuple(warnings))


def _format(file: _File, options: ReadOptions) -> str:
    """As given, or as other arguments imply, or as recognised. Those arguments must suit it."""
    stated, goal = options.stated, options.goal
    needs: dict[str, Sequence[str]] = {"scale": ["features"]} if options.scale is not None else {}
    needs |= {"weight": ["edges"]} if stated.weight is not None else {}
    needs |= {"columns": ["items"]} if options.columns else {}
    if options.items is None:
        needs |= {key: ["items"] for key in ("name", "score", "group") if getattr(stated, key)}
    likely = next((formats[0] for formats in needs.values()), None)
    if options.format is not None:
        format = one_of(options.format, FORMATS, "format")
    elif likely == "features" or (goal in ("spread", "cover") and file.is_array):
        format = "features"
    elif goal in ("spread", "cover"):
        format = "matrix" if options.metric == "precomputed" and not options.columns else "items"
    else:
        if goal in ("cut", "independent"):
            likely = likely or "graph"
        elif stated.others and options.items is None:
            likely = likely or "items"
        format = recognise(file.content, file.place, file.style, likely, file.sheet)
    if file.sheet and format not in ("edges", "items", "matrix"):
        raise InputError(f"{file.place}: a workbook holds edges, items or a matrix, not {format}")
    for argument, suited in (needs | ({goal: _SUITED[goal]} if goal else {})).items():
        if format not in suited:
            fault = f": for {', '.join(suited)} only, but {file.place} is read as {format}"
            raise InputError(Argument(argument), fault)
    fixed = (
        1 if goal == "spread" else None if goal in ("cut", "cover") else _FIXED_SIGNS.get(format)
    )
    _check_sign(stated, fixed, "a spread" if goal == "spread" else f"a {format} file")
    return format


def _check_sign(stated: Stated, sign: float | None, subject: str) -> None:
    if sign is not None and stated.sign not in (None, sign):
        refused = Argument("minimise" if sign == 1 else "maximise")
        raise InputError(refused, f": {subject} is always {'max' if sign == 1 else 'min'}imised")


def _selection(file: _File, format: str, options: ReadOptions) -> Source:
    goal = options.goal or _OWN_GOALS.get(format)
    stated, tables = _implied(options), []
    if options.items is not None:
        sheet = options.items_sheet or file.style.sheet
        style = replace(file.style, sheet=sheet, sheet_argument="items_sheet")
        table = _File(options.items, style).table(most_rows=MAX_ITEMS)
        tables.append(ItemsTable(table, stated, alone=False))
    if format == "items":
        unnamed = stated._replace(name=None, score="none" if goal == "spread" else None, group=())
        table = file.table(most_rows=MAX_ITEMS)
        tables.insert(0, ItemsTable(table, unnamed if tables else stated, alone=True))

    sign, offset, vectors = float(stated.sign or _FIXED_SIGNS.get(format, 1)), 0.0, None
    if goal in ("spread", "cover"):
        problem, vectors = _vectors(file, format, options.metric or "euclidean", tables)
    elif format == "qubo":
        problem, sign = triplets.parse_qubo(file.content, file.place, stated.sign)
    elif format in ("lp", "mps"):
        problem, own, offset = programs.parse(file.content, file.place, format, file.style.encoding)
        # Some programs write MPS files without their sense, which then reads as a minimum.
        _check_sign(stated, own if format == "lp" or own > 0 else None, "this model")
        sign = stated.sign or own
    else:
        problem = _problem(file, format, goal, options._replace(stated=stated), tables)
    if sign < 0:
        problem = _negated(problem)

    exactly_one = options.exactly_one_per_group
    if exactly_one and not any(each.has_groups for each in tables):
        raise InputError(Argument("exactly_one_per_group"), ": expected an items table with groups")
    for each in tables:
        problem = each.apply(problem, sign, exactly_one=exactly_one, add=goal == "cut")
    if vectors is not None and goal is not None:
        if options.demand is not None:
            each, column = column_of(tables, options.demand, "demand")
            vectors = vectors._replace(demand=each.numbers(column, problem.names))
        problem = vectors.posed(problem, goal, file.place)
    return Source(
        problem=problem, format=format, sign=sign, offset=offset, tables=tables, vectors=vectors
    )


def _implied(options: ReadOptions) -> Stated:
    """What the user stated, and what follows from the goal."""
    stated = options.stated
    if options.independent and stated.weight is None:
        return stated._replace(weight="none")
    if options.spread or options.cover:
        return stated._replace(
            score="none" if options.spread else stated.score,
            others=(*stated.others, *filter(None, [options.demand])),
            columns=tuple(options.columns),
        )
    return stated


def _problem(
    file: _File, format: str, goal: Goal | None, options: ReadOptions, tables: list[ItemsTable]
) -> Problem:
    content, place = file.content, file.place
    if format == "items":
        return _items(tables[0])
    if format == "edges":
        graph, title = edges.parse(file.table(), options.stated)
        if tables:
            graph = graph._replace(names=tables[0].joined(graph.names, title, place))
        check_item_count(len(graph.names), place)
        return posed(graph, goal, place)
    if format == "gset":
        return posed(triplets.parse_gset(content, place), goal, place)
    if format == "matrix":
        matrix = _matrix(file, options.stated)
        return matrix if goal is None else posed(_as_graph(matrix), goal, place)
    if format == "features":
        scale = 1.0 if options.scale is None else finite_number(options.scale, "scale")
        return numpy_files.parse_embeddings(content, place, scale)
    if format == "json":
        return assembled(*storage.parse(content, place, file.style.encoding))
    if goal is not None:
        return dimacs.parse(content, place, goal)
    return (dd.parse if format == "dd" else triplets.parse_mdplib)(content, place)


def _items(items: ItemsTable) -> Problem:
    if not items.table.rows:
        raise InputError(f"{items.table.place}: expected items under the header, found none")
    names = tuple(dict.fromkeys(items.names)) or range(len(items.table.rows))
    return Problem(np.zeros(len(names)), names=names)


def _vectors(
    file: _File, format: str, metric: str, tables: list[ItemsTable]
) -> tuple[Problem, Vectors]:
    """The items with their scores and groups, and their rows."""
    metric = one_of(metric, ("euclidean", "cosine", "precomputed"), "metric")
    if format == "items":
        table, measured = tables[0].table, tables[0].measured
        titles = [table.title(column) for column in measured]
        rows = table.numbers(measured)
        for row in np.flatnonzero(~rows.any(axis=1))[:1].tolist() if metric == "cosine" else ():
            fault = "a row of zeros has no direction; delete it, or use "
            table.refuse(row, fault, Argument("metric", "euclidean"))
        return _items(tables[0]), Vectors(rows, metric, titles)
    if format == "matrix" and not file.is_array:
        matrix = _matrix(file, Stated(sign=1))
        items = Problem(np.zeros(len(matrix)), names=matrix.names)
        return items, Vectors(_dense(matrix), metric)
    arrays = numpy_files.item_arrays(file.content, file.place)
    if (rows := arrays.pop("features")).ndim != 2:
        raise InputError(f"{file.place}: expected a row per item, found shape {rows.shape}")
    with located(file.place):
        scores = item_scores(arrays.pop("scores", np.zeros(len(rows))), len(rows), "scores")
        return Problem(scores, **arrays), Vectors(rows, metric)


def _pairs(problem: Problem) -> tuple[Floats, DensePairs | SparsePairs]:
    assert isinstance(problem.objective, PairObjective)
    assert not isinstance(problem.objective.pairs, FeaturePairs)
    return problem.objective.scores, problem.objective.pairs


def _negated(problem: Problem) -> Problem:
    scores, pairs = _pairs(problem)
    objective = PairObjective.from_parts(0.0 - scores, pairs._replace(values=0.0 - pairs.values))
    return assembled(objective, problem.rules, problem.names)


def _as_graph(matrix: Problem) -> Graph:
    """An edge for each pair that is not 0."""
    return Graph(matrix.names, *_pairs(matrix)[1].upper())


def _dense(matrix: Problem) -> Floats:
    diagonal, pairs = _pairs(matrix)
    square, (first, second, values) = np.diag(diagonal), pairs.upper()
    square[first, second] = square[second, first] = values
    return square


def _matrix(file: _File, stated: Stated) -> Problem:
    if file.is_array:
        return numpy_files.parse_matrix(file.content, file.place)
    if triplets.MATRIX_MARKET.match(file.content):
        return triplets.parse_matrix_market(file.content, file.place)
    return matrix_table.parse(file.table(), stated)

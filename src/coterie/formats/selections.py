"""From a file of known format, with its items table, to a selection problem."""

from dataclasses import replace

import numpy as np

from coterie._base.arguments import MAX_ITEMS, check_item_count, finite_number, item_scores, one_of
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError
from coterie._base.messages import located
from coterie.formats import dd, dimacs, edges, matrix_table, numpy_files, programs, triplets
from coterie.formats.columns import Stated
from coterie.formats.graphs import Goal, posed
from coterie.formats.items import ItemsTable, column_of
from coterie.formats.options import FIXED_SIGNS, OWN_GOALS, ReadOptions, check_sign
from coterie.formats.source import OpenFile, Source
from coterie.formats.vectors import Vectors
from coterie.problem import Problem, assembled, storage
from coterie.problem.features import FeaturePairs
from coterie.problem.graph import Graph
from coterie.problem.weights import DensePairs, PairObjective, SparsePairs


def parse_selection(file: OpenFile, format: str, options: ReadOptions) -> Source:
    goal = options.goal or OWN_GOALS.get(format)
    stated, tables = _implied(options), []
    if options.items is not None:
        sheet = options.items_sheet or file.style.sheet
        style = replace(file.style, sheet=sheet, sheet_argument="items_sheet")
        table = OpenFile(options.items, style).table(most_rows=MAX_ITEMS)
        tables.append(ItemsTable(table, stated, alone=False))
    if format == "items":
        unnamed = stated._replace(name=None, score="none" if goal == "spread" else None, group=())
        table = file.table(most_rows=MAX_ITEMS)
        tables.insert(0, ItemsTable(table, unnamed if tables else stated, alone=True))

    sign, offset, vectors = float(stated.sign or FIXED_SIGNS.get(format, 1)), 0.0, None
    if goal in ("spread", "cover"):
        problem, vectors = _vectors(file, format, options.metric or "euclidean", tables)
    elif format == "qubo":
        problem, sign = triplets.parse_qubo(file.content, file.place, stated.sign)
    elif format in ("lp", "mps"):
        problem, own, offset = programs.parse(file.content, file.place, format, file.style.encoding)
        # Some programs write MPS files without their sense, which then reads as a minimum.
        check_sign(stated, own if format == "lp" or own > 0 else None, "this model")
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
    file: OpenFile, format: str, goal: Goal | None, options: ReadOptions, tables: list[ItemsTable]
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
        parts = storage.parse(content, place, file.style.encoding)
        with located(place):
            return assembled(*parts)
    if goal is not None:
        return dimacs.parse(content, place, goal)
    return (dd.parse if format == "dd" else triplets.parse_mdplib)(content, place)


def _items(items: ItemsTable) -> Problem:
    if not items.table.rows:
        raise InputError(f"{items.table.place}: expected items under the header, found none")
    names = tuple(dict.fromkeys(items.names)) or range(len(items.table.rows))
    return Problem(np.zeros(len(names)), names=names)


def _vectors(
    file: OpenFile, format: str, metric: str, tables: list[ItemsTable]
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


def _matrix(file: OpenFile, stated: Stated) -> Problem:
    if file.is_array:
        return numpy_files.parse_matrix(file.content, file.place)
    if triplets.MATRIX_MARKET.match(file.content):
        return triplets.parse_matrix_market(file.content, file.place)
    return matrix_table.parse(file.table(), stated)

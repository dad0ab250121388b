"""Opening a problem in any format."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from coterie._base.errors import InputError
from coterie._base.warnings import collected
from coterie.formats import dd
from coterie.formats.columns import Stated
from coterie.formats.options import ReadOptions, chosen_format
from coterie.formats.selections import parse_selection
from coterie.formats.source import OpenFile, ProblemFile, Source
from coterie.formats.tables import TableStyle

if TYPE_CHECKING:
    from coterie.matching.cycles import MultiCosts
    from coterie.search.permutations import QuadraticAssignment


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
    """Read a problem from a plain or gzipped file, as ``coterie solve`` does.

    Parameters
    ----------
    format
        Such as ``"edges"``. By default it is recognised from the file's name and content.
    items
        A table of items with their scores and groups.
    name
        The items table's column of names: a heading, a number from 1, or ``"none"``.
    score
        Likewise, its column of scores.
    group
        Likewise, its column or columns of groups.
    weight
        Likewise, an edge table's column of weights.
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
    spread, cover
        Reads rows of numbers, for `Problem.spread` or `Problem.cover`.
    metric
        The metric of a spread or a cover.
    columns
        A table's columns that distances are measured in. They are not scaled.
    demand
        The column of a cover's demand.
    sheet, items_sheet
        The sheet of a workbook, by its name or its number from 1; and that of `items`, if another.
    encoding
        The encoding of tables and JSON.
    decimal
        ``"point"`` or ``"comma"``, where a table's numbers leave the decimal mark open.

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
    file = OpenFile(path, style)
    content, place = file.content, file.place
    if not content or content.isspace():
        raise InputError(f"{place}: the file is empty")
    format = chosen_format(file, options)
    if format == "qaplib" or (format == "dd" and dd.has_many_graphs(content)):
        from coterie.formats import multi_dd, qaplib  # Other formats start sooner without these.

        if options.items is not None or options.exactly_one_per_group:
            raise InputError(f"{place}: QAPLIB and multi-graph files take no items table or groups")
        return (qaplib.parse if format == "qaplib" else multi_dd.parse)(content, place)
    with collected() as warnings:
        source = parse_selection(file, format, options)
    return replace(source, warnings=tuple(warnings))

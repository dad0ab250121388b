"""A table of putative matches: a source point, a target point and perhaps a score on each row."""

import os
from dataclasses import replace

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie.formats import columns
from coterie.formats.cells import as_typed
from coterie.formats.names import NameLookup
from coterie.formats.tables import Table, TableStyle, heading, read_table
from coterie.matching.arguments import MAX_CANDIDATES
from coterie.problem.repeats import first_mentions

_SCORE = {"scores", "similarity", "weight", "confidence"}


def read_candidates(
    path: str | os.PathLike[str],
    style: TableStyle,
    source: NameLookup,
    target: NameLookup,
    title: str | None = None,
) -> tuple[Indices, Floats | None]:
    """The (k, 2) pairs, and any scores, of which higher is better. `title` names their column."""
    style = replace(style, sheet_argument="candidates_sheet")
    table = read_table(files.read_bytes(path), str(path), style, most_rows=MAX_CANDIDATES)
    table = table.without_title()
    header = table.find_header(
        lambda row: {"source", "target"} <= set(map(heading, table.rows[row]))
    )
    ends, score = [0, 1], 2 if table.width == 3 else None
    if header is not None:
        table = table.below(header)
        ends = [table.column(side) or 0 for side in ("source", "target")]
        # A table of saved pairs also has source_x, target_x and so on.
        used = [k for k, c in enumerate(table.header) if heading(c)[:6] in ("source", "target")]
        score = columns.of_numbers(table, "score", title, _SCORE | columns.costs(table), used)
    elif (table.width > 3 and title is None) or source.get(table.rows[0][0]) is None:
        raise InputError(
            f'{path}, line {table.lines[0]}: expected a header with "source", "target" and '
            'perhaps "score", or a source point, a target point and perhaps a score'
        )
    elif title is not None:
        score = columns.find(table, title, "score")
    pairs = np.column_stack([_points(table, ends[0], source), _points(table, ends[1], target)])
    if score is None:
        return pairs, None
    scores = table.numbers([score])[:, 0]

    def disagreement(early: int, late: int) -> str:
        return (
            f"{path}, line {table.lines[late]}: this pair has score {scores[late]:.16g} here "
            f"but {scores[early]:.16g} on line {table.lines[early]}"
        )

    kept = first_mentions(pairs[:, 0] << 32 | pairs[:, 1], scores, disagreement)
    return pairs[kept], scores[kept] * (-1 if columns.is_cost(table.title(score)) else 1)


def _points(table: Table, column: int, known: NameLookup) -> Indices:
    names, points = table.names(column), []
    try:
        for name in names:
            points.append(known.index(as_typed(name) if known.get(name) is None else name))
    except InputError as error:
        line = table.lines[len(points)]
        raise InputError(f"{table.place}, line {line}, {table.label(column)}: {error}") from error
    return np.array(points, np.int64)

"""A table of putative matches: a source point, a target point and perhaps a score on each row."""

import os

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie.formats.cells import as_typed
from coterie.formats.tables import Table, TableStyle, heading, read_table
from coterie.formats.typed_names import TypedNames
from coterie.matching.arguments import MAX_CANDIDATES
from coterie.problem.repeats import first_mentions


def read_candidates(
    path: str | os.PathLike[str], style: TableStyle, source: TypedNames, target: TypedNames
) -> tuple[Indices, Floats | None]:
    """The (k, 2) pairs, and their scores if the table has any."""
    table = read_table(files.read_bytes(path), str(path), style, most_rows=MAX_CANDIDATES)
    table = table.without_title()
    header = table.find_header(
        lambda row: {"source", "target"} <= set(map(heading, table.rows[row]))
    )
    ends, score = [0, 1], 2 if table.width == 3 else None
    if header is not None:
        table = table.below(header)
        ends = [table.column(side) or 0 for side in ("source", "target")]
        score = table.column("score", {"scores", "similarity", "weight", "confidence"})
        if score is None:
            table.warn_of_unused_numbers("score", ends)
    elif table.width > 3 or table.rows[0][0] not in source:
        raise InputError(
            f'{path}, line {table.lines[0]}: expected a header with "source", "target" and '
            'perhaps "score", or a source point, a target point and perhaps a score'
        )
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
    return pairs[kept], scores[kept]


def _points(table: Table, column: int, known: TypedNames) -> Indices:
    names, points = table.names(column), []
    try:
        for name in names:
            points.append(known.index(as_typed(name) if name not in known else name))
    except InputError as error:
        line = table.lines[len(points)]
        raise InputError(f"{table.place}, line {line}, {table.label(column)}: {error}") from error
    return np.array(points, np.int64)

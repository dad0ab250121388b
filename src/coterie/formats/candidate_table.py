"""A table of putative matches: a source point, a target point and perhaps a score on each row."""

import os

import numpy as np

from coterie import files
from coterie.errors import InputError
from coterie.formats.messages import located
from coterie.formats.tables import Table, TableStyle, heading, read_table
from coterie.formats.typed_names import TypedNames
from coterie.problem.arrays import Floats, Indices


def read_candidates(
    path: str | os.PathLike[str], style: TableStyle, source: TypedNames, target: TypedNames
) -> tuple[Indices, Floats | None]:
    """The (k, 2) pairs, and their scores if the table has any."""
    table = read_table(files.read_bytes(path), str(path), style).without_title()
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
    return pairs, None if score is None else table.numbers([score])[:, 0]


def _points(table: Table, column: int, known: TypedNames) -> Indices:
    names = table.names(column)
    for row in [row for row, name in enumerate(names) if name not in known][:1]:
        with located(f"{table.place}, line {table.lines[row]}, {table.label(column)}"):
            known.index(names[row])
    return np.array([known.index(name) for name in names], np.int64)

"""The matrix A in Matrix Market's ``.mtx`` format."""

import re

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.lines import Lines
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats

MAGIC = re.compile(rb"(\xef\xbb\xbf)?%%?MatrixMarket", re.IGNORECASE)

_BANNER = re.compile(
    r"%+matrixmarket matrix (coordinate|array) (real|double|integer|pattern) (general|symmetric)"
)


def parse(content: bytes, place: str) -> Problem:
    lines = Lines(content, place)
    if not (banner := _BANNER.fullmatch(" ".join(lines.text(0).lower().split()))):
        lines.refuse(0, "a real, integer or pattern matrix that is general or symmetric")
    storage, field, symmetry = banner.groups()
    rows = lines.other_than(b"")
    if storage == "array":
        graph = _dense(lines, rows, triangle=symmetry == "symmetric")
    else:
        graph = _sparse(lines, rows, pattern=field == "pattern")
    if symmetry == "general":
        keys, mirrors = graph.first << 32 | graph.second, graph.second << 32 | graph.first
        for k in np.flatnonzero(~np.isin(keys, mirrors) & (graph.weights != 0))[:1]:
            lines.refuse(rows[1 + k], "a symmetric matrix, with a mirror image of this entry")
    graph = without_repeats(graph, rows[1:], place)
    with located(place), np.errstate(over="ignore"):
        values = np.where(graph.first == graph.second, 1.0, 2.0) * graph.weights
        weights, rules = graph._replace(weights=values).weights_and_rules(None, clique=False)
    return assembled(weights, rules, graph.names)


def _sparse(lines: Lines, rows: Indices, *, pattern: bool) -> Graph:
    height, width, entry_count = lines.header(rows[:1], "# # #", "ROWS COLUMNS ENTRIES")
    names = _names(lines, rows[0], height, width, entry_count)
    records = lines.records(rows[1:], "ROW COLUMN" + " VALUE" * (not pattern))
    first, second = (records.indices(field, names, "indices") for field in (0, 1))
    if len(first) != entry_count:
        lines.refuse_count(entry_count, len(first), "entries")
    return Graph(names, first, second, np.ones(len(first)) if pattern else records.numbers(2))


def _dense(lines: Lines, rows: Indices, *, triangle: bool) -> Graph:
    height, width = lines.header(rows[:1], "# #", "ROWS COLUMNS")
    entry_count = width * (width + 1) // 2 if triangle else width**2
    names = _names(lines, rows[0], height, width, entry_count)
    values = lines.records(rows[1:], "VALUE").numbers(0)
    if len(values) != entry_count:
        lines.refuse_count(entry_count, len(values), "entries")
    columns, within = np.triu_indices(width, 0 if triangle else -width)
    return Graph(names, within, columns, values)


def _names(lines: Lines, row: int, height: int, width: int, entry_count: int) -> range:
    if height != width:
        raise InputError(
            f"{lines.place}, line {row + 1}: expected a square matrix, found {height} by {width}"
        )
    lines.check_claims(row, items=height, edges=entry_count)
    return range(1, height + 1)

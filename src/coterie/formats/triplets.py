"""Files of ``i j value`` lines under a header of counts: QUBO, Gset, MDPLIB, Matrix Market."""

import re

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.columns import SENSES
from coterie.formats.lines import Lines, Records
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import pair_keys, without_repeats

MATRIX_MARKET = re.compile(rb"(\xef\xbb\xbf)?%%?MatrixMarket", re.IGNORECASE)

_BANNER = re.compile(
    r"%+matrixmarket matrix (coordinate|array) (real|double|(?:unsigned-)?integer|pattern) "
    r"(general|symmetric|hermitian)"
)


def parse_qubo(content: bytes, place: str, sign: float | None) -> tuple[Problem, float]:
    """The problem of maximising x'Qx, and `sign` or else the sign that the layout implies."""
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    opening = lines.text(rows[0]).split() if len(rows) else []
    if opening[:1] == ["p"]:
        layout = "p qubo TOPOLOGY VARIABLES NODES COUPLERS"
        count, *parts = lines.header(rows[:1], r"p qubo \S+ # # #", layout)
        graph, records = _entries(lines, rows, range(count), sum(parts))
        firsts = np.unique(pair_keys(graph.first, graph.second), return_index=True)[1]
        records.require(np.isin(np.arange(sum(parts)), firsts), "a pair that no earlier line has")
        return _problem(graph, place, 1), sign or -1.0
    if len(opening) == 1:  # The OR-Library puts the number of problems first.
        if opening != ["1"]:
            lines.refuse(rows[0], "one problem; copy the one to solve under a line that says 1")
        rows, sign = rows[1:], sign or 1.0
    count, entry_count = lines.header(rows[:1], "# #", "VARIABLES ENTRIES")
    graph, _ = _entries(lines, rows, range(1, count + 1), entry_count)
    problem = _problem(without_repeats(graph, rows[1:], place), place, 2)
    if sign is None:
        doubt = "Biq Mac minimises a QUBO in this layout, and MQLib maximises it; say which with "
        raise InputError(f"{place}: {doubt}", *SENSES)
    return problem, sign


def parse_gset(content: bytes, place: str) -> Graph:
    """A graph in the layout of the max-cut benchmarks, with or without weights."""
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    count, edge_count = lines.header(rows[:1], "# #", "VERTICES EDGES")
    bare = len(rows) > 1 and len(lines.text(rows[1]).split()) == 2
    graph, records = _entries(lines, rows, range(1, count + 1), edge_count, pattern=bare)
    records.require(graph.first != graph.second, "two different vertices (is this a QUBO file?)")
    return without_repeats(graph._replace(weights=None) if bare else graph, rows[1:], place)


def parse_mdplib(content: bytes, place: str) -> Problem:
    """The problem of choosing exactly m items with the greatest sum of distances."""
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    count, size = lines.header(rows[:1], "# #", "ITEMS SIZE")
    lines.check_claims(rows[0], items=count, edges=(pair_count := count * (count - 1) // 2))
    graph, records = _entries(lines, rows, range(count), None)
    records.require(graph.first != graph.second, "two different items")
    graph = without_repeats(graph, rows[1:], place)
    if len(graph.first) != pair_count:
        lines.refuse_count(pair_count, len(graph.first), "pairs")
    return _problem(graph, place, 1).with_rules(size=size)


def parse_matrix_market(content: bytes, place: str) -> Problem:
    """The matrix that `scipy.io.mmread` gives: repeated entries add up.

    SciPy's own reader takes ``3,7`` for 3, and some malformed numbers crash the process.
    """
    lines = Lines(content, place)
    if not (banner := _BANNER.fullmatch(" ".join(lines.text(0).lower().split()))):
        lines.refuse(0, "a real, integer or pattern matrix that is general or symmetric")
    dense, field, general = banner[1] == "array", banner[2], banner[3] == "general"
    rows = lines.other_than(b"")
    layout = "ROWS COLUMNS" + " ENTRIES" * (not dense)
    height, width, *listed = lines.header(rows[:1], re.sub(r"\w+", "#", layout), layout)
    if height != width:
        lines.refuse(rows[0], "a square matrix")
    names = range(1, width + 1)
    if dense:
        count = width**2 if general else width * (width + 1) // 2
        records = _records(lines, rows, names, count, "VALUE")
        columns, within = np.triu_indices(width, -width if general else 0)
        graph = Graph(names, within, columns, records.numbers(0))
    else:
        graph, records = _entries(lines, rows, names, listed[0], pattern=field == "pattern")
    _, first, second, values = graph
    assert values is not None
    records.require((values % 1 == 0) | ("integer" not in field), "an integer, as the banner says")
    if general:
        slots = np.unique(pair_keys(first, second), return_inverse=True)[1]
        above, below = (
            np.bincount(slots, values * side) for side in (first < second, first > second)
        )
        records.require(
            np.isclose(above, below, 1e-12, 0)[slots],
            "a symmetric matrix (x'Ax stays the same if half of each pair goes in each triangle)",
        )
    return _problem(graph, place, 1 if general else 2)


def _records(lines: Lines, rows: Indices, names: range, count: int | None, layout: str) -> Records:
    """The lines under the header, which is the first of `rows` and may promise their `count`."""
    lines.check_claims(rows[0], items=names.stop - names.start, edges=count or 0)
    records = lines.records(rows[1:], layout)
    if count is not None and len(records.rows) != count:
        lines.refuse_count(count, len(records.rows), "entries")
    return records


def _entries(
    lines: Lines, rows: Indices, names: range, count: int | None, *, pattern: bool = False
) -> tuple[Graph, Records]:
    records = _records(lines, rows, names, count, "ROW COLUMN" + " VALUE" * (not pattern))
    first, second = (records.indices(field, names, "items") for field in (0, 1))
    values = np.ones(len(first)) if pattern else records.numbers(2)
    return Graph(names, first, second, values), records


def _problem(graph: Graph, place: str, times: int) -> Problem:
    """An entry off the diagonal counts so many `times`."""
    with located(place), np.errstate(over="ignore"):
        values = np.where(graph.first == graph.second, 1.0, times) * graph.weights
        weights, rules = graph._replace(weights=values).weights_and_rules(None, clique=False)
    return assembled(weights, rules, graph.names)

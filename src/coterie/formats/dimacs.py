"""DIMACS graphs, as text or binary, and PACE graphs, whose edges have no tag."""

import re

import numpy as np

from coterie._base import limits
from coterie._base.arrays import Floats, Rows
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats.graphs import Goal, posed
from coterie.formats.lines import Lines
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective

BINARY_START = re.compile(rb" *([0-9]{1,9}) *\r?\n(?=[cp]\s)")
"""A binary file opens with the length of its preamble, which is text."""

_DIGITS = b"0123456789"

MAX_BINARY_VERTICES = 20_000
"""Such a file has a bit for every pair, which takes a byte once it is read."""


def parse(content: bytes, place: str, goal: Goal) -> Problem:
    """The heaviest clique, cut or independent set."""
    if start := BINARY_START.match(content):
        end = start.end() + int(start[1])
        if len(content) < end:
            raise InputError(f"{place}, byte {len(content):,}: truncated inside the preamble")
        # The length becomes a blank line, so that messages count lines as an editor does.
        lines = Lines(b"\n" + content[start.end() : end] + b"\n", place)
        names, _ = _header(lines, b"pn")
        neighbours = _bitmap(content, end, len(names), place)
        scores = _vertex_weights(lines, names, 1.0)
        if goal != "clique":
            first, second = neighbours.pairs().T
            return posed(Graph(names, first, second, None), goal, place, scores)
        with located(place):
            weights = PairObjective.from_matrix(scores)
        return assembled(weights, Rules.none(len(names), neighbours), names)

    lines = Lines(content, place)
    tags = b"e" if len(lines.tagged(b"e")) or not len(lines.tagged(_DIGITS)) else _DIGITS
    names, edge_count = _header(lines, b"pn" + tags)
    graph = _edges(lines, tags, names, edge_count, edge_weights=goal != "independent")
    return posed(graph, goal, place, _vertex_weights(lines, names, float(graph.weights is None)))


def _header(lines: Lines, tags: bytes) -> tuple[range, int]:
    rows = lines.tagged(b"p")
    count, edge_count = lines.header(
        rows, "p (?i:edges?|col|clq|td|tw) # #", "p edge VERTICES EDGES"
    )
    lines.check_claims(rows[0], items=count, edges=edge_count)
    # Lines tagged d, v and x record how a generator made the graph.
    for row in lines.other_than(tags + b"dvx")[:1]:
        lines.refuse(row, f"a line that starts with one of c, {', '.join(tags.decode())}")
    return range(1, count + 1), edge_count


def _edges(lines: Lines, tags: bytes, names: range, edge_count: int, edge_weights: bool) -> Graph:
    rows, tagged = lines.tagged(tags), int(tags == b"e")
    weighted = edge_weights and len(rows) > 0 and len(lines.text(rows[0]).split()) > tagged + 2
    records = lines.records(rows, "e " * tagged + "VERTEX VERTEX" + " WEIGHT" * weighted)
    first, second = (records.indices(tagged + field, names, "vertices") for field in (0, 1))
    graph = Graph(names, first, second, records.numbers(tagged + 2) if weighted else None)
    graph = without_repeats(graph, rows, lines.place)

    # Some headers count each edge twice. A file cut in half rarely reaches the last vertex too.
    reaches_end = max(first.max(initial=-1), second.max(initial=-1)) == len(names) - 1
    doubled = edge_count == 2 * len(rows) and reaches_end and lines.ends_in_line_break
    if edge_count not in (len(rows), len(graph.first)) and not doubled:
        lines.refuse_count(edge_count, len(graph.first), "edges")
    if graph.weights is None:
        return graph
    return graph._replace(weights=np.where(graph.first == graph.second, 0.0, graph.weights))


def _vertex_weights(lines: Lines, names: range, default: float) -> Floats:
    rows = lines.tagged(b"n")
    records = lines.records(rows, "n VERTEX WEIGHT")
    vertices, values = records.indices(1, names, "a vertex"), records.numbers(2)
    without_repeats(Graph(names, vertices, vertices, values), rows, lines.place)
    # The header does not count these lines, so a cut among them shows only as an open last line.
    if 0 < len(rows) < len(names) and rows[-1] == len(lines) - 1 and not lines.ends_in_line_break:
        lines.refuse(rows[-1], "more vertex weights or a line break (is the file truncated?)")
    scores = np.full(len(names), default)
    scores[vertices] = values
    return scores


def _bitmap(content: bytes, offset: int, count: int, place: str) -> Rows:
    """Row i of the lower triangle takes ``i // 8 + 1`` bytes, most significant bit first."""
    limits.check(count, MAX_BINARY_VERTICES, "vertices in a binary file", place)
    blocks, rest = divmod(count, 8)
    size = offset + (4 * blocks + rest) * (blocks + 1)
    if len(content) < size or content[size:].strip():
        cause = "; the file looks truncated" if len(content) < size else ""
        raise InputError(
            f"{place}: expected {size:,} bytes for {count:,} vertices, "
            f"found {len(content):,}{cause}"
        )
    bits = np.bitwise_count(np.frombuffer(content, np.uint8, size - offset, offset))
    limits.check(int(bits.sum()), limits.MAX_EDGES, "edges", place)
    linked = np.zeros((count, count), bool)
    for row in range(count):
        packed = np.frombuffer(content, np.uint8, row // 8 + 1, offset)
        linked[row, :row] = linked[:row, row] = np.unpackbits(packed, count=row)
        offset += len(packed)
    columns = np.broadcast_to(np.arange(count, dtype=np.int32), linked.shape)[linked]
    return Rows(np.append(0, linked.sum(axis=1).cumsum()), columns)

"""Graph matching in the ``.dd`` format: the cheapest assignments that use each point once."""

import numpy as np

from coterie.errors import InputError
from coterie.formats.lines import Lines
from coterie.formats.messages import located
from coterie.problem import Problem
from coterie.problem.arrays import Indices
from coterie.problem.rules import Rules
from coterie.problem.weights import Weights


def parse(content: bytes, place: str) -> Problem:
    """The problem of maximising minus the cost. Its items are the assignments."""
    lines = Lines(content, place)
    for row in lines.tagged(b"g")[:1]:
        if lines.text(row).startswith("gm"):
            raise InputError(f"{place}, line {row + 1}: multi-graph matching is not supported")
    left_count, right_count, count, edge_count = lines.header(
        lines.tagged(b"p"), "p # # # #", "p LEFT RIGHT ASSIGNMENTS EDGES"
    )
    # Lines tagged i0, i1, n0 and n1 give positions and neighbours, which the costs already reflect.
    for row in lines.other_than(b"paein")[:1]:
        lines.refuse(row, "a line that starts with one of c, p, a, e")
    assignments = lines.records(lines.tagged(b"a"), "a ID LEFT RIGHT COST")
    edges = lines.records(lines.tagged(b"e"), "e ID ID COST")
    if len(assignments.rows) != count:
        lines.refuse_count(count, len(assignments.rows), "assignments")
    if len(edges.rows) != edge_count:
        lines.refuse_count(edge_count, len(edges.rows), "edges")

    names = range(count)
    _, order = np.unique(assignments.indices(1, names, "an id"), return_index=True)
    assignments.require(np.isin(np.arange(count), order), "an id that no earlier line has")
    left = assignments.indices(2, range(left_count), "a left point")[order]
    right = assignments.indices(3, range(right_count), "a right point")[order]
    first, second = (edges.indices(field, names, "ids") for field in (1, 2))
    scores, values = -assignments.numbers(4)[order], -edges.numbers(3)
    with located(place):
        weights = Weights.from_edges(scores, first, second, values)
    sets = _by_point(left, "left point") | _by_point(right, "right point")
    return Problem._assemble(weights, Rules.none(count).extended(at_most_one=sets), names)


def _by_point(points: Indices, side: str) -> dict[str, Indices]:
    order = np.argsort(points, kind="stable")
    used, starts = np.unique(points[order], return_index=True)
    sets = np.split(order, starts)[1:]
    return {f"{side} {point}": items for point, items in zip(used, sets, strict=True)}

"""Graph matching in the ``.dd`` format: the cheapest assignments that use each point once."""

import re
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.messages import located
from coterie.formats.lines import Lines
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective

_FIRST_LINE = re.compile(rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?[ \t]*(gm|[pae])[ \t]")


class Section(NamedTuple):
    """The problem between two graphs. Assignments are in the order of their ids."""

    sizes: tuple[int, int]
    pairs: Indices
    costs: Floats
    edges: Indices
    edge_costs: Floats


def has_many_graphs(content: bytes) -> bool:
    first = _FIRST_LINE.search(content)
    return first is not None and first[1] == b"gm"


def parse(content: bytes, place: str) -> Problem:
    """The costs as they are written, with the assignments as items."""
    section = read_section(Lines(content, place))
    count, (left, right), (first, second) = len(section.costs), section.pairs.T, section.edges.T
    with located(place):
        weights = PairObjective.from_edges(section.costs, first, second, section.edge_costs)
    sets = _by_point(left, "left point") | _by_point(right, "right point")
    return assembled(weights, Rules.none(count).extended(at_most_one=sets), range(count))


def read_section(lines: Lines) -> Section:
    rows = lines.tagged(b"p")
    left_count, right_count, count, edge_count = lines.header(
        rows, "p # # # #", "p LEFT RIGHT ASSIGNMENTS EDGES"
    )
    lines.check_claims(rows[0], items=count, edges=edge_count)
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
    ends = np.array([edges.indices(field, names, "ids") for field in (1, 2)]).T
    return Section(
        (left_count, right_count),
        np.column_stack([left, right]),
        assignments.numbers(4)[order],
        ends,
        edges.numbers(3).copy(),
    )


def _by_point(points: Indices, side: str) -> dict[str, Indices]:
    order = np.argsort(points, kind="stable")
    used, starts = np.unique(points[order], return_index=True)
    sets = np.split(order, starts)[1:]
    return {f"{side} {point}": items for point, items in zip(used, sets, strict=True)}

"""Multi-graph matching: a ``.dd`` section for each pair of graphs, after a line ``gm G H``."""

import itertools

import numpy as np

from coterie._base import limits
from coterie._base.arguments import MAX_ITEMS
from coterie._base.arrays import distinct
from coterie._base.errors import InputError
from coterie.formats import dd
from coterie.formats.lines import Lines
from coterie.matching.cycles import MultiCosts, PairCosts

MAX_GRAPHS = 1000
_LARGEST_TOTAL = 1e280


def parse(content: bytes, place: str) -> MultiCosts:
    """The sets are the graphs, by their ids."""
    lines = Lines(content, place)
    openings = lines.records(lines.tagged(b"g"), "gm GRAPH GRAPH")
    ends = np.column_stack([openings.indices(k, range(MAX_GRAPHS), "graphs") for k in (1, 2)])
    openings.require(ends[:, 0] != ends[:, 1], "two different graphs")
    firsts = np.unique(np.sort(ends), axis=0, return_index=True)[1]
    openings.require(np.isin(np.arange(len(ends)), firsts), "a pair that no earlier line has")
    for row in lines.other_than(b"")[:1]:
        if not len(ends) or row < openings.rows[0]:
            lines.refuse(row, '"gm GRAPH GRAPH"')

    sizes, costs = [0] * (int(ends.max()) + 1), {}
    spans = itertools.pairwise([*openings.rows.tolist(), len(lines)])
    for (g, h), (opening, end) in zip(ends.tolist(), spans, strict=True):
        part = lines.between(opening + 1, end)
        if not len(part.tagged(b"p")):
            lines.refuse(opening, 'a section with a line "p LEFT RIGHT ASSIGNMENTS EDGES"')
        section = dd.read_section(part)
        # Writers count a graph's points per section, up to the last one that is assigned there.
        sizes[g], sizes[h] = max(sizes[g], section.sizes[0]), max(sizes[h], section.sizes[1])
        _check(section, sizes, f"{place}, line {opening + 1}")
        costs[g, h] = PairCosts(*section[1:])
    return MultiCosts(sizes, costs)


def _check(section: dd.Section, sizes: list[int], place: str) -> None:
    limits.check(sum(sizes) * len(sizes), MAX_ITEMS, "points times graphs", place)
    if len(distinct(section.pairs[:, 0] << 32 | section.pairs[:, 1])) < len(section.pairs):
        raise InputError(f"{place}: this section assigns the same two points twice")
    with np.errstate(over="ignore"):
        if np.abs(section.costs).sum() + np.abs(section.edge_costs).sum() > _LARGEST_TOTAL:
            raise InputError(f"{place}: costs too large; their sizes must sum to under 1e280")

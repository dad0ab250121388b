"""MDPLIB files: choose exactly m items with the greatest sum of distances."""

from coterie._base.messages import located
from coterie.formats.lines import Lines
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats


def parse(content: bytes, place: str) -> Problem:
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    count, size = lines.header(rows[:1], "# #", "ITEMS SIZE")
    pair_count = count * (count - 1) // 2
    lines.check_claims(rows[0], items=count, edges=pair_count)
    names = range(count)

    records = lines.records(rows[1:], "ITEM ITEM DISTANCE")
    first, second = (records.indices(field, names, "items") for field in (0, 1))
    records.require(first != second, "two different items")
    graph = without_repeats(Graph(names, first, second, records.numbers(2)), records.rows, place)
    if len(graph.first) != pair_count:
        lines.refuse_count(pair_count, len(graph.first), "pairs")
    with located(place):
        weights, rules = graph.weights_and_rules(None, clique=False)
    return assembled(weights, rules.extended(size=size), names)

"""QUBO files as in the OR-Library: minimise x'Qx, given one triangle of Q."""

import numpy as np

from coterie._base.messages import located
from coterie.formats.lines import Lines
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats


def parse(content: bytes, place: str) -> Problem:
    """The problem of maximising -x'Qx."""
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    count, entry_count = lines.header(rows[:1], "# #", "VARIABLES ENTRIES")
    lines.check_claims(rows[0], items=count, edges=entry_count)
    names = range(1, count + 1)

    records = lines.records(rows[1:], "ROW COLUMN WEIGHT")
    first, second = (records.indices(field, names, "variables") for field in (0, 1))
    if len(first) != entry_count:
        lines.refuse_count(entry_count, len(first), "entries")
    graph = without_repeats(Graph(names, first, second, records.numbers(2)), records.rows, place)
    with located(place), np.errstate(over="ignore"):
        values = np.where(graph.first == graph.second, -1.0, -2.0) * graph.weights
        weights, rules = graph._replace(weights=values).weights_and_rules(None, clique=False)
    return assembled(weights, rules, names)

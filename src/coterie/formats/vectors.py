"""Rows of numbers to spread or to cover: an array file, columns of a table, or distances."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from coterie._base.errors import Argument, InputError
from coterie._base.messages import located, shown
from coterie.formats import columns
from coterie.formats.tables import Table
from coterie.problem import Problem, assembled
from coterie.problem.weights import PairObjective


class Vectors(NamedTuple):
    rows: Any
    """One row per item, (n, d); for the metric "precomputed", the distances."""
    metric: str
    titles: Sequence[str] = ()
    demand: Any = None

    def posed(self, items: Problem, goal: str, place: str) -> Problem:
        """The spread or the cover, with the names, rules and scores of `items`."""
        assert isinstance(items.objective, PairObjective)
        with located(place):
            if goal == "spread":
                made = Problem.spread(self.rows, metric=self.metric)
            else:
                scores = items.objective.scores if items.objective.scores.any() else None
                made = Problem.cover(
                    self.rows, metric=self.metric, demand=self.demand, scores=scores
                )
        return assembled(made.objective, items.rules, items.names)


def named_columns(table: Table, titles: Sequence[str]) -> list[int]:
    """Each title is a column, or a span of them as ``FIRST:LAST``."""
    if not titles:
        numeric = [k for k in range(len(table.header)) if columns.holds_numbers(table, k)]
        there = f"; there are numbers in {columns.listed(table, numeric)}" if numeric else ""
        named = f"{table.place}: name the columns that distances are measured in with "
        raise InputError(named, Argument("columns", ...), there)
    found: list[int] = []
    for title in titles:
        ends = [title] if columns.matching(table, title) else title.split(":", 1)
        span = [columns.required(table, end.strip(), "columns") for end in ends]
        found += range(min(span), max(span) + 1)
    for column in sorted(k for k in set(found) if found.count(k) > 1):
        raise InputError(Argument("columns"), f": {shown(table.title(column))} is named twice")
    return found

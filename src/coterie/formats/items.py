"""The items table: a name on each row, with its score and its groups."""

import logging
import re

from coterie.errors import InputError
from coterie.formats import spelling
from coterie.formats.messages import located, shown
from coterie.formats.tables import Table, heading
from coterie.formats.typed_names import TypedNames
from coterie.problem import Problem
from coterie.problem.weights import Weights

_NAME = {"name", "names", "item", "id", "node", "vertex"}
_SCORE = {"score", "scores", "weight", "value"}
_GROUP = re.compile(r"groups?\d*")
"""No synonyms: a column such as "team", kept for other reasons, must not become a hard rule."""

_log = logging.getLogger("coterie")


class ItemsTable:
    """Scores and groups to lay over a problem in any format."""

    def __init__(self, table: Table) -> None:
        header = table.find_header(lambda row: _header_score(table.rows[row]))
        if header is None:
            table.refuse(0, 'expected a header with "name", and perhaps "score" and "group"')
        self._table = table = table.below(header)
        self._score = table.column("score", _SCORE)
        self._groups = [k for k, cell in enumerate(table.header) if _GROUP.fullmatch(heading(cell))]
        name = table.column("name", _NAME)
        if name is None and 0 in (self._score, *self._groups):
            raise InputError(f'{table.place}: expected a column called "name"')
        self.names = table.names(name or 0)
        self._warn_of_surprises(name or 0)

    def apply(self, problem: Problem, sign: float) -> Problem:
        """`problem` with these groups, and with these scores, times `sign`, in place of its own."""
        table, items = self._table, self._items(problem)
        weights, rules = problem._weights, problem._rules
        if self._score is not None:
            given = [row for row, cell in enumerate(table.cells(self._score)) if cell]
            values = table.subset(given).numbers([self._score])[:, 0]
            scores = weights.scores.copy()
            scores[[items[row] for row in given]] = sign * values
            with located(table.place):
                weights = Weights.from_parts(scores, weights.pairs)
        for column in self._groups:
            labels: list[str | None] = [None] * len(problem)
            for item, label in zip(items, table.cells(column), strict=True):
                labels[item] = label or None
            spelling.warn_of_lookalikes(table.cells(column), "groups", table.place)
            rules = rules.extended(groups=labels)
        return Problem._assemble(weights, rules, problem.names)

    def _warn_of_surprises(self, name_column: int) -> None:
        table = self._table
        if self._score is None and not self._groups and len(table.header) > 1:
            message = '%s: no column is called "score" or "group", so only the names are used'
            _log.warning(message, table.place)
        elif self._score is None:
            table.warn_of_unused_numbers("score", used=(name_column, *self._groups))
        elif self.names and heading(self.names[-1]) in ("total", "sum"):
            message = '%s, line %d: "%s" is read as an item; delete the row if it is a sum'
            _log.warning(message, table.place, table.lines[-1], self.names[-1])

    def _items(self, problem: Problem) -> list[int]:
        table, known = self._table, TypedNames(problem.names)
        rows: dict[int, int] = {}
        for row, name in enumerate(self.names):
            try:
                earlier = rows.setdefault(known.index(name), row)
            except InputError as error:
                table.refuse(row, str(error))
            if earlier != row:
                table.refuse(row, f"{shown(name)} is already on line {table.lines[earlier]}")
        return list(rows)


def _header_score(cells: list[str]) -> int:
    words = list(map(heading, cells))
    return sum(word in _NAME or word in _SCORE or bool(_GROUP.fullmatch(word)) for word in words)

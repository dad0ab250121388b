"""The items table: a name on each row, with its score and its groups."""

import logging
import re
from dataclasses import replace

import numpy as np

from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie.formats import spelling
from coterie.formats.tables import Table, has_headings, heading, is_numeric, is_untitled
from coterie.formats.typed_names import TypedNames
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective

_NAME = {"name", "names", "item", "id", "node", "vertex"}
_SCORE = {"score", "scores", "weight", "value"}
_GROUP = re.compile(r"groups?\d*")
"""No synonyms: a column such as "team", kept for other reasons, must not become a hard rule."""

_log = logging.getLogger("coterie")


class ItemsTable:
    """Scores and groups, as a problem of their own or to lay over one in any format."""

    def __init__(self, table: Table) -> None:
        header = _header(table)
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

    @property
    def has_groups(self) -> bool:
        return any(any(self._table.cells(column)) for column in self._groups)

    def blank_problem(self) -> Problem:
        """These items with no scores, pairs or rules."""
        names, place = tuple(dict.fromkeys(self.names)), self._table.place
        if not names:
            raise InputError(f"{place}: expected items under the header, found none")
        spelling.warn_of_lookalikes(names, "items", place)
        weights = PairObjective.from_matrix(np.zeros(len(names)))
        return assembled(weights, Rules.none(len(names)), names)

    def apply(self, problem: Problem, sign: float, *, exactly_one: bool) -> Problem:
        """`problem` with these groups, and with these scores, times `sign`, in place of its own."""
        table, items = self._table, self._items(problem)
        weights, rules = problem.objective, problem.rules
        assert isinstance(weights, PairObjective)
        if self._score is not None:
            given = [row for row, cell in enumerate(table.cells(self._score)) if cell]
            values = table.subset(given).numbers([self._score])[:, 0]
            scores = weights.scores.copy()
            scores[[items[row] for row in given]] = sign * values
            with located(table.place):
                weights = PairObjective.from_parts(scores, weights.pairs)
        for column in self._groups:
            labels: list[str | None] = [None] * len(problem)
            for item, label in zip(items, table.cells(column), strict=True):
                labels[item] = label or None
            spelling.warn_of_lookalikes(table.cells(column), "groups", table.place)
            spelling.warn_of_missing_groups(table.cells(column), table.place)
            rules = rules.extended(groups=labels)
        if exactly_one:
            exact = rules.sets.exact.copy()
            exact[len(problem.rules.sets.exact) :] = True
            rules = replace(rules, sets=rules.sets._replace(exact=exact))
        return assembled(weights, rules, problem.names)

    def _warn_of_surprises(self, name_column: int) -> None:
        table = self._table
        used = {name_column, self._score, *self._groups}
        if is_untitled(table.header[0]) and all(map(str.isdecimal, table.cells(0))):
            used.add(0)
        ignored = [
            table.label(column)
            for column, title in enumerate(table.header)
            if column not in used and (title or any(table.cells(column)))
        ]
        if ignored:
            message = '%s: ignored %s; scores go under "score", and groups under "group"'
            _log.warning(message, table.place, ", ".join(ignored))
        if self._score is not None:
            spelling.warn_of_total(self.names, table.lines, table.place)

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


def has_own_header(table: Table) -> bool:
    """Whether the header is that of an items table, and leaves no room for pairs."""
    if (header := _header(table)) is None:
        return False
    cells = table.rows[header]
    words = [heading(cell) for cell in cells if not is_untitled(cell)]
    # A matrix may have an item called "value", and a list of pairs one called "group 1".
    titles = set(map(heading, cells))
    later = (row for row in table.rows[header + 1 :] if not has_headings(row, titles))
    below = {cell for row in later for cell in row}
    kinds = [word in _SCORE or bool(_GROUP.fullmatch(word)) for word in words]
    if not below.isdisjoint(filter(None, cells)) or not any(kinds):
        return False
    if _NAME.isdisjoint(words):
        return len(cells) > 1 and not {"score", "group"}.isdisjoint(words[:2])
    return any(kinds[:2]) or any(map(_GROUP.fullmatch, words))


def could_be_meant(table: Table) -> bool:
    """Whether no name of the first column recurs, and it is headed "name" or stands by groups."""
    header, *rows = table.without_title().rows[_header(table.without_title()) or 0 :]
    names, seconds = {row[0] for row in rows}, {cell for row in rows for cell in row[1:2]}
    grouped = len(header) > 2 and not is_numeric(header[2]) and 1 < len(seconds) < len(rows)
    # A weight is an edge's usual heading, and a score an item's.
    grouped = grouped and heading(header[2]) not in ("weight", "w")
    headed = heading(header[0]) in _NAME or (grouped and not is_untitled(header[0]))
    return headed and len(names) == len(rows) and names.isdisjoint(seconds)


def _header(table: Table) -> int | None:
    return table.find_header(lambda row: _header_score(table.rows[row]))


def _header_score(cells: list[str]) -> int:
    words = list(map(heading, cells))
    return sum(word in _NAME or word in _SCORE or bool(_GROUP.fullmatch(word)) for word in words)

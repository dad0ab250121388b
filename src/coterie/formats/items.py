"""The items table: a name on each row, with its score and its groups."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie._base.messages import located, shown
from coterie._base.warnings import warn
from coterie.formats import columns, vectors
from coterie.formats.columns import Stated
from coterie.formats.names import (
    VERBATIM,
    NameLookup,
    check_spellings,
    folded,
    group_labels,
    misspelt,
)
from coterie.formats.summaries import without_summary
from coterie.formats.tables import Table, has_headings, heading, is_numeric, is_untitled
from coterie.problem import Problem, assembled
from coterie.problem.names import Names
from coterie.problem.weights import PairObjective

_NAME = {"name", "names", "item", "id", "node", "vertex"}
_SCORE = {"score", "scores", "weight", "value"}
_GROUP = re.compile(r"groups?\d*")
"""No synonyms: a column such as "team", kept for other reasons, must not become a hard rule."""


class ItemsTable:
    """Scores and groups, `alone` as a problem of their own, or to lay over one in any format."""

    rows: Indices
    """After `apply`: each item's row, or -1."""

    def __init__(self, table: Table, stated: Stated, *, alone: bool) -> None:
        titles = [stated.name, stated.score, *stated.group, *stated.others]
        header = header_row(
            table, [*titles, *(t for c in stated.columns or () for t in c.split(":"))]
        )
        if header is None and any(map(is_numeric, (table := table.without_title()).rows[0])):
            table.refuse(0, 'expected a header, such as "name,score,group"')
        table, geometric = table.below(header or 0), stated.columns is not None
        measured = alone and stated.columns is not None
        self.measured = vectors.named_columns(table, stated.columns or ()) if measured else []
        others = {k for title in stated.others for k in columns.matching(table, title)}
        groups = [columns.find(table, title, "group") for title in stated.group]
        usual = [k for k, cell in enumerate(table.header) if _GROUP.fullmatch(heading(cell))]
        for column in () if groups else others.intersection(usual):
            columns.ask(table, "group", f"{table.label(column)} may also allow one item per label")
        self._groups = [k for k in dict.fromkeys(groups) if k is not None] if groups else usual
        score = None if stated.score is None else columns.find(table, stated.score, "score")
        taken = [score, *self._groups, *others, *self.measured]
        name = (optional_names if measured else _name_column)(table, stated.name, taken)
        used = [
            k for k in (name, *self._groups, *(usual if score is None else ())) if k is not None
        ]
        if geometric and stated.score is None:
            score = None if (score := table.column("score")) in taken else score
        else:
            score = _score_column(table, stated, used, others, alone=alone)
        columns.check_sense(table, score, stated)
        numbers = [] if score is None else [score]
        self.table = table = without_summary(table, [0, name or 0], numbers)
        self._score, self._stated, self.name = score, stated, name
        self.names = [] if name is None else table.names(name)
        # An empty score counts 0, so an unknown cost would be free, and a footnote an item.
        if alone and score is not None and table.rows:
            footnote = [-1] if len(table.rows[-1]) == 1 else []
            (table if stated.sign == -1 else table.subset(footnote)).numbers([score])
        check_spellings(table, self.names)
        if not geometric:
            self._check_unused([name, score, *self._groups, *others])

    @property
    def has_groups(self) -> bool:
        return any(any(self.table.cells(column)) for column in self._groups)

    def joined(self, paired: Names, title: str, place: str) -> tuple[str, ...]:
        """The names in an edge table and then the new ones. `title` heads its weights."""
        table, names = self.table, tuple(dict.fromkeys([*map(str, paired), *self.names]))
        unlisted = sorted(set(names).difference(self.names))
        # An unlisted item may be a listed one in another spelling, and would escape its group.
        if unlisted and not self.has_groups and len(names) == len(paired):
            unlisted = misspelt(unlisted, self.names)
        if unlisted and not table.verbatim:
            raise InputError(
                f"{table.place}: no row for {_some(unlisted)} of {place}"
                + f", which has no {_some(names[len(paired) :])}" * (len(names) > len(paired))
                + "; correct the spelling or add a row, whose other cells may be empty",
                *VERBATIM,
            )
        if self._score is not None and self._stated.score is None and columns.is_cost(title):
            doubt = f"{table.label(self._score)} would be added to the {shown(title)} of {place}"
            columns.ask(table, "score", doubt)
        return names

    def apply(self, problem: Problem, sign: float, *, exactly_one: bool, add: bool) -> Problem:
        """`problem` with these groups, and these scores times `sign`.

        The scores replace the problem's own, unless they are to `add` to them.
        """
        table, items = self.table, self._items(problem)
        self.rows = np.full(len(problem), -1)
        self.rows[items] = np.arange(len(items))
        weights, rules = problem.objective, problem.rules
        if self._score is not None:
            if not isinstance(weights, PairObjective):
                fault = f"{table.place}: a saved spread or cover takes no new scores; give "
                raise InputError(fault, Argument("score", "none"))
            given = [row for row, cell in enumerate(table.cells(self._score)) if cell]
            values = table.subset(given).numbers([self._score])[:, 0]
            scores, scored = weights.scores.copy(), [items[row] for row in given]
            scores[scored] = sign * values + add * scores[scored]
            with located(table.place):
                weights = PairObjective.from_parts(scores, weights.pairs)
        for column in self._groups:
            rules = rules.extended(groups=self.labels(column))
        if exactly_one:
            exact = rules.sets.exact.copy()
            exact[len(problem.rules.sets.exact) :] = True
            rules = replace(rules, sets=rules.sets._replace(exact=exact))
        return assembled(weights, rules, problem.names)

    def labels(self, column: int) -> list[str | None]:
        """Each item's label in a column, or None."""
        labels = [*group_labels(self.table, column), None]
        return [labels[row] for row in self.rows.tolist()]

    def numbers(self, column: int, names: Names) -> Floats:
        """Each item's number in a column, in which none may be missing."""
        for item in np.flatnonzero(self.rows < 0)[:1]:
            wanted = f"a number in {self.table.label(column)} for {shown(str(names[item]))}"
            raise InputError(f"{self.table.place}: expected {wanted}, found no such row")
        return self.table.numbers([column])[:, 0].take(self.rows)

    def _check_unused(self, used: list[int | None]) -> None:
        """Refuse a table whose groups seem to be under another heading; else name what is left."""
        table, stated = self.table, self._stated
        titled = range(columns.first_titled(table), len(table.header))
        unused = [k for k in titled if k not in used and any(table.cells(k))]
        unused = [k for k in unused if heading(table.header[k]) not in columns.ROW_IDS]
        if not unused or stated.group:
            return
        idle = self._score is None and stated.score is None and not stated.others
        if not self._groups and (idle or any("group" in table.title(k).lower() for k in unused)):
            columns.ask(table, "group", f"the groups could be in {columns.listed(table, unused)}")
        if stated.score is None:
            warn(f"{table.place}: nothing is read from {columns.listed(table, unused)}")

    def _items(self, problem: Problem) -> list[int]:
        if self.name is None:
            return list(range(len(problem)))
        table, known = self.table, NameLookup(problem.names)
        rows: dict[int, int] = {}
        for row, name in enumerate(self.names):
            try:
                earlier = rows.setdefault(known.index(name), row)
            except InputError as error:
                table.refuse(row, *error.parts)
            if earlier != row:
                fault = f"{shown(name)} is already on line {table.lines[earlier]}"
                table.refuse(row, f"{fault}; for another column, give ", Argument("name", ...))
        return list(rows)


def column_of(tables: Sequence[ItemsTable], title: str, argument: str) -> tuple[ItemsTable, int]:
    """The one table that has this column, and the column."""
    if not tables:
        remedy = ": names a column of an items table; give one with ", Argument("items", ...)
        raise InputError(Argument(argument), *remedy)
    having = [each for each in tables if columns.matching(each.table, title)] or [tables[0]]
    if len(having) > 1:
        both = " and ".join(each.table.place for each in having)
        raise InputError(Argument(argument), f": {shown(title)} is a column of both {both}")
    return having[0], columns.required(having[0].table, title, argument)


def _score_column(
    table: Table, stated: Stated, used: list[int], others: set[int], *, alone: bool
) -> int | None:
    """A budget's costs are not taken for the scores, unless they are headed as such."""
    synonyms = _SCORE | (columns.costs(table) if alone else set())
    costs = [k for k in sorted(others) if heading(table.title(k)) not in _SCORE - {"weight"}]
    if stated.score is None:
        used = [*used, *costs]
    score = columns.of_numbers(table, "score", stated.score, synonyms, used)
    numeric = [k for k in costs if columns.holds_numbers(table, k)]
    if alone and score is None and stated.score is None and numeric:
        columns.ask(table, "score", f"the score could be in {columns.listed(table, numeric)}")
    return score


def optional_names(table: Table, title: str | None, used: list[int | None]) -> int | None:
    """Rows of numbers need no names, so a column of text gives them only if they are distinct."""
    if title is not None:
        return columns.find(table, title, "name")
    if (name := table.column("name", _NAME, "name")) is not None:
        return name
    free = (k for k in range(len(table.header)) if k not in used)
    for column in (k for k in free if not columns.holds_numbers(table, k)):
        cells = table.cells(column)
        return column if all(cells) and len(set(map(folded, cells))) == len(cells) else None
    return None


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(shown, names[:5])) + f" and {len(names) - 5:,} more" * (len(names) > 5)


def _name_column(table: Table, title: str | None, used: list[int | None]) -> int:
    """As stated, or by its heading, or else the first, unless that numbers the rows."""
    if title is not None and (name := columns.find(table, title, "name")) is not None:
        return name
    if (name := table.column("name", _NAME, "name")) is not None:
        return name
    free = [k for k, c in enumerate(table.header) if k not in used and heading(c) not in _SCORE]
    texts = [k for k in free if not columns.holds_numbers(table, k)]
    if 0 in free and (0 in texts or not texts):
        return 0
    if texts[:1] == [columns.first_titled(table)]:
        return texts[0]
    distinct = [k for k in texts if len(set(table.cells(k))) == len(table.rows)]
    if 0 in used and len(distinct) == 1:
        return distinct[0]
    doubt = f"cannot tell the names among {columns.listed(table, range(len(table.header)))}"
    raise InputError(f"{table.place}: {doubt}; give ", Argument("name", ...))


def has_own_header(table: Table) -> bool:
    """Whether the header is that of an items table, and leaves no room for pairs."""
    if (header := header_row(table)) is None:
        return False
    cells = table.rows[header]
    words = [heading(cell) for cell in cells if not is_untitled(cell)]
    words = words[1:] if words[1:2] == ["name"] and words[0] in columns.LABELS else words
    # A matrix may have an item called "value", and a list of pairs one called "group 1".
    titles = set(map(heading, cells))
    later = (row for row in table.rows[header + 1 :] if not has_headings(row, titles))
    below = {cell for row in later for cell in row}
    kinds = [w in _SCORE or columns.is_cost(w) or bool(_GROUP.fullmatch(w)) for w in words]
    if not below.isdisjoint(filter(None, cells)) or not any(kinds):
        return False
    if _NAME.isdisjoint(words):
        return len(cells) > 1 and not {"score", "group"}.isdisjoint(words[:2])
    return any(kinds[:2]) or any(map(_GROUP.fullmatch, words))


def could_be_meant(table: Table) -> bool:
    """Whether the first two columns could be names and a property of each."""
    header, *rows = table.without_title().rows[header_row(table.without_title()) or 0 :]
    firsts, seconds = ({cell for row in rows for cell in row[k : k + 1]} for k in (0, 1))
    # A weight is an edge's usual heading, and a score an item's.
    scored = len(header) > 2 and not is_numeric(header[2]) and not is_untitled(header[0])
    scored = scored and heading(header[2]) not in ("weight", "w") and len(firsts) > 1
    numbers = all(map(is_numeric, seconds)) and not any(map(is_numeric, firsts)) and len(rows) > 1
    headed = heading(header[0]) in _NAME or scored or numbers
    return headed and len(rows) in (len(firsts), len(seconds)) and firsts.isdisjoint(seconds)


def header_row(table: Table, stated: Sequence[str | None] = ()) -> int | None:
    known = _NAME | _SCORE | {heading(title) for title in stated if title and not title.isdecimal()}

    def is_known(cell: str) -> bool:
        return heading(cell) in known or bool(_GROUP.fullmatch(heading(cell)))

    return table.find_header(lambda row: sum(map(is_known, table.rows[row])))

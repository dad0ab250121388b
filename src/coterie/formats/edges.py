"""Edge tables: two names and perhaps a weight on each row."""

import logging
import re
import string
from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np

from coterie._base.arguments import check_item_count
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.formats import spelling
from coterie.formats.tables import Table, has_headings, heading, is_numeric, is_untitled
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats

_STEMS = ("item", "name", "node", "vertex", "person", "id")
_SOURCE = {"source", "from", "src", "first"} | {stem + end for stem in _STEMS for end in "1a"}
_TARGET = {"target", "to", "dst", "second"} | {stem + end for stem in _STEMS for end in "2b"}
_WEIGHT = {"weight", "weights", "score", "value", "similarity", "affinity", "strength", "distance"}

_ATTRIBUTES = re.compile(r" \{(\}$|'[^']*':)")

HEADINGS_REMEDY = 'call its columns "source", "target" and "weight"'

_log = logging.getLogger("coterie")


def parse(table: Table, *, clique: bool, more_names: Sequence[str] = ()) -> Problem:
    """Items come in order of first mention, then those of `more_names` that have no edge."""
    table, source, target, weight = _layout(table)
    ends = list(chain.from_iterable(zip(table.names(source), table.names(target), strict=True)))
    position = {name: item for item, name in enumerate(dict.fromkeys([*ends, *more_names]))}
    if not position:
        raise InputError(f"{table.place}: expected pairs under the header, found none")
    check_item_count(len(position), table.place)
    spelling.warn_of_lookalikes(position, "items", table.place)
    spelling.warn_of_mismatch(set(ends), more_names, table.place)

    first, second = np.array([position[name] for name in ends], np.int64).reshape(-1, 2).T
    values = None if weight is None else table.numbers([weight])[:, 0]
    graph = Graph(tuple(position), first, second, values)
    graph = without_repeats(graph, np.array(table.lines) - 1, table.place)
    with located(table.place):
        return assembled(*graph.weights_and_rules(None, clique=clique), graph.names)


def known_header(table: Table) -> int | None:
    """The row that names the columns in the usual words."""

    def score(row: int) -> int:
        words = set(map(heading, table.rows[row]))
        # In a table of items called node1, node2 and node3, the first row is no header.
        later = (
            cells for cells in table.rows[row + 1 : row + 20] if not has_headings(cells, words)
        )
        below = {_stem(cell) for cells in later for cell in cells[:2]}
        ends = words & _SOURCE and words & _TARGET
        named = bool(ends) and not any(_stem(word) in below for word in words & (_SOURCE | _TARGET))
        weighed = any(heading(cell) in _WEIGHT for cell in table.rows[row][2:])
        numbers = any(map(is_numeric, table.rows[row][2:3]))
        return 0 if numbers and not words & _WEIGHT else 2 * named + weighed

    return table.find_header(score)


def names_both_ends(table: Table) -> bool:
    """Whether a header says which columns hold the two items of a pair."""
    header = known_header(table)
    words = set() if header is None else set(map(heading, table.rows[header]))
    return bool(words & _SOURCE and words & _TARGET)


def has_attributes(table: Table) -> bool:
    """Whether rows end in a Python dictionary, as NetworkX writes them by default."""
    return bool(_ATTRIBUTES.search(" ".join(table.rows[0])))


def _stem(cell: str) -> str:
    return heading(cell).rstrip(string.digits)


def _layout(table: Table) -> tuple[Table, int, int, int | None]:
    """The rows of pairs, and the columns of source, target and weight."""
    if has_attributes(table):
        table.refuse(
            0,
            "expected a weight, found NetworkX attributes in braces; "
            "write the file with write_weighted_edgelist, or with data=False",
        )
    header = known_header(table)
    if header is None:
        # A title may hold a separator.
        headed = filter(_has_other_header, (table.without_title(), table.without_title(3)))
        if (found := next(headed, None)) is None:
            return _by_position(table.without_title())
        table = found
    table = table.below(header or 0)
    source, target = table.column("source", _SOURCE), table.column("target", _TARGET)
    weight = table.column("weight", _WEIGHT)
    if source is None or target is None:
        source = 0 if _is_stacked(table.header) else len(list(takewhile(is_untitled, table.header)))
        third = source + 2
        more_numbers = weight is None and any(map(is_numeric, table.cells(third + 1)))
        if weight not in (None, third) or third >= len(table.header) or more_numbers:
            raise InputError(f"{table.place}: cannot tell which column is which; {HEADINGS_REMEDY}")
        return table, source, source + 1, third
    if weight is None:
        table.warn_of_unused_numbers("weight", used=(source, target))
    return table, source, target, weight


def _has_other_header(table: Table) -> bool:
    """Whether the first row is a header, though not in the usual words."""
    first = table.rows[0]
    if is_untitled(first[0]):
        numbered = first[1:] == list(map(str, range(len(first) - 1)))
        return numbered or _is_stacked(first) or not is_numeric(first[-1])
    return _stands_apart(table) and len(first) > 2 and bool(first[2]) and not is_numeric(first[2])


def _is_stacked(header: list[str]) -> bool:
    """Whether it is that of a pandas matrix after ``stack``, whose two indices are the pair."""
    return len(header) == 3 and not any(header[:2])


def _stands_apart(table: Table) -> bool:
    """Whether there are more rows, and none has a name from the first."""
    later = {cell for row in table.rows[1:] if row != table.rows[0] for cell in row[:2]}
    return len(table.rows) > 1 and later.isdisjoint(table.rows[0][:2])


def _by_position(table: Table) -> tuple[Table, int, int, int | None]:
    like_header = table.width == 2 and not any(map(is_numeric, table.rows[0]))
    gaps = np.diff(table.lines[:3])
    like_title = len(gaps) == 2 and gaps[0] > gaps[1]
    if (like_header or like_title) and _stands_apart(table):
        message = '%s, line %d: read as a pair; a header must say "source" and "target"'
        _log.warning(message, table.place, table.lines[0])
    for row, cell in enumerate(table.cells(3)):
        if is_numeric(cell):
            table.refuse(row, "either number could be the weight; add a header that names it")
    return table, 0, 1, 2 if table.width > 2 else None

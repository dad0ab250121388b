"""Edge tables: two names and perhaps a weight on each row."""

import re
import string
from itertools import chain

import numpy as np

from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie.formats import columns
from coterie.formats.columns import Stated
from coterie.formats.names import VERBATIM, check_spellings
from coterie.formats.summaries import without_summary
from coterie.formats.tables import Table, has_headings, heading, is_numeric, is_untitled
from coterie.problem.graph import Graph
from coterie.problem.repeats import without_repeats

_STEMS = ("item", "name", "node", "vertex", "person", "id")
_SOURCE = {"source", "from", "src", "first"} | {stem + end for stem in _STEMS for end in "1a"}
_TARGET = {"target", "to", "dst", "second"} | {stem + end for stem in _STEMS for end in "2b"}
_WEIGHT = {"weight", "weights", "score", "value", "similarity", "affinity", "strength", "distance"}

_ATTRIBUTES = re.compile(r" \{(\}$|'[^']*':)")

HEADINGS = 'for pairs, call the columns "source", "target" and "weight"'
REMEDY = f"{HEADINGS}; for items, name their scores with ", Argument("score", ...)


def parse(table: Table, stated: Stated) -> tuple[Graph, str]:
    """The pairs, with items in order of first mention, and the heading of their weights."""
    graph, table, title = rows(table, stated)
    return without_repeats(graph, np.array(table.lines) - 1, table.place), title


def rows(table: Table, stated: Stated) -> tuple[Graph, Table, str]:
    """The same with an edge for each row, repeated or not, and the table of those rows."""
    table, source, target, weight = _layout(table, stated.weight)
    columns.check_sense(table, weight, stated)
    table = without_summary(table, [source, target], [] if weight is None else [weight])
    ends = list(chain.from_iterable(zip(table.names(source), table.names(target), strict=True)))
    position = {name: item for item, name in enumerate(dict.fromkeys(ends))}
    if not position:
        raise InputError(f"{table.place}: expected pairs under the header, found none")
    check_spellings(table, position)

    first, second = np.array([position[name] for name in ends], np.int64).reshape(-1, 2).T
    values = None if weight is None else table.numbers([weight])[:, 0]
    graph = Graph(tuple(position), first, second, values)
    return graph, table, "" if weight is None else table.title(weight)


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
        plain = {"source", "target"} <= words
        return 0 if numbers and not (plain or words & _WEIGHT) else 2 * named + weighed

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


def _layout(table: Table, title: str | None) -> tuple[Table, int, int, int | None]:
    """The rows of pairs, and the columns of source, target and weight."""
    if has_attributes(table):
        remedy = "write the file with write_weighted_edgelist, or with data=False"
        table.refuse(0, f"expected a weight, found NetworkX attributes in braces; {remedy}")
    if (header := known_header(table)) is None:
        # A title may hold a separator.
        headed = filter(_has_other_header, (table.without_title(), table.without_title(3)))
        if (found := next(headed, None)) is None:
            return _by_position(table.without_title(), title)
        table = found
    table = table.below(header or 0)
    source, target = table.column("source", _SOURCE), table.column("target", _TARGET)
    synonyms = _WEIGHT | columns.costs(table)
    if source is not None and target is not None:
        weight = columns.of_numbers(table, "weight", title, synonyms, (source, target))
        return table, source, target, weight

    # Under other headings, the pair stands in the first two columns, and next to its numbers.
    source = 0 if _is_stacked(table.header) else columns.first_titled(table)
    third = source + 2
    synonyms |= {heading(table.title(third))} - columns.LABELS
    beside = columns.holds_numbers(table, third) or table.width == 2 or title is not None
    in_front = heading(table.title(source)) in columns.LABELS and len(table.header) > third + 1
    if beside and not in_front and (third < len(table.header) or not source):
        weight = columns.of_numbers(table, "weight", title, synonyms, range(third))
        if all(columns.holds_numbers(table, k) for k in range(third, weight or third)):
            return table, source, source + 1, weight
    doubt = f"cannot tell the pair among {columns.listed(table, range(len(table.header)))}"
    raise InputError(f"{table.place}: {doubt}; ", *REMEDY)


def _has_other_header(table: Table) -> bool:
    """Whether the first row is a header, though not in the usual words."""
    first, later = table.rows[0], [cell for row in table.rows[1:50] for cell in row[:2]]
    if is_untitled(first[0]):
        numbered = first[1:] == list(map(str, range(len(first) - 1)))
        return numbered or _is_stacked(first) or not is_numeric(first[-1])
    if first == ["0", "1", "2"][: table.width]:  # These are pandas's default headings.
        return bool(later) and not any(map(is_numeric, later))
    if table.width == 2:
        return bool(later) and all(map(is_numeric, later)) and not any(map(is_numeric, first))
    return _names_occur_once(table) and any(c and not is_numeric(c) for c in first[2:3])


def _is_stacked(header: list[str]) -> bool:
    """Whether it is that of a pandas matrix after ``stack``, whose two indices are the pair."""
    return len(header) == 3 and not any(header[:2])


def _names_occur_once(table: Table) -> bool:
    """Whether there are more rows, and none has a name from the first."""
    later = {cell for row in table.rows[1:] if row != table.rows[0] for cell in row[:2]}
    return len(table.rows) > 1 and later.isdisjoint(table.rows[0][:2])


def _by_position(table: Table, title: str | None) -> tuple[Table, int, int, int | None]:
    first, gaps = table.rows[0], np.diff(table.lines[:3])
    like_header = table.width == 2 and not any(map(is_numeric, first))
    like_title = len(gaps) == 2 and gaps[0] > gaps[1]
    if (like_header or like_title) and not table.verbatim and _names_occur_once(table):
        doubt = f"{shown(', '.join(first))} may be a heading or a pair; {HEADINGS}"
        table.refuse(0, doubt, *VERBATIM)
    if title is not None:
        return table, 0, 1, columns.of_numbers(table, "weight", title, (), (0, 1))
    for row, cells in enumerate(table.rows if table.width > 3 else ()):
        if any(map(is_numeric, cells[3:])):
            doubt = "either number could be the weight; give its column's number with "
            table.refuse(row, doubt, Argument("weight", ...))
    return table, 0, 1, 2 if table.width > 2 else None

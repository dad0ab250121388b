"""Which column of a table is which: by the user's word, by a known heading, or not at all."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple, NoReturn

from coterie._base.errors import Argument, InputError
from coterie._base.messages import shown
from coterie.formats.tables import Table, heading, is_numeric, is_untitled

ROW_IDS = {"id", "index"}
LABELS = ROW_IDS | {"nr", "no", "year", "date", "timestamp"}
"""Headings of numbers that are no rival to a likely score."""
SENSES = Argument("minimise", True), " or ", Argument("maximise", True)

_COST = re.compile(
    r"cost(?!um)|price|penalt|distance|dissimil|kosten|preis|coût|prix|precio|custo\b|entfernung"
    r"|\b(expense|fee|spend|loss|losses|risk|error|rmse|mse|residual|rank|ranking|conflict|energy"
    r"|dist|length|km|mile|time|duration|delay|latency|hour|minute|min|second|dauer|zeit)s?\b"
)
_QUANTITY = re.compile(r"(?:[A-Z]{3} |\W*)\d[\d.,\s]*\D{0,12}")
"""A number with a currency or a unit."""


class Stated(NamedTuple):
    """What the user said that a file means; as the arguments of `read_problem`."""

    name: str | None = None
    score: str | None = None
    group: tuple[str, ...] = ()
    weight: str | None = None
    sign: float | None = None
    """-1 to minimise and +1 to maximise."""
    others: tuple[str, ...] = ()
    """Whichever of these are columns of the items table hold costs, labels or demand."""
    columns: tuple[str, ...] | None = None
    """For a spread or a cover, the columns that distances are measured in."""

    @classmethod
    def of(
        cls, name: Any, score: Any, group: Any, weight: Any, *, minimise: bool, maximise: bool
    ) -> "Stated":
        if minimise and maximise:
            raise InputError("give ", *SENSES, ", not both")
        groups = [group] if isinstance(group, str | int) else group or ()
        name, score, weight = (None if k is None else str(k) for k in (name, score, weight))
        return cls(name, score, tuple(map(str, groups)), weight, maximise - minimise or None)


def matching(table: Table, title: str) -> set[int]:
    """The columns with this heading or this number from 1."""
    found = {k for k, cell in enumerate(table.header) if cell == title}
    if not found and (wanted := heading(title)):
        # A colon parts a column from a label, so "group:2" is not the column "group 2".
        alike = (k for k, cell in enumerate(table.header) if heading(cell) == wanted)
        found = {k for k in alike if ":" not in title or ":" in table.header[k]}
    if title.isdecimal() and len(title) < 9 and 0 < int(title) <= table.width:
        found.add(int(title) - 1)
    return found


def find(table: Table, title: str, argument: str) -> int | None:
    """The column with this heading or this number from 1, or None for the word "none"."""
    none = title.lower() == "none" and not matching(table, title)
    return None if none else required(table, title, argument)


def required(table: Table, title: str, argument: str) -> int:
    if len(found := matching(table, title)) == 1:
        return found.pop()
    fault = "could be either of several columns" if found else "is no column"
    there = listed(table, range(max(table.width, len(table.header))))
    raise InputError(Argument(argument), f": {shown(title)} {fault} of {table.place}: {there}")


def of_numbers(
    table: Table, role: str, title: str | None, synonyms: Collection[str], used: Collection[int]
) -> int | None:
    """The column that is stated, or headed `role`, or is a synonym with no rival beside it."""
    if title is not None:
        if (column := find(table, title, role)) in used:
            raise InputError(Argument(role), f": {shown(title)} has another use in {table.place}")
        return column
    unused = {k: heading(cell) for k, cell in enumerate(table.header) if k not in used}
    found = [k for k in unused if unused[k] == role]
    if not found:
        found = [k for k in unused if unused[k] in synonyms]
        ignored = LABELS if found else ROW_IDS
        others = (k for k in unused if k not in found and unused[k] not in ignored)
        found += [k for k in others if k >= first_titled(table) and holds_numbers(table, k)]
    if len(found) > 1 or (found and unused[found[0]] not in (role, *synonyms)):
        ask(table, role, f"the {role} could be in {listed(table, sorted(found))}")
    return found[0] if found else None


def ask(table: Table, role: str, doubt: str) -> NoReturn:
    remedy = "; name the column with ", Argument(role, ...), ", or give ", Argument(role, "none")
    raise InputError(f"{table.place}: {doubt}", *remedy)


def is_cost(title: str) -> bool:
    """Whether a heading names something of which less is usually better."""
    return bool(_COST.search(re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]", " ", title).casefold()))


def costs(table: Table) -> set[str]:
    return {heading(title) for title in table.header if is_cost(title)}


def check_sense(table: Table, column: int | None, stated: Stated) -> None:
    """Refuse to maximise a column of costs unless the user said so."""
    if stated.sign is None and column is not None and is_cost(table.title(column)):
        doubt = f"{table.label(column)} may be better low or high; say which with "
        raise InputError(f"{table.place}: {doubt}", *SENSES)


def first_titled(table: Table) -> int:
    """The first column with a heading. Any before it are an index, as pandas writes one."""
    return next((k for k, cell in enumerate(table.header) if not is_untitled(cell)), 0)


def holds_numbers(table: Table, column: int) -> bool:
    cells = list(filter(None, table.cells(column)))[:1000]
    numbers = [is_numeric(cell) or bool(_QUANTITY.fullmatch(cell)) for cell in cells]
    return 2 * sum(numbers) >= len(cells) and any(re.search(r"\d", cell) for cell in cells)


def listed(table: Table, columns: Iterable[int]) -> str:
    labels = [table.label(column).removeprefix("column ") for column in columns]
    return f"column{'s' * (len(labels) > 1)} {', '.join(labels[:20])}{', ...' * (len(labels) > 20)}"

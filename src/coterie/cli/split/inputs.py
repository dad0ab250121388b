"""Who is to be split: a table of people, or the scores of their pairs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from coterie._base.arguments import MAX_ITEMS, one_of
from coterie._base.errors import Argument, InputError
from coterie._base.limits import LimitError
from coterie._base.warnings import warn
from coterie.cli.flags import comma_separated
from coterie.formats import columns, edges
from coterie.formats.items import ItemsTable, header_row
from coterie.formats.options import ReadOptions
from coterie.formats.people import People
from coterie.formats.recognition import recognise
from coterie.formats.selections import parse_selection
from coterie.formats.source import OpenFile
from coterie.formats.tables import Table, TableStyle, read_top
from coterie.formats.tables.table import TITLE_ROWS
from coterie.problem.names import Names
from coterie.problem.teams import Within
from coterie.problem.weights import PairObjective

_FORMATS = ("items", "edges", "matrix", "mdplib")
_REMEDY = "for a table of people, name its columns with --balance"


class Roster(NamedTuple):
    names: Names
    tables: Sequence[ItemsTable]
    attributes: dict[str, Any]
    pairs: Within | None = None
    sign: float = 1.0
    """-1 where the least sum is sought, for which `pairs` holds the file's scores negated."""

    @property
    def is_one_sided(self) -> bool:
        """Whether nothing weighs more teams against fewer."""
        values = self.pairs.pairs.values if self.pairs else None
        return values is None or not values.min(initial=0) < 0 < values.max(initial=0)


def read_roster(
    path: str, options: ReadOptions, style: TableStyle, titles: tuple[list[str], list[str]]
) -> Roster:
    """`titles` are those of ``--balance`` and of ``--balance-counts``."""
    options.check()
    file, stated = OpenFile(path, style), options.stated
    if not file.content or file.content.isspace():
        raise InputError(f"{file.place}: the file is empty")
    format = None if options.format is None else one_of(options.format, _FORMATS, "format")
    paired = options.items is not None or stated.weight is not None or stated.sign is not None
    if any(titles) or format == "items":
        if paired or format not in (None, "items"):
            raise InputError(
                "give a table of people or pair scores, not both; "
                "beside pair scores, --items and --quota keep counts even"
            )
        return _people(file, options, titles)
    if format is None and options.items is None and (stated.name or stated.others):
        format = "items"
    format = format or _recognised(file, "edges" if stated.weight is not None else None)
    if format == "items" and not paired:
        warn(f"{file.place}: nothing is balanced; name columns with ", Argument("balance", ...))
        return _people(file, options, titles)
    if format not in _FORMATS[1:]:
        raise InputError(f"{file.place}: expected pair scores, found a file of the format {format}")
    return _pairs(file, format, options)


def _recognised(file: OpenFile, likely: str | None) -> str:
    remedy = f"{_REMEDY}, and for pair scores give --format edges or matrix"
    doubt = InputError(f"{file.place}: cannot tell what it holds; {remedy}")
    try:
        format = recognise(file.content, file.place, file.style, likely, file.sheet)
    except InputError as error:
        if isinstance(error, LimitError) or "cannot tell" not in str(error):
            raise
        top = _top(file)
        if top.width == 1 and header_row(top) is not None:
            return "items"
        raise doubt from error
    if format == "edges" and likely is None:
        top = _top(file)
        # Two columns of a wide table that share no name are more likely attributes than pairs.
        if top.width > 3 and not edges.names_both_ends(top):
            table = file.table()
            if set(table.cells(0)).isdisjoint(table.cells(1)):
                raise doubt
    return format


def _top(file: OpenFile) -> Table:
    return file.sheet or read_top(file.content, file.place, file.style, TITLE_ROWS)


def _people(file: OpenFile, options: ReadOptions, titles: tuple[list[str], list[str]]) -> Roster:
    stated, typed = options.stated, [*titles[0], *titles[1]]
    parts = [part for text in typed for part in comma_separated(text)]
    people = People(file.table(most_rows=MAX_ITEMS), stated.name, [*typed, *parts, *stated.others])

    def listed(texts: list[str]) -> list[str]:
        """A text that is no column's title may list several."""
        whole = {text: [text] for text in texts if columns.matching(people.table, text)}
        return [t for text in texts for t in whole.get(text) or comma_separated(text) or [text]]

    return Roster(people.distinct_names(), [people], people.attributes(*map(listed, titles)))


def _pairs(file: OpenFile, format: str, options: ReadOptions) -> Roster:
    stated = options.stated._replace(score="none", group=("none",))
    try:
        source = parse_selection(file, format, options._replace(stated=stated))
    except InputError as error:
        guessed = format == "edges" and not options.format and not options.items
        if not guessed or isinstance(error, LimitError) or edges.names_both_ends(_top(file)):
            raise
        doubt = [part for part in error.parts if part != Argument("score", ...)]
        doubt = [p.split("; for items")[0] if isinstance(p, str) else p for p in doubt]
        raise InputError(*doubt, f". It is read as pair scores; {_REMEDY}") from error
    problem = source.problem
    assert isinstance(problem.objective, PairObjective)
    if problem.rules.kinds & {"sets", "conflicts"}:
        raise InputError(f"{file.place}: its groups are rules of a selection; use --apart")
    # A selection's matrix holds half of a listed pair's score on each side of the diagonal.
    pairs = Within.of(problem.objective, 1 if format == "matrix" else 2)
    return Roster(problem.names, source.tables, {}, pairs, source.sign)

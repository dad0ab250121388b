"""Who is to be split: a table of people, or the scores of their pairs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from coterie._base.arguments import MAX_ITEMS, one_of
from coterie._base.errors import Argument, InputError
from coterie._base.limits import LimitError
from coterie._base.messages import shown
from coterie._base.warnings import warn
from coterie.cli.flags import comma_separated
from coterie.formats import columns, edges
from coterie.formats.items import ItemsTable
from coterie.formats.names import NameLookup, folded
from coterie.formats.options import ReadOptions, chosen_format
from coterie.formats.people import People
from coterie.formats.selections import parse_selection
from coterie.formats.source import OpenFile
from coterie.formats.tables import Table, TableStyle, heading, read_top
from coterie.formats.tables.table import TITLE_ROWS
from coterie.problem.names import Names
from coterie.problem.teams import TeamRules, Within
from coterie.problem.teams.problem import for_teams
from coterie.problem.weights import PairObjective

_FORMATS = ("items", "edges", "matrix", "mdplib")
_OFFERED = 6
_REMEDY = "for a table of people, name its columns with --balance"


class Titles(NamedTuple):
    """The columns that these flags name."""

    name: list[str]
    balance: list[str]
    balance_counts: list[str]


class Roster(NamedTuple):
    names: Names
    tables: Sequence[ItemsTable]
    attributes: list[tuple[str, Any]]
    pairs: Within | None = None
    sign: float = -1.0
    """-1 where the least is sought: of imbalance, or of scores, which `pairs` holds negated."""

    def item(self, name: str, known: NameLookup) -> int:
        """Who is meant. The refusal offers namesakes, or says where names come from."""
        try:
            return known.index(name)
        except InputError as error:
            if not self.tables or not isinstance(people := self.tables[0], People):
                raise
            words = list(map(folded, name.split()))
            alike = [
                shown(own)
                for own in map(str, self.names)
                if list(map(folded, own.split()[: len(words)])) == words
            ]
            if len(alike) > 1:
                offer = " or ".join(alike[:_OFFERED]) + " or others" * (len(alike) > _OFFERED)
                raise InputError(f"{shown(name)} could be {offer}; write one of these") from None
            source = columns.listed(people.table, people.parts) if people.parts else "row numbers"
            remedy = f" (names come from {source}; choose a column with --name)"
            raise InputError(*error.parts, remedy) from None

    def settles_number(self, rules: TeamRules) -> bool:
        """Whether something draws people together, and something else parts them."""
        if self.pairs is None:
            return False
        values = self.pairs.pairs.values
        joins = values.max(initial=0) > 0 or rules.min_size[0] > 1
        return bool(joins and (values.min(initial=0) < 0 or rules.max_size[0] < len(self.names)))


def read_roster(path: str, options: ReadOptions, style: TableStyle, titles: Titles) -> Roster:
    options.check()
    file, stated = OpenFile(path, style), options.stated
    if not file.content or file.content.isspace():
        raise InputError(f"{file.place}: the file is empty")
    format = None if options.format is None else one_of(options.format, _FORMATS, "format")
    paired = options.items is not None or stated.weight is not None or stated.sign is not None
    if titles.balance or titles.balance_counts or format == "items":
        if paired or format not in (None, "items"):
            raise InputError(
                "give a table of people or pair scores, not both; "
                "beside pair scores, --items and --quota keep counts even"
            )
        return _people(file, options, titles)
    guessed = format is None and not paired
    format = _format(file, options, guessed=guessed)
    if format == "items" and not paired:
        roster = _people(file, options, titles)
        warn(f"{file.place}: nothing is balanced; name columns with ", Argument("balance", ...))
        return roster
    if format not in _FORMATS[1:]:
        raise InputError(f"{file.place}: expected pair scores, found a file of the format {format}")
    if len(titles.name) > 1:
        raise InputError("--name: beside pair scores, give the one column that has their names")
    return _pairs(file, format, options, guessed=guessed)


def _format(file: OpenFile, options: ReadOptions, *, guessed: bool) -> str:
    """As ``solve`` reads it, but a table that could as well list people is refused."""
    remedy = f"{_REMEDY}, and for pair scores give --format edges or matrix"
    doubt = InputError(f"{file.place}: cannot tell what it holds; {remedy}")
    try:
        format = chosen_format(file, options)
    except InputError as error:
        if not any(isinstance(part, Argument) and part.name == "format" for part in error.parts):
            raise
        if _top(file).width == 1:
            return "items"
        raise doubt from error
    if format == "edges" and guessed and not edges.names_both_ends(top := _top(file)):
        numbered = heading(top.without_title().rows[0][0]) in columns.ROW_IDS
        if numbered or (_share_no_name(top) and _share_no_name(file.table())):
            raise doubt
    return format


def _share_no_name(table: Table) -> bool:
    return set(filter(None, table.cells(0))).isdisjoint(table.cells(1))


def _top(file: OpenFile) -> Table:
    return file.sheet or read_top(file.content, file.place, file.style, TITLE_ROWS)


def _people(file: OpenFile, options: ReadOptions, titles: Titles) -> Roster:
    stated, typed = options.stated, [*titles.balance, *titles.balance_counts]
    parts = [part for text in typed for part in comma_separated(text)]
    people = People(file.table(most_rows=MAX_ITEMS), titles.name, [*typed, *parts, *stated.others])

    def listed(texts: list[str]) -> list[str]:
        """A text that is no column's title may list several."""
        whole = {text: [text] for text in texts if columns.matching(people.table, text)}
        return [t for text in texts for t in whole.get(text) or comma_separated(text) or [text]]

    attributes = people.attributes(listed(titles.balance), listed(titles.balance_counts))
    return Roster(people.distinct_names(), [people], attributes)


def _pairs(file: OpenFile, format: str, options: ReadOptions, *, guessed: bool) -> Roster:
    stated = options.stated._replace(score="none", group=("none",))
    try:
        source = parse_selection(file, format, options._replace(stated=stated))
    except InputError as error:
        error = for_teams(error)
        if error.parts[-2:] == edges.REMEDY:  # Its second half names a flag of ``solve``.
            error = InputError(*error.parts[:-2], edges.HEADINGS)
        tabular = guessed and not file.is_array and not isinstance(error, LimitError)
        if tabular and not edges.names_both_ends(_top(file)):
            error = InputError(*error.parts, f". It is read as pair scores; {_REMEDY}")
        raise error from None
    problem = source.problem
    assert isinstance(problem.objective, PairObjective)
    if problem.rules.kinds & {"sets", "conflicts"}:
        raise InputError(f"{file.place}: its groups are rules of a selection; use --apart")
    # A selection's matrix holds half of a listed pair's score on each side of the diagonal.
    pairs = Within.of(problem.objective, 1 if format == "matrix" else 2)
    return Roster(problem.names, source.tables, [], pairs, source.sign)

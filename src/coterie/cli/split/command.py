"""``coterie split``."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Annotated

from typer import Argument

from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie._runtime.limits import Limits
from coterie.cli.flags import (
    AS_JSON,
    DECIMAL,
    ENCODING,
    ITERATIONS,
    MAXIMISE,
    MINIMISE,
    SEED,
    SHEET,
    THREADS,
    TIME_LIMIT,
    VERBATIM,
    check_output,
    comma_separated,
    flag,
    write_each,
)
from coterie.cli.solve.answers import as_progress
from coterie.cli.solve.limits import Limit, quotas
from coterie.cli.split.answers import Split, team_position
from coterie.cli.split.inputs import Roster, Titles, read_roster
from coterie.cli.terminal import output, status_line
from coterie.formats.columns import Stated
from coterie.formats.names import NameLookup
from coterie.formats.options import ReadOptions
from coterie.formats.tables import TableStyle
from coterie.problem.teams import Balance, TeamProblem, TeamRules
from coterie.search.teams import search_teams

_BALANCE = "Even out this column: numbers and dates by means, text by counts. Repeatable."
_COUNTS = "Even out this column's counts, even if it holds numbers. Repeatable."
_NAME = "The people's names, or none. Repeat it to join columns."
_QUOTA = 'A limit in every team, as in "Club<=1" or "Role:nurse>=2". Repeatable.'


def split(
    file: Annotated[str, Argument(metavar="FILE", help="A table of people, or pair scores.")],
    teams: Annotated[
        int | None, flag("K", "How many teams. --max-size or signed scores may settle it.")
    ] = None,
    balance: Annotated[list[str] | None, flag("COLUMN", _BALANCE)] = None,
    balance_counts: Annotated[list[str] | None, flag("COLUMN", _COUNTS)] = None,
    min_size: Annotated[str | None, flag("N", "The least size, or N,N,... for each team.")] = None,
    max_size: Annotated[str | None, flag("N", "The greatest size, likewise.")] = None,
    apart: Annotated[list[str] | None, flag("A,B,...", "No two share a team. Repeatable.")] = None,
    together: Annotated[list[str] | None, flag("A,B,...", "They share a team. Repeatable.")] = None,
    quota: Annotated[list[str] | None, flag("LIMIT", _QUOTA)] = None,
    name: Annotated[list[str] | None, flag("COLUMN", _NAME)] = None,
    format: Annotated[str | None, flag("F", "items (people), edges, matrix or mdplib.")] = None,
    items: Annotated[str | None, flag("TABLE", "The people whose pairs FILE scores.")] = None,
    weight: Annotated[str | None, flag("COLUMN", "The pairs' scores, or none.")] = None,
    minimise: Annotated[bool, MINIMISE] = False,
    maximise: Annotated[bool, MAXIMISE] = False,
    time_limit: Annotated[float | None, TIME_LIMIT] = None,
    iterations: Annotated[int | None, ITERATIONS] = None,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int | None, THREADS] = None,
    sheet: Annotated[str | None, SHEET] = None,
    items_sheet: Annotated[str | None, flag("NAME", "That of --items, if another.")] = None,
    encoding: Annotated[str, ENCODING] = "UTF-8",
    decimal: Annotated[str | None, DECIMAL] = None,
    verbatim: Annotated[bool, VERBATIM] = False,
    output_file: Annotated[
        str | None,
        flag("TABLE", "Also write the table with teams: .csv or .xlsx.", "-o", "--output"),
    ] = None,
    team_column: Annotated[
        str | None, flag("TITLE", "Its column of teams, new or to be replaced; team by default.")
    ] = None,
    as_json: Annotated[bool, AS_JSON] = False,
) -> None:
    """Split everyone in FILE into teams that are alike, or whose pairs score the most.

    Ctrl-C stops the search and prints the best teams so far.
    """
    check_output("--output", output_file, (".csv", ".xlsx"), [file, items])
    if team_column is not None and output_file is None:
        raise InputError("--team-column needs --output")
    limits = Limits.checked(
        time_limit=time_limit, iterations=iterations, seed=seed, threads=threads
    )
    quota_limits = [Limit.parsed("quota", text) for text in quota or ()]
    stated = Stated.of(
        name[0] if name else None, None, None, weight, minimise=minimise, maximise=maximise
    )
    stated = stated._replace(others=tuple(t.strip() for q in quota_limits for t in q.titles()))
    roster = read_roster(
        file,
        ReadOptions(format, items, stated=stated, items_sheet=items_sheet),
        TableStyle(encoding, decimal, verbatim, sheet),
        Titles(name or [], balance or [], balance_counts or []),
    )
    column = team_position(roster, team_column) if output_file else None
    rules = TeamRules.checked(
        roster.names,
        teams=teams,
        min_size=_sizes(min_size, "--min-size"),
        max_size=_sizes(max_size, "--max-size"),
        apart=_sets(apart or (), roster, "--apart"),
        together=_sets(together or (), roster, "--together"),
        quotas=quotas(quota_limits, roster.tables),
        fewest=roster.pairs is None,
    )
    if rules.teams is None and not roster.settles_number(rules):
        other = ", or their size with --max-size" * (roster.pairs is None)
        raise InputError(f"give the number of teams with --teams{other}")
    problem = TeamProblem(roster.pairs or Balance.checked(roster.attributes, rules), rules)
    with status_line() as show:
        if show:
            limits = replace(
                limits,
                callback=lambda best: show(as_progress(roster.sign * best.value, best.elapsed)),
            )
        answer = Split(roster, problem, search_teams(problem, limits))
    failures = write_each((output_file, lambda path: answer.write(path, column, team_column)))
    output(*([answer.as_json()] if as_json else answer.as_lines()))
    for failure in failures:
        raise failure


def _sizes(text: str | None, flag: str) -> int | list[int] | None:
    if text is None:
        return None
    words = comma_separated(text)
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(f"{flag}: expected a whole number, or one per team, found {shown(text)}")
    return int(words[0]) if len(words) == 1 else list(map(int, words))


def _sets(texts: Sequence[str], roster: Roster, flag: str) -> list[list[Hashable]]:
    known, sets = NameLookup(roster.names), []
    for text in texts:
        with located(flag):
            items = [roster.item(name, known) for name in comma_separated(text)]
        if len(set(items)) < max(2, len(items)):
            wanted = "two or more different names, as in ana,bo"
            raise InputError(f"{flag}: expected {wanted}, found {shown(text)}")
        sets.append([roster.names[item] for item in items])
    return sets

"""``coterie solve``."""

from typing import Annotated, Any

from typer import Argument, Option

import coterie
from coterie._base import extras
from coterie._base.arguments import whole_number
from coterie._base.errors import InputError
from coterie._runtime.limits import Limits
from coterie.cli.cluster import cluster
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
from coterie.cli.solve import answers
from coterie.cli.solve.limits import Limit
from coterie.cli.solve.rules import RuleFlags
from coterie.cli.terminal import output, status_line
from coterie.formats import ProblemFile
from coterie.formats.columns import Stated
from coterie.formats.options import FORMATS, ReadOptions
from coterie.formats.reading import read_any
from coterie.formats.source import Source
from coterie.formats.tables import TableStyle
from coterie.search.analysis.distinct.solver import ranked
from coterie.search.settings import checked_settings
from coterie.search.solver import search

_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
_BUDGET = 'Limit the sum of a column with <=, >= or =, as in "Salary<=70". Repeatable.'
_QUOTA = 'Limit the items per label, as in "Club<=3" or "Position:DEF>=3". Repeatable.'
_GROUP = "Choose at most one item per label of this column; or none. Repeatable."
_SCALE = "FILE holds embeddings, and a pair adds S times their dot product."


def solve(
    file: Annotated[str, Argument(metavar="FILE", help="The problem, plain or gzipped.")],
    format: Annotated[str | None, flag("F", f"One of {', '.join(FORMATS)}.")] = None,
    items: Annotated[str | None, flag("TABLE", "Items with their scores and groups.")] = None,
    sheet: Annotated[str | None, SHEET] = None,
    items_sheet: Annotated[str | None, flag("NAME", "The sheet of --items.")] = None,
    name: Annotated[str | None, flag("COLUMN", "The column of the items' names.")] = None,
    score: Annotated[str | None, flag("COLUMN", "The column of their scores, or none.")] = None,
    group: Annotated[list[str] | None, flag("COLUMN", _GROUP)] = None,
    weight: Annotated[str | None, flag("COLUMN", "The edge table's weights, or none.")] = None,
    minimise: Annotated[bool, MINIMISE] = False,
    maximise: Annotated[bool, MAXIMISE] = False,
    verbatim: Annotated[bool, VERBATIM] = False,
    size: Annotated[int | None, flag("K", "Choose exactly K items.")] = None,
    min_size: Annotated[int | None, flag("K", "Choose at least K items.")] = None,
    max_size: Annotated[int | None, flag("K", "Choose at most K items.")] = None,
    include: Annotated[list[str] | None, flag("NAME", "Choose this item. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, flag("NAME", "Leave this item out. Repeatable.")] = None,
    conflict: Annotated[list[str] | None, flag("A,B", "Never choose both. Repeatable.")] = None,
    requires: Annotated[list[str] | None, flag("A,B", "Choose A only with B. Repeatable.")] = None,
    budget: Annotated[list[str] | None, flag("LIMIT", _BUDGET)] = None,
    quota: Annotated[list[str] | None, flag("LIMIT", _QUOTA)] = None,
    exactly_one_per_group: Annotated[
        bool, Option("--exactly-one-per-group", help="Choose one item from every group.")
    ] = False,
    clique: Annotated[
        bool, Option("--clique", help="Pairs not in an edge table conflict.")
    ] = False,
    cut: Annotated[bool, Option("--cut", help="Seek one side of a graph's heaviest cut.")] = False,
    independent: Annotated[
        bool, Option("--independent", help="Seek the most vertices with no edge between them.")
    ] = False,
    scale: Annotated[float | None, flag("S", _SCALE)] = None,
    spread: Annotated[bool, Option("--spread", help="Seek rows far from each other.")] = False,
    cover: Annotated[bool, Option("--cover", help="Seek rows near to all the rest.")] = False,
    metric: Annotated[str | None, flag("M", "euclidean (default), cosine or precomputed.")] = None,
    columns: Annotated[
        list[str] | None, flag("A,B,...", "The columns to measure distances in; A:D is a span.")
    ] = None,
    demand: Annotated[str | None, flag("COLUMN", "With --cover: how much each row counts.")] = None,
    method: Annotated[str, flag("M", "auto (default), exact, tabu or particle-filter.")] = "auto",
    top: Annotated[int | None, flag("K", "List the K best answers.")] = None,
    min_difference: Annotated[
        int | None, flag("D", "With --top: answers differ in at least D items.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each item's contribution and best replacement.")
    ] = False,
    time_limit: Annotated[float | None, TIME_LIMIT] = None,
    iterations: Annotated[int | None, ITERATIONS] = None,
    target: Annotated[float | None, flag("V", "Stop at an objective this good.")] = None,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int | None, THREADS] = None,
    scheduler: Annotated[str | None, flag("ADDRESS", "Search on this Dask cluster.")] = None,
    particles: Annotated[int | None, flag("N", "Particle filter: particles kept.")] = None,
    followers: Annotated[int | None, flag("N", "Particle filter: draws per particle.")] = None,
    gamma: Annotated[float | None, flag("G", "Particle filter: smaller is greedier.")] = None,
    encoding: Annotated[str, ENCODING] = "UTF-8",
    decimal: Annotated[str | None, DECIMAL] = None,
    save: Annotated[str | None, flag("PROBLEM.json", "Also save the problem and rules.")] = None,
    output_file: Annotated[
        str | None, flag("TABLE", "Also write the chosen rows: .csv or .xlsx.", "-o", "--output")
    ] = None,
    report: Annotated[str | None, flag("PAGE.html", "Also write a page about the answer.")] = None,
    plot: Annotated[
        str | None, flag("PICTURE", "Also draw a spread or a cover: PNG, JPEG, SVG or PDF.")
    ] = None,
    as_json: Annotated[bool, AS_JSON] = False,
) -> None:
    """Choose the best items of FILE under hard rules.

    A QAPLIB file gets its cheapest permutation, and a multi-graph .dd file its cheapest labels.

    A COLUMN is a heading, or a number from 1. A NAME is the file's own id for an item; in A,B,
    quote one that has a comma as in CSV. Rules add to those in the file.

    Ctrl-C stops the search and prints the best answer so far.
    """
    check_output("--save", save, (".json", ".json.gz"), [file, items])
    check_output("--output", output_file, (".csv", ".xlsx"), [file, items])
    check_output("--report", report, (".html", ".htm"), [file, items])
    check_output("--plot", plot, _PICTURES, [file, items])
    if plot is not None:
        if not (spread or cover):
            raise InputError("--plot needs --spread or --cover")
        extras.require("vision", "--plot")
    _check_top(top, min_difference, target)
    rules = RuleFlags(
        *(size, min_size, max_size, include or [], exclude or [], conflict or [], requires or []),
        budget=[Limit.parsed("budget", text) for text in budget or ()],
        quota=[Limit.parsed("quota", text) for text in quota or ()],
    )
    limits: dict[str, Any] = {
        "time_limit": time_limit,
        "iterations": iterations,
        "seed": seed,
        "threads": threads,
    }
    chosen = _method(method, particles=particles, followers=followers, gamma=gamma)
    stated = Stated.of(name, score, group, weight, minimise=minimise, maximise=maximise)
    stated = stated._replace(others=rules.titles())
    options = ReadOptions(
        *(format, items, exactly_one_per_group, clique, scale, stated, cut, independent),
        *(spread, cover, metric),
        columns=[title for text in columns or () for title in comma_separated(text)],
        demand=demand,
        items_sheet=items_sheet,
    )
    source = read_any(file, options, TableStyle(encoding, decimal, verbatim, sheet))
    if not isinstance(source, Source):
        from coterie.cli.solve.arrangements import refuse_flags, solve_arrangement

        others = {"save": save, "top": top, "explain": explain or None, "scheduler": scheduler}
        others |= {"output": output_file, "report": report}
        refuse_flags(chosen, [*rules.given(), *(k for k in others if others[k] is not None)])
        solve_arrangement(source, Limits.checked(target=target, **limits), as_json=as_json)
        return
    problem = rules.laid_on(source)
    failures = write_each((save, problem.save))
    with cluster(scheduler) as executor, status_line() as show:
        settings = checked_settings(
            method=chosen,
            target=None if target is None else source.sign * (target - source.offset),
            callback=(lambda best: show(_progress(best, source))) if show else None,
            executor=executor,
            **limits,
        )
        if top is None:
            results = [search(problem, settings)]
        else:
            results, complete = ranked(problem, top, min_difference or 1, settings)
    listed = [answers.of_selection(result, source, problem) for result in results]
    if explain:
        listed = [
            answers.with_contributions(answer, coterie.explain(problem, result), source)
            for answer, result in zip(listed, results, strict=True)
        ]
    if any(paths := (output_file, report, plot)):
        from coterie.cli.solve.outputs import write_outputs

        found = list(zip(results, listed, strict=True))
        failures += write_outputs(paths, file, source, found, ranked=top is not None)
    if top is None:
        output(*([listed[0].as_json()] if as_json else listed[0].as_lines(target)))
    elif as_json:
        output(answers.ranked_json(listed, complete=complete))
    else:
        output(*answers.ranked_lines(listed, top, complete=complete, explained=explain))
    for failure in failures:
        raise failure


def _check_top(top: int | None, min_difference: int | None, target: float | None) -> None:
    for name, number in {"--top": top, "--min-difference": min_difference}.items():
        if number is not None:
            whole_number(number, name, least=1)
    if top is None and min_difference is not None:
        raise InputError("--min-difference needs --top")
    if top is not None and target is not None:
        raise InputError("--target: expected one answer to be sought, but --top is given")


def _progress(best: coterie.Result, source: ProblemFile) -> str:
    return answers.as_progress(source.objective(best.value), best.elapsed)


def _method(name: str, **settings: Any) -> "str | coterie.ParticleFilter":
    given = {setting: value for setting, value in settings.items() if value is not None}
    method = checked_settings(method=name).method
    if given and method != "particle-filter":
        raise InputError(f"--{next(iter(given))} needs --method particle-filter")
    return coterie.ParticleFilter(**given) if given else method

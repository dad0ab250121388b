"""``coterie solve``."""

import csv
import re
import shlex
from typing import Annotated, Any

from typer import Argument, Option

import coterie
from coterie.cli import answers
from coterie.cli.cluster import cluster
from coterie.cli.contributions import with_contributions
from coterie.cli.flags import arguments_as_flags, flag
from coterie.cli.rankings import ranked_json, ranked_lines
from coterie.cli.terminal import output, status_line
from coterie.errors import InputError
from coterie.formats import ProblemFile
from coterie.formats.messages import located
from coterie.formats.reading import FORMATS, read_any
from coterie.formats.typed_names import TypedNames
from coterie.problem.arguments import whole_number
from coterie.search.arguments import checked_settings
from coterie.search.distinct.solver import ranked
from coterie.search.methods import checked_limits


def solve(
    file: Annotated[str, Argument(metavar="FILE", help="The problem, plain or gzipped.")],
    format: Annotated[str | None, flag("F", f"One of {', '.join(FORMATS)}.")] = None,
    items: Annotated[str | None, flag("TABLE", "Items with their scores and groups.")] = None,
    size: Annotated[int | None, flag("K", "Choose exactly K items.")] = None,
    min_size: Annotated[int, flag("K", "Choose at least K items.")] = 0,
    max_size: Annotated[int | None, flag("K", "Choose at most K items.")] = None,
    include: Annotated[list[str] | None, flag("NAME", "Choose this item. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, flag("NAME", "Leave this item out. Repeatable.")] = None,
    conflict: Annotated[list[str] | None, flag("A,B", "Never choose both. Repeatable.")] = None,
    exactly_one_per_group: Annotated[
        bool, Option("--exactly-one-per-group", help="Choose one item from every group.")
    ] = False,
    clique: Annotated[
        bool, Option("--clique", help="Pairs not in an edge table conflict.")
    ] = False,
    scale: Annotated[
        float | None, flag("S", "FILE holds embeddings: 1 seeks alike, -1 diverse.")
    ] = None,
    method: Annotated[str, flag("M", "auto (default), exact, tabu or particle-filter.")] = "auto",
    top: Annotated[int | None, flag("K", "List the K best answers.")] = None,
    min_difference: Annotated[
        int | None, flag("D", "With --top: answers differ in at least D items.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each item's contribution and best replacement.")
    ] = False,
    time_limit: Annotated[float | None, flag("S", "Search for at most S seconds.")] = None,
    iterations: Annotated[int | None, flag("N", "Make at most N moves.")] = None,
    target: Annotated[float | None, flag("V", "Stop at an objective this good.")] = None,
    seed: Annotated[int, flag("N", "The random seed; 0 by default.")] = 0,
    threads: Annotated[int | None, flag("N", "Use at most N threads.")] = None,
    scheduler: Annotated[str | None, flag("ADDRESS", "Search on this Dask cluster.")] = None,
    particles: Annotated[int | None, flag("N", "Particle filter: particles kept.")] = None,
    followers: Annotated[int | None, flag("N", "Particle filter: draws per particle.")] = None,
    gamma: Annotated[float | None, flag("G", "Particle filter: smaller is greedier.")] = None,
    encoding: Annotated[str, flag("E", "The tables' encoding, if not UTF-8.")] = "UTF-8",
    decimal: Annotated[
        str | None, flag("MARK", "point or comma, if the tables leave it open.")
    ] = None,
    save: Annotated[str | None, flag("PROBLEM.json", "Also save the problem and rules.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Choose the best items of FILE under hard rules.

    A QAPLIB file gets its cheapest permutation, and a multi-graph .dd file its cheapest labels.

    Ctrl-C stops the search and prints the best answer so far.
    """
    if save is not None and not save.lower().endswith((".json", ".json.gz")):
        raise InputError(f'--save: expected a name that ends in .json or .json.gz, found "{save}"')
    _check_top(top, min_difference, target)
    with arguments_as_flags(_ARGUMENTS):
        chosen = _method(method, particles=particles, followers=followers, gamma=gamma)
        source = read_any(
            file,
            format,
            items=items,
            exactly_one_per_group=exactly_one_per_group,
            clique=clique,
            scale=scale,
            encoding=encoding,
            decimal=decimal,
        )
        if not isinstance(source, ProblemFile):
            from coterie.cli.arrangements import solve_arrangement

            _refuse_for_arrangements(
                size=size is not None,
                min_size=min_size != 0,
                max_size=max_size is not None,
                include=bool(include),
                exclude=bool(exclude),
                conflict=bool(conflict),
                save=save is not None,
                top=top is not None,
                explain=explain,
                scheduler=scheduler is not None,
                method=method not in ("auto", "tabu"),
            )
            limits = checked_limits(
                time_limit=time_limit,
                iterations=iterations,
                target=target,
                seed=seed,
                threads=threads,
            )
            solve_arrangement(source, limits, as_json=as_json)
            return
        known = TypedNames(source.problem.names)
        problem = source.problem.with_rules(
            include=_each(include or [], known, "--include"),
            exclude=_each(exclude or [], known, "--exclude"),
            conflicts=[_pair(text, known) for text in conflict or []],
            size=size,
            min_size=min_size,
            max_size=max_size,
        )
        if save is not None:
            problem.save(save)
        with cluster(scheduler) as executor, status_line() as show:
            options: dict[str, Any] = {
                "method": chosen,
                "time_limit": time_limit,
                "iterations": iterations,
                "seed": seed,
                "threads": threads,
                "callback": (lambda best: show(_progress(best, source))) if show else None,
                "executor": executor,
            }
            if top is None:
                goal = None if target is None else source.sign * target
                results = [coterie.solve(problem, target=goal, **options)]
            else:
                settings = checked_settings(**options)
                results, complete = ranked(problem, top, min_difference or 1, settings)
    listed = [answers.of_selection(result, source) for result in results]
    if explain:
        listed = [
            with_contributions(answer, coterie.explain(problem, result), source)
            for answer, result in zip(listed, results, strict=True)
        ]
    if top is None:
        output(*([listed[0].as_json()] if as_json else listed[0].as_lines(target)))
    elif as_json:
        output(ranked_json(listed))
    else:
        output(*ranked_lines(listed, top, complete=complete, explained=explain))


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


def _refuse_for_arrangements(**given: bool) -> None:
    for name in filter(given.get, given):
        expected = "auto or tabu" if name == "method" else "no such flag"
        raise InputError(
            f"--{name.replace('_', '-')}: QAPLIB and multi-graph files take {expected}"
        )


def _method(name: str, **settings: Any) -> "str | coterie.ParticleFilter":
    given = {setting: value for setting, value in settings.items() if value is not None}
    if given and name != "particle-filter":
        raise InputError(f"--{next(iter(given))} needs --method particle-filter")
    return coterie.ParticleFilter(**given) if given else name


def _indices(names: list[str], known: TypedNames, flag: str) -> list[int]:
    with located(flag):
        return [known.index(name) for name in names]


def _each(names: list[str], known: TypedNames, flag: str) -> list[int]:
    """The items of a flag that takes one name at a time."""
    for name in names:
        parts = [part.strip() for part in re.split("[,;]", name)]
        if name not in known and len(parts) > 1 and any(part in known for part in parts):
            example = f"{flag} {shlex.quote(parts[0])} {flag} {shlex.quote(parts[1])}"
            raise InputError(f"{flag}: expected one name; repeat the flag, as in {example}")
    return _indices(names, known, flag)


def _pair(text: str, known: TypedNames) -> list[int]:
    try:
        names = [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        names = []
    if len(names) != 2 or len(set(pair := _indices(names, known, "--conflict"))) != 2:
        raise InputError(f'--conflict: expected two different names, as in ana,bo, found "{text}"')
    return pair


_ARGUMENTS = {
    *("format", "clique", "encoding", "decimal", "size", "min_size", "max_size", "method"),
    *("time_limit", "iterations", "target", "seed", "threads", "particles", "followers", "gamma"),
    *("exactly_one_per_group", "scale"),
}

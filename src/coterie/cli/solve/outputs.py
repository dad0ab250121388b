"""The files that ``coterie solve`` writes: the chosen rows, the report and the picture."""

from pathlib import Path

from coterie import Result
from coterie._base.errors import InputError
from coterie.cli.flags import write_each
from coterie.cli.solve.answers import Answer, tidy
from coterie.cli.spelling import warning_texts
from coterie.formats.chosen_rows import ChosenRows, chosen_rows, write_rows
from coterie.formats.source import Source
from coterie.formats.tables import TypedCell


def write_outputs(
    paths: tuple[str | None, str | None, str | None],
    file: str,
    source: Source,
    found: list[tuple[Result, Answer]],
    *,
    ranked: bool,
) -> list[InputError]:
    """`paths` are those of ``--output``, ``--report`` and ``--plot``. Failures are returned."""
    results, title = [result for result, _ in found], Path(file).name
    return write_each(
        (paths[0], lambda path: write_rows(path, _rows(source, results), ranked=ranked)),
        (paths[1], lambda path: _report(path, title, source, found, ranked)),
        (paths[2], lambda path: _plot(path, title, source, results[0])),
    )


def _rows(source: Source, results: list[Result]) -> ChosenRows:
    selections = [result.selected.tolist() for result in results]
    return chosen_rows(source.tables, source.problem.names, selections)


def _report(
    path: str, title: str, source: Source, found: list[tuple[Result, Answer]], ranked: bool
) -> None:
    from coterie.report.selection import Page, RunnerUp, write_page

    (best, answer), *others = found
    header, (rows,) = _rows(source, [best])
    rows = [[c.value if isinstance(c, TypedCell) and c.is_number else c for c in r] for r in rows]
    runners_up = [
        RunnerUp(
            objective=tidy(other.objective),
            change=tidy(other.objective - answer.objective, beside=answer.objective),
            added=[str(name) for name in _only_in(result, best)],
            dropped=[str(name) for name in _only_in(best, result)],
            status=other.status,
        )
        for result, other in others
    ]
    page = Page(
        title=title,
        objective=tidy(answer.objective),
        minimised=answer.minimised,
        bound=tidy(answer.bound),
        facts={
            "Selected": f"{len(rows):,} of {len(source.problem):,} items",
            "Status": answer.status,
            "Stopped": answer.stopped,
        },
        warnings=warning_texts(),
        header=header,
        rows=rows,
        uses=[(u.name, u.used, u.at_least, u.at_most, u.limit) for u in answer.uses],
        runners_up=runners_up if ranked else None,
        history=[(seconds, source.objective(value)) for seconds, value in best.history.tolist()],
        seconds=best.elapsed,
    )
    write_page(path, page)


def _only_in(one: Result, other: Result) -> list[object]:
    shared = set(other.names)
    return [name for name in one.names if name not in shared]


def _plot(path: str, title: str, source: Source, best: Result) -> None:
    from coterie.report.picks import draw_picks

    assert source.vectors is not None
    rows, metric, titles, _ = source.vectors
    picks = dict(zip(best.selected.tolist(), map(str, best.names), strict=True))
    draw_picks(path, rows, metric, titles, picks, f"{title}: {len(picks):,} of {len(rows):,} rows")

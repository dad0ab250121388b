"""``coterie solve`` for the files whose answer is a permutation, or labels for many graphs."""

from dataclasses import replace
from typing import Any

from coterie._base.arrays import Indices
from coterie._base.errors import InputError
from coterie._runtime.limits import Limits
from coterie._runtime.result import Result
from coterie.cli.solve import answers
from coterie.cli.terminal import output, status_line
from coterie.matching.cycles import MultiCosts, search_labels
from coterie.search.permutations import QuadraticAssignment, search_permutations

_FILES = "QAPLIB and multi-graph files"


def refuse_flags(method: object, flags: list[str]) -> None:
    """`flags` were given, and are for selections alone."""
    for name in flags:
        raise InputError(f"--{name.replace('_', '-')}: {_FILES} take no such flag")
    if method not in ("auto", "tabu"):
        raise InputError(f"--method: {_FILES} take auto or tabu")


def solve_arrangement(
    source: QuadraticAssignment | MultiCosts, limits: Limits, *, as_json: bool
) -> None:
    with status_line() as show:

        def progress(best: Result) -> None:
            if show:
                show(answers.as_progress(-best.value, best.elapsed))

        target = None if limits.target is None else -limits.target
        negated = replace(limits, target=target, callback=progress if show else None)
        if isinstance(source, QuadraticAssignment):
            found = search_permutations(source, negated)
            content, description = _permutation(found.selected)
        else:
            found = search_labels(source, negated)
            content, description = _labels(source, found.selected)
    answer = answers.Answer(
        objective=0.0 - found.value,
        minimised=True,
        content=content,
        description=description,
        optimal=found.status == "optimal",
        bound=0.0 - found.bound,
        stop_reason=found.stop_reason,
        seconds=found.elapsed,
    )
    output(*([answer.as_json()] if as_json else answer.as_lines(limits.target)))


def _permutation(places: Indices) -> tuple[dict[str, Any], list[str]]:
    permutation = (places + 1).tolist()
    return {"permutation": permutation}, ["Permutation:", *answers.wrapped(permutation)]


def _labels(costs: MultiCosts, answer: Indices) -> tuple[dict[str, Any], list[str]]:
    labels = [own.tolist() for own in costs.per_set(answer)]
    count = 1 + max(max(own, default=-1) for own in labels)
    lines = [f"Labels:    {count} shared among {len(labels)} graphs; - matches nothing"]
    for graph, own in enumerate(labels):
        lines += answers.wrapped([f"graph {graph}:", *("-" if k < 0 else k for k in own)])
    return {"selected": costs.assignments(answer), "labels": labels}, lines

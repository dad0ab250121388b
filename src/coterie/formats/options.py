"""What the user says of a problem file, and the format that follows from it."""

import os
from collections.abc import Sequence
from typing import NamedTuple, cast

from coterie._base.arguments import one_of
from coterie._base.errors import Argument, InputError
from coterie.formats.columns import Stated
from coterie.formats.graphs import Goal
from coterie.formats.recognition import recognise
from coterie.formats.source import OpenFile

FORMATS = (
    *("edges", "items", "matrix", "features", "qubo", "dimacs", "dimacs-mis", "pace", "gset"),
    *("mdplib", "dd", "lp", "mps", "json", "qaplib"),
)
OWN_GOALS: dict[str, Goal] = {
    "dimacs": "clique",
    "dimacs-mis": "independent",
    "pace": "independent",
    "gset": "cut",
}
_GRAPHS = ("edges", "matrix", *OWN_GOALS)
_ROWS = ("items", "features", "matrix")
_SUITED = {
    "clique": ("edges", "dimacs", "pace", "gset"),
    "cut": _GRAPHS,
    "independent": _GRAPHS,
    "spread": _ROWS,
    "cover": _ROWS,
}
"""The formats in which each goal can be sought."""
FIXED_SIGNS = {"features": 1, "json": 1, "dimacs": 1, "dimacs-mis": 1, "dd": -1, "qaplib": -1}


class ReadOptions(NamedTuple):
    """What a file does not say of itself; as the arguments of `read_problem`."""

    format: str | None = None
    items: str | os.PathLike[str] | None = None
    exactly_one_per_group: bool = False
    clique: bool = False
    scale: float | None = None
    stated: Stated = Stated()
    cut: bool = False
    independent: bool = False
    spread: bool = False
    cover: bool = False
    metric: str | None = None
    columns: Sequence[str] = ()
    demand: str | None = None
    items_sheet: str | None = None

    @property
    def goal(self) -> Goal | None:
        return cast(Goal | None, next((goal for goal in _SUITED if getattr(self, goal)), None))

    def check(self) -> None:
        goals = [goal for goal in _SUITED if getattr(self, goal)]
        if len(goals := goals + ["scale"] * (self.scale is not None)) > 1:
            raise InputError("give ", Argument(goals[0]), " or ", Argument(goals[1]), ", not both")
        for argument in () if self.spread or self.cover else ("metric", "columns"):
            if getattr(self, argument):
                either = Argument("spread", True), " or ", Argument("cover", True)
                raise InputError(Argument(argument), " needs ", *either)
        if self.demand is not None and not self.cover:
            raise InputError(Argument("demand"), " needs ", Argument("cover", True))
        if self.spread and (self.stated.score or "none").lower() != "none":
            raise InputError(Argument("score"), ": a spread is worth its least distance alone")
        if self.items_sheet is not None and self.items is None:
            raise InputError(Argument("items_sheet"), " needs ", Argument("items"))


def chosen_format(file: OpenFile, options: ReadOptions) -> str:
    """As given, or as other arguments imply, or as recognised. Those arguments must suit it."""
    stated, goal = options.stated, options.goal
    needs: dict[str, Sequence[str]] = {"scale": ["features"]} if options.scale is not None else {}
    needs |= {"weight": ["edges"]} if stated.weight is not None else {}
    needs |= {"columns": ["items"]} if options.columns else {}
    if options.items is None:
        needs |= {key: ["items"] for key in ("name", "score", "group") if getattr(stated, key)}
    likely = next((formats[0] for formats in needs.values()), None)
    if options.format is not None:
        format = one_of(options.format, FORMATS, "format")
    elif likely == "features" or (goal in ("spread", "cover") and file.is_array):
        format = "features"
    elif goal in ("spread", "cover"):
        format = "matrix" if options.metric == "precomputed" and not options.columns else "items"
    else:
        if goal in ("cut", "independent"):
            likely = likely or "graph"
        elif stated.others and options.items is None:
            likely = likely or "items"
        format = recognise(file.content, file.place, file.style, likely, file.sheet)
    if file.sheet and format not in ("edges", "items", "matrix"):
        raise InputError(f"{file.place}: a workbook holds edges, items or a matrix, not {format}")
    for argument, suited in (needs | ({goal: _SUITED[goal]} if goal else {})).items():
        if format not in suited:
            fault = f": for {', '.join(suited)} only, but {file.place} is read as {format}"
            raise InputError(Argument(argument), fault)
    fixed = 1 if goal == "spread" else None if goal in ("cut", "cover") else FIXED_SIGNS.get(format)
    check_sign(stated, fixed, "a spread" if goal == "spread" else f"a {format} file")
    return format


def check_sign(stated: Stated, sign: float | None, subject: str) -> None:
    if sign is not None and stated.sign not in (None, sign):
        refused = Argument("minimise" if sign == 1 else "maximise")
        raise InputError(refused, f": {subject} is always {'max' if sign == 1 else 'min'}imised")

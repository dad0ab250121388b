"""Teams as the user reads them, numbered from 1: who is in each, and how even they are."""

import json
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from coterie._base.errors import InputError
from coterie.cli.solve.answers import stopped, tidy
from coterie.cli.spelling import warning_texts
from coterie.cli.split.inputs import Roster
from coterie.formats.chosen_rows import ChosenRows, chosen_rows, write_rows
from coterie.formats.people import People
from coterie.formats.tables import heading
from coterie.problem.teams import Balance, TeamProblem
from coterie.search.teams import Partition

_LISTED_LABELS, _WIDTH, _DAY = 20, 100, 86_400


class Split(NamedTuple):
    roster: Roster
    problem: TeamProblem
    found: Partition

    def as_json(self) -> str:
        found, balanced = self.found, isinstance(self.problem.objective, Balance)
        return json.dumps(
            {
                "objective": tidy(self.roster.sign * found.value),
                "sense": "minimise" if self.roster.sign < 0 else "maximise",
                "teams": found.teams,
                **({"balance": list(self._evenness())} if balanced else {"scores": self._scores()}),
                "status": found.status,
                "stop_reason": found.stop_reason,
                "seconds": round(found.elapsed, 6),
                "warnings": warning_texts(),
            }
        )

    def as_lines(self) -> list[str]:
        found, scores, lines = self.found, self._scores(), []
        for team, names in enumerate(found.teams):
            score = f", score {scores[team]}" if scores else ""
            start = f"Team {team + 1} ({len(names)}{score}): "
            # A name is not broken at its spaces.
            words = ", ".join(str(name).replace(" ", "\0") for name in names)
            wrapper = textwrap.TextWrapper(_WIDTH, "", "  ", break_on_hyphens=False)
            lines += [line.replace("\0", " ") for line in wrapper.wrap(start + words)]
        if scores:
            value = tidy(self.roster.sign * found.value)
            lines.append(f"Objective: {value}" + " (minimised)" * (self.roster.sign < 0))
        lines += self._range_lines()
        return [
            *lines,
            f"Status:    {found.status}",
            f"Stopped:   {stopped(found.stop_reason, found.elapsed)}",
        ]

    def write(self, path: str, column: int | None, title: str | None) -> None:
        """The table in its own order, with the teams in this `column`, or in a new one."""
        items, tables = np.arange(len(self.roster.names)), self.roster.tables
        if tables:  # Those who have no row come last.
            items = np.lexsort((tables[0].rows, tables[0].rows < 0))
        header, (rows,) = _rows(self.roster, items.tolist())
        if column is None:
            column, header = len(header), [*header, title or "team"]
        for row, label in zip(rows, self.found.labels[items].tolist(), strict=True):
            row[column : column + 1] = [label + 1]
        write_rows(path, ChosenRows(header, [rows]), ranked=False)

    def _scores(self) -> list[float]:
        if (pairs := self.roster.pairs) is None:
            return []
        scores = pairs.by_team(self.found.labels, len(self.found.teams))
        return [tidy(self.roster.sign * score) for score in scores]

    def _evenness(self) -> Iterator[dict[str, Any]]:
        """Each team's mean of each column of numbers, and its count of each label."""
        labels, teams, balance = self.found.labels, len(self.found.teams), self.problem.objective
        for column in balance.columns if isinstance(balance, Balance) else ():
            if column.numbers is not None:
                given = ~np.isnan(column.numbers)
                counts = np.bincount(labels[given], minlength=teams)
                shares = column.numbers[given] / counts[labels[given]]
                means = zip(np.bincount(labels[given], shares, teams).tolist(), counts, strict=True)
                timed = bool((column.numbers[given] % _DAY).any())
                show: Any = partial(_date, timed=timed) if column.dated else tidy
                yield {"column": column.title, "means": [show(m) if n else None for m, n in means]}
            for label, own in zip(column.labels, column.counts(labels, teams).T, strict=True):
                yield {"column": column.title, "label": label, "counts": own.tolist()}

    def _range_lines(self) -> list[str]:
        """Of a column with many labels, the least even ones are shown."""
        labels, rows = self.found.labels, [("size", _range(list(map(len, self.found.teams))))]
        by_column: dict[str, list[dict[str, Any]]] = {}
        for entry in self._evenness():
            by_column.setdefault(entry["column"], []).append(entry)
        for title, entries in by_column.items():
            if len(entries) > _LISTED_LABELS:
                entries.sort(key=lambda entry: -np.ptp(entry.get("counts", [0, len(labels)])))
            for entry in entries[:_LISTED_LABELS]:
                what = "mean" if "means" in entry else entry["label"] or "(blank)"
                rows.append((f"{title}: {what}", _range(entry.get("means") or entry["counts"])))
            if (rest := len(entries) - _LISTED_LABELS) > 0:
                rows.append((f"{title}: {rest:,} more", "at least as even; --json lists them"))
        width = max(len(subject) for subject, _ in rows)
        return [
            "Per team:",
            *(f"  {subject:{width}}  {text}" for subject, text in dict(rows).items()),
        ]


def team_position(roster: Roster, title: str | None) -> int | None:
    """The column of the output that the teams replace, or None for a new one."""
    header = _rows(roster, []).header
    if title:
        alike = (k for k, cell in enumerate(header) if cell.casefold() == title.casefold())
        return header.index(title) if title in header else next(alike, None)
    for taken in (cell for cell in header if heading(cell) == "team"):
        raise InputError(
            f'--output: the table has a column "{taken}" already; give --team-column "{taken}" '
            "to replace it, or another title to keep it"
        )
    return None


def _rows(roster: Roster, items: list[int]) -> ChosenRows:
    header, (rows,) = chosen_rows(roster.tables, roster.names, [items])
    numbered = any(isinstance(each, People) and each.name is None for each in roster.tables)
    return ChosenRows(header[numbered:], [[row[numbered:] for row in rows]])


def _date(seconds: float, *, timed: bool) -> str:
    """To the nearest second or day."""
    time = (
        np.datetime64(round(seconds), "s") if timed else np.datetime64(round(seconds / _DAY), "D")
    )
    return str(time).replace("T", " ")


def _range(values: list[Any]) -> str:
    known = [value for value in values if value is not None]
    if isinstance(known[0], str):  # Dates, which sort as text.
        return " to ".join(dict.fromkeys([min(known), max(known)]))
    ends = (
        f"{x:.5g}" if isinstance(x, float) and abs(x) < 1e4 else f"{x:.0f}"
        for x in (min(known), max(known))
    )
    return " to ".join(dict.fromkeys(ends))

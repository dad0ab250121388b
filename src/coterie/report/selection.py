"""One self-contained page about a selection. It needs only the base install, and runs no script."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from html import escape
from importlib.resources import files as package_files
from string import Template
from typing import Any, NamedTuple

from coterie._base import files

_ROWS, _NAMES, _STEPS = 2000, 12, 500
_LEFT, _RIGHT, _TOP, _BOTTOM = 90, 700, 24, 220
"""The edges of the chart, in a picture of 720 by 260."""

Use = tuple[str, float, float | None, float | None, str]
"""A budget's or a quota's name, its use, its two limits, and those in words."""


class RunnerUp(NamedTuple):
    objective: float
    change: float
    added: list[str]
    dropped: list[str]
    status: str


class Page(NamedTuple):
    title: str
    objective: float
    minimised: bool
    bound: float
    facts: dict[str, str]
    warnings: list[str]
    header: list[str]
    rows: list[list[Any]]
    uses: list[Use]
    runners_up: list[RunnerUp] | None
    """None if none were sought."""
    history: list[tuple[float, float]]
    """Seconds and objective at each improvement."""
    seconds: float


class _Markup(str):
    """HTML of our own making. All other text is escaped."""


def write_page(path: str, page: Page) -> None:
    sense = "minimised" if page.minimised else "maximised"
    facts = {f"Objective ({sense})": str(page.objective), **page.facts}
    sections = {
        "Answer": _answer(page.header, page.rows),
        "Budgets and quotas": _uses(page.uses) if page.uses else None,
        "Runners-up": _runners_up(page.runners_up),
        "Progress of the search": _chart(page),
    }
    body = [
        _tag("dl", *(_tag("div", _tag("dt", key), _tag("dd", facts[key])) for key in facts)),
        *(_tag("p", warning, style="warning") for warning in page.warnings),
        *(_tag("section", _tag("h2", key), part) for key, part in sections.items() if part),
    ]
    template = package_files(__package__).joinpath("templates/selection.html").read_text("utf-8")
    text = Template(template).substitute(title=escape(page.title), body="\n".join(body))
    files.write_bytes(path, text.encode(errors="replace"))


def _joined(parts: Iterable[object]) -> _Markup:
    return _Markup("".join(p if isinstance(p, _Markup) else escape(str(p)) for p in parts))


def _tag(name: str, *content: object, style: str = "") -> _Markup:
    opening = f'{name} class="{style}"' if style else name
    return _Markup(f"<{opening}>{_joined(content)}</{name}>")


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> _Markup:
    styles = [
        "number" if any(isinstance(cell, int | float | Decimal) for cell in column) else ""
        for column in zip(*rows[:_ROWS], strict=True)
    ]

    def line(tag: str, cells: Sequence[Any]) -> _Markup:
        return _tag("tr", *(_tag(tag, c, style=s) for c, s in zip(cells, styles, strict=True)))

    body = _tag("tbody", *(line("td", row) for row in rows[:_ROWS]))
    table = _tag("div", _tag("table", _tag("thead", line("th", header)), body), style="wide")
    rest = _tag("p", f"{len(rows) - _ROWS:,} more rows are left out.")
    return _joined([table, rest] if len(rows) > _ROWS else [table])


def _answer(header: list[str], rows: list[list[Any]]) -> _Markup:
    if not rows:
        return _tag("p", "Nothing is chosen.")
    if len(header) > 1:
        return _table(header, rows)
    return _tag("div", _some([row[0] for row in rows], _ROWS), style="names")


def _uses(uses: list[Use]) -> _Markup:
    rows = [(name, used, limit, _bar(used, low, high)) for name, used, low, high, limit in uses]
    key = _tag("p", "The band is what the limits allow, and the dot is the answer's use.")
    return _joined([key, _table(["Name", "Used", "Limit", ""], rows)])


def _bar(used: float, lower: float | None, upper: float | None) -> _Markup:
    marks = [0, used, *(limit for limit in (lower, upper) if limit is not None)]
    least, span = min(marks), (max(marks) - min(marks)) * (1.25 if upper is None else 1) or 1

    def x(value: float | None, otherwise: float = 0) -> float:
        return 8 + 184 * (otherwise if value is None else (value - least) / span)

    return _Markup(
        '<svg class="bar" viewBox="0 0 200 16" aria-hidden="true">'
        '<path class="track" d="M8 8H192"/>'
        f'<path class="band" d="M{x(lower):.1f} 8H{x(upper, 1):.1f}"/>'
        f'<circle cx="{x(used):.1f}" cy="8" r="5"/></svg>'
    )


def _runners_up(others: list[RunnerUp] | None) -> _Markup:
    if others is None:
        return _tag("p", "None were sought. To list some, add ", _tag("code", "--top 5"), ".")
    if not others:
        return _tag("p", "No further answer was found.")
    rows = [
        (rank, one.objective, one.change, _some(one.added), _some(one.dropped), one.status)
        for rank, one in enumerate(others, 2)
    ]
    key = _tag("p", "Each is compared with the answer. Optimal means that it is the next best.")
    return _joined([key, _table(["Rank", "Objective", "Change", "In", "Out", "Status"], rows)])


def _some(names: list[str], most: int = _NAMES) -> _Markup:
    rest = [f"and {len(names) - most:,} more"] * (len(names) > most)
    return _joined(_tag("div", name) for name in names[:most] + rest)


def _chart(page: Page) -> _Markup:
    """The best objective against time, and the bound unless it is so far off as to flatten that."""
    # The empty selection that a search starts from would flatten it too.
    history = page.history[len(page.history) > 1 and page.history[0][1] == 0 :]
    steps = history[:: len(history) // _STEPS + 1] + history[-1:]
    steps = steps or [(page.seconds, page.objective)]
    values, end = [value for _, value in steps], max(page.seconds, steps[-1][0], 1e-6)
    reach = 2 * (max(values) - min(values)) or abs(page.objective)
    bounded = math.isfinite(page.bound) and abs(page.bound - page.objective) <= reach
    low, high = (pick([*values, *[page.bound] * bounded]) for pick in (min, max))

    def y(value: float) -> float:
        share = (value - low) / (high - low) if high > low else 0.5
        return round(_BOTTOM - 10 - (_BOTTOM - 10 - _TOP) * share, 1)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'

    points = [(round(_LEFT + (_RIGHT - _LEFT) * t / end, 1), y(value)) for t, value in steps]
    line = "M{} {}".format(*points[0]) + "".join(f"H{a}V{b}" for a, b in points) + f"H{_RIGHT}"
    parts = [f'<path class="axis" d="M{_LEFT} {_TOP - 10}V{_BOTTOM}H{_RIGHT}"/>']
    ticks = {values[-1], *(value for value in (low, high) if abs(y(value) - y(values[-1])) > 14)}
    parts += [text(_LEFT - 8, y(value) + 4, "end", f"{value:.7g}") for value in sorted(ticks)]
    for share, anchor in (0, "start"), (0.5, "middle"), (1, "end"):
        x = _LEFT + (_RIGHT - _LEFT) * share
        parts.append(text(x, _BOTTOM + 20, anchor, f"{end * share:.3g} s"))
    if bounded:
        parts.append(f'<path class="bound" d="M{_LEFT} {y(page.bound)}H{_RIGHT}"/>')
        parts.append(text(_RIGHT, y(page.bound) - 8, "end", "bound"))
    parts.append(f'<path class="best" d="{line}"/>')
    parts += [f'<circle cx="{a}" cy="{b}" r="3"/>' for a, b in points]
    key = f"The best objective so far. The answer was found after {steps[-1][0]:.3f} s."
    opening = '<svg class="chart" viewBox="0 0 720 260" role="img" aria-label="Objective by time">'
    return _joined([_tag("p", key), _Markup(f"{opening}{''.join(parts)}</svg>")])

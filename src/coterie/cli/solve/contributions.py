"""What ``coterie solve --explain`` adds to an answer."""

from coterie import Contribution
from coterie.cli.solve.answers import Answer, tidy
from coterie.formats import ProblemFile

_HEADER = ("Item", "Contribution", "Best replacement", "Change")


def with_contributions(answer: Answer, parts: list[Contribution], source: ProblemFile) -> Answer:
    """A table takes the place of the list of names. Numbers are in the file's own convention."""
    entries = [
        {
            "item": part.name,
            "contribution": tidy(source.objective(part.value)),
            "replacement": part.replacement_name,
            "change": None if part.change is None else tidy(source.objective(part.change)),
        }
        for part in parts
    ]
    rows = [_HEADER, *(tuple(map(_cell, entry, entry.values())) for entry in entries)]
    a, b, c, d = (max(map(len, column)) for column in zip(*rows, strict=True))
    table = [f"  {row[0]:{a}}  {row[1]:>{b}}  {row[2]:{c}}  {row[3]:>{d}}" for row in rows]
    return answer._replace(
        content={**answer.content, "contributions": entries},
        description=[answer.description[0], *(table if parts else [])],
    )


def _cell(key: str, value: object) -> str:
    if value is None:
        return "-"
    if key in ("item", "replacement"):
        return str(value)
    sign = "+" if key == "change" and value else ""
    return f"{value:{sign}.6g}" if isinstance(value, float) else f"{value:{sign}}"

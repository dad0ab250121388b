"""One run of one solver, and the CSV file that holds them."""

import csv
import io
import math
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from coterie._base import files


@dataclass(frozen=True)
class Record:
    family: str
    instance: str
    solver: str
    seed: int
    limit: float
    outcome: str
    """One of: reached, late, short, infeasible, no answer, killed, crashed."""
    value: float
    """To be maximised; NaN without a valid answer."""
    best: float
    seconds: float
    """Search time."""
    overhead: float
    """The part of `seconds` that Coterie spent preparing and checking."""
    wall: float
    """With the building of the model, and everything else that `seconds` leaves out."""

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.family, self.instance, self.solver, self.seed

    @property
    def reached(self) -> bool:
        return self.outcome == "reached"

    @property
    def time_to_best(self) -> float:
        return self.seconds if self.reached else math.inf

    @property
    def share(self) -> float:
        """Of the best known value. No answer, or one worse than choosing nothing, counts 0."""
        return self.value / self.best if self.value > 0 else 0.0


def read_records(path: Path, kind: type = Record) -> list:
    with path.open(newline="") as file:
        return [
            kind(*(field.type(row[field.name]) for field in fields(kind)))
            for row in csv.DictReader(file)
        ]


def write_records(path: Path, records: list, kind: type = Record) -> None:
    """Replace the file in one step, so that an interrupted run leaves it whole."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(kind))
    writer.writerows(map(astuple, records))
    files.write_bytes(path, text.getvalue().encode())

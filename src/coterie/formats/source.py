"""A file that is open for reading, and what is known of it once it has been read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from coterie._base import files
from coterie._base.errors import CoterieWarning
from coterie.formats import numpy_files
from coterie.formats.items import ItemsTable
from coterie.formats.tables import Table, TableStyle, is_workbook, read_table
from coterie.formats.vectors import Vectors
from coterie.problem import Problem


@dataclass(frozen=True, kw_only=True)
class ProblemFile:
    """A problem, and how its values read in the file that it came from.

    Attributes
    ----------
    problem
        What to solve.
    format
        The name of the file's format.
    sign
        -1 where a minimum is sought, for which `problem` holds the file's values negated; else +1.
    offset
        The constant in the objective of an LP or MPS file, which `problem` leaves out; else 0.
    warnings
        The `CoterieWarning`s that reading the file gave.
    """

    problem: Problem
    format: str
    sign: float
    offset: float = 0.0
    warnings: tuple[CoterieWarning, ...] = field(default=(), compare=False)

    def objective(self, value: float) -> float:
        """A value of `problem` in the file's own convention; never -0.0."""
        return self.sign * value + self.offset + 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Source(ProblemFile):
    """Also what the problem was made from, for rules that name columns and for outputs."""

    tables: Sequence[ItemsTable] = ()
    vectors: Vectors | None = None


class OpenFile:
    """A file's content. A workbook is parsed at once, since it cannot be sampled."""

    def __init__(self, path: str | os.PathLike[str], style: TableStyle) -> None:
        self.content, self.place, self.style = files.read_bytes(path), str(path), style
        workbook = is_workbook(self.content, self.place)
        self.sheet = read_table(self.content, self.place, style) if workbook else None
        self.is_array = not workbook and self.content.startswith(numpy_files.MAGIC)

    def table(self, **limit: int) -> Table:
        return self.sheet or read_table(self.content, self.place, self.style, **limit)

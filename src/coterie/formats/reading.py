"""Opening a problem in any format."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from coterie import files
from coterie.errors import InputError
from coterie.formats import dd, dimacs, mdplib, qubo
from coterie.formats.recognition import recognise
from coterie.problem import Problem

_PARSERS: dict[str, Callable[[bytes, str], Problem]] = {
    "dimacs": dimacs.parse_clique,
    "dimacs-mis": dimacs.parse_independent_set,
    "mdplib": mdplib.parse,
    "qubo": qubo.parse,
    "dd": dd.parse,
}
_MINIMISED = {"qubo", "dd"}


@dataclass(frozen=True)
class ProblemFile:
    """A problem, and how its values read in the file that it came from."""

    problem: Problem
    format: str
    sign: float
    """-1 where the file asks for a minimum, which `problem` holds negated; otherwise +1."""

    def objective(self, value: float) -> float:
        """A value of `problem` in the file's own convention; never -0.0."""
        return self.sign * value + 0.0


def read_problem(path: str | os.PathLike[str], format: str | None = None) -> ProblemFile:
    """Read a plain or gzipped file."""
    content, place = files.read_bytes(path), str(path)
    format = format or recognise(content, place)
    if format == "qaplib":
        raise InputError(f"{place}: quadratic assignment (QAPLIB) is not supported")
    if format not in _PARSERS:
        raise InputError(f'format: expected one of {", ".join(_PARSERS)}, found "{format}"')
    sign = -1.0 if format in _MINIMISED else 1.0
    return ProblemFile(_PARSERS[format](content, place), format, sign)

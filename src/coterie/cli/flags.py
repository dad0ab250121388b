"""What the commands share in declaring their flags, reading them and blaming them."""

import csv
from collections.abc import Callable
from typing import Any

from typer import BadParameter, Option

from coterie._base import files
from coterie._base.errors import InputError


def flag(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False, **settings)


SEED = flag("N", "The random seed; 0 by default.")
THREADS = flag("N", "Use at most N threads.")
TIME_LIMIT = flag("S", "Search for at most S seconds.")
ITERATIONS = flag("N", "Make at most N moves.")
MINIMISE = Option("--minimise", "--minimize", help="Lower is better.")
MAXIMISE = Option("--maximise", "--maximize", help="Higher is better.")
AS_JSON = Option("--json", help="Print the answer as JSON.")
ENCODING = flag("E", "The encoding of the text files, if not UTF-8.")
DECIMAL = flag("MARK", "point or comma, if a table's numbers leave it open.")
SHEET = flag("NAME", "The sheet of an .xlsx file with several.")
VERBATIM = Option(
    "--verbatim", help="Take names and rows as written, even Total or ana beside Ana."
)


def comma_separated(text: str) -> list[str]:
    """Names typed as a row of CSV, so that one with a comma can be quoted."""
    try:
        return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        return []


def check_output(
    name: str, path: str | None, endings: tuple[str, ...], inputs: list[str | None]
) -> None:
    """For the flag `name`, if it is given."""
    if path is None:
        return
    if not path.lower().endswith(endings):
        wanted = " or ".join(endings)
        raise InputError(f'{name}: expected a name that ends in {wanted}, found "{path}"')
    files.check_writable(path, filter(None, inputs))


def write_each(*outputs: tuple[str | None, Callable[[str], None]]) -> list[InputError]:
    """Write the files that have a path. Failures are returned, to be raised after the answer."""
    failures = []
    for path, write in outputs:
        try:
            if path is not None:
                write(path)
        except InputError as error:
            failures.append(error)
    return failures


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadParameter(
            f'expected a number with a decimal point, as in 0.5, found "{text}"'
        ) from None

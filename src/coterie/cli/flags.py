"""What the commands share in declaring their flags and blaming them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from typer import BadParameter, Option

from coterie.errors import InputError


def flag(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False, **settings)


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise BadParameter(
            f'expected a number with a decimal point, as in 0.5, found "{text}"'
        ) from None


@contextmanager
def arguments_as_flags(arguments: Collection[str]) -> Iterator[None]:
    """The library checks every setting, but blames ``time_limit`` for ``--time-limit``."""
    try:
        yield
    except InputError as error:
        place, _, rest = str(error).partition(": ")
        if place in arguments:
            raise InputError(f"--{place.replace('_', '-')}: {rest}") from error
        raise

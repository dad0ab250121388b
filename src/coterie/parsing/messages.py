"""How messages quote what a file holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from coterie.errors import InputError

_LONGEST = 60


def shown(text: str) -> str:
    """Text from a file, short enough for a one-line message."""
    if not text:
        return "nothing"
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[:_LONGEST]}..."'


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where the input came from, in errors raised by code that does not know."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error

"""How messages quote what a file holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from coterie._base.errors import Argument, InputError

_LONGEST = 60


def shown(text: str) -> str:
    """Text from a file, short enough for a one-line message."""
    if not text:
        return "nothing"
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[:_LONGEST]}..."'


@contextmanager
def located(place: str | Argument) -> Iterator[None]:
    """Say where the input came from, in errors raised by code that does not know.

    What such an error blames is a key or a column of that place, and so no longer an argument.
    """
    try:
        yield
    except InputError as error:
        subject, *rest = error.parts
        raise InputError(place, f": {subject}", *rest) from error

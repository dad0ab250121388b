"""From bytes to text."""

from coterie._base.errors import Argument, InputError

_REMEDY = (
    "; binary formats cannot be read here, and text in another encoding needs ",
    Argument("encoding", ...),
    ", such as utf-16 or cp1252",
)


def decoded(content: bytes, place: str, encoding: str = "UTF-8") -> str:
    """The text, without its byte-order mark."""
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f'{place}: the encoding "{encoding[:40]}" is unknown') from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{place}, line {line}: not {encoding} text", *_REMEDY) from error
    if "\0" in text:
        raise InputError(f"{place}: not {encoding} text, as it holds zero bytes", *_REMEDY)
    return text.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")

"""The library's errors and warnings, with the running command's flags for their arguments."""

from collections.abc import Iterable

from coterie._base.errors import Argument, Message
from coterie._base.warnings import issued

_flags: set[str] = set()


def use_flags(flags: Iterable[str]) -> None:
    """Take these as the flags of the command that is about to run."""
    _flags.clear()
    _flags.update(flags)


def worded(message: object) -> str:
    return message.worded(_as_flag) if isinstance(message, Message) else str(message)


def warning_texts() -> list[str]:
    """The command's warnings so far, for the "warnings" of ``--json``."""
    return [worded(warning) for warning in issued()]


def _as_flag(argument: Argument) -> str:
    flag = "--" + argument.name.replace("_", "-")
    if flag not in _flags:
        return str(argument)
    bare = argument.value is None or argument.value is ... or argument.value is True
    return flag if bare else f"{flag} {argument.value}"

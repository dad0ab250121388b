"""Which class a user, or a file, means."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from coterie._base.errors import InputError
from coterie._base.warnings import warn

if TYPE_CHECKING:
    from coterie.parts.dataset import Label


def chosen(typed: list[str] | None, known: Sequence["Label"]) -> list["Label"]:
    """The classes that a user means, whatever the letter case; all if none is typed."""
    return list(dict.fromkeys(_named(name, known) for name in typed) if typed else known)


def _named(typed: str, known: Sequence["Label"]) -> "Label":
    exact = [name for name in known if str(name) == typed]
    alike = exact or [name for name in known if str(name).casefold() == typed.strip().casefold()]
    if len(alike) != 1:
        choices = ", ".join(map(str, known)) or "none"
        raise InputError(f'--class: no class is called "{typed}"; the classes are {choices}')
    return alike[0]


def counterparts(
    theirs: Sequence["Label"], ours: Sequence["Label"], place: str, asked: bool
) -> dict["Label", "Label"]:
    """The model's class for each class of the data that has one: its namesake, in any letter case.

    A lone class on each side is paired if the user `asked` for it, or if either has no real name.
    """
    from coterie.parts.dataset import is_named

    if not theirs:
        raise InputError(f"{place}: expected boxes to score against, found none")
    folded = {str(name).casefold(): name for name in ours}
    pairs = {name: name if name in ours else folded.get(str(name).casefold()) for name in theirs}
    if same := {name: model for name, model in pairs.items() if model is not None}:
        return same
    if len(theirs) == len(ours) == 1:
        numbers = str(theirs[0]).isdecimal() and str(ours[0]).isdecimal()
        if asked or not (numbers or (is_named(theirs[0]) and is_named(ours[0]))):
            warn(f'Taking "{theirs[0]}" in {place} for the model\'s "{ours[0]}".')
            return {theirs[0]: ours[0]}
    remedy = "; if one of them is the model's, name it with --class" * (len(ours) == 1)
    raise InputError(
        f"{place}: the model finds {', '.join(map(str, ours))}, but the boxes are of "
        f"{', '.join(map(str, theirs))}{remedy}"
    )

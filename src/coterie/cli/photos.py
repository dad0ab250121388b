"""What the detector's commands share: progress, and choosing classes and images."""

import gc
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from coterie.cli.terminal import note, status_line
from coterie.errors import InputError

if TYPE_CHECKING:
    from coterie.parts import Dataset
    from coterie.parts.dataset import Label
    from coterie.parts.workers import Progress

_LOG_SECONDS = 5.0
_LISTED_MISSING, _LISTED_FAULTS = 10, 40


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    """A line that is rewritten on a terminal; elsewhere a new line every few seconds."""
    gc.enable()  # Start-up is over, and long work makes garbage.
    due = time.monotonic() + _LOG_SECONDS
    with status_line() as show:

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal due
            text = f"{stage}: {done} of {total}" if total else f"{stage}: {done}"
            if show:
                show(text)
            elif time.monotonic() >= due:
                due = time.monotonic() + _LOG_SECONDS
                print(text, file=sys.stderr, flush=True)

        yield progress


def named(typed: str, known: Sequence["Label"]) -> "Label":
    """The class that a user means, whatever the letter case."""
    exact = [name for name in known if str(name) == typed]
    alike = exact or [name for name in known if str(name).casefold() == typed.strip().casefold()]
    if len(alike) != 1:
        choices = ", ".join(map(str, known)) or "none"
        raise InputError(f'--class: no class is called "{typed}"; the classes are {choices}')
    return alike[0]


def counterparts(
    theirs: Sequence["Label"], ours: Sequence["Label"], place: str
) -> dict["Label", "Label"]:
    """The model's class for each class of the data that has one.

    Files name the same thing differently, so a lone class on each side is taken to be the same.
    """
    ours = list(dict.fromkeys(ours))
    if not theirs:
        raise InputError(f"{place}: expected boxes to score against, found none")
    folded = {str(name).casefold(): name for name in ours}
    pairs = {name: name if name in ours else folded.get(str(name).casefold()) for name in theirs}
    if same := {name: model for name, model in pairs.items() if model is not None}:
        return same
    if len(theirs) == len(ours) == 1:
        note(f'Taking "{theirs[0]}" in {place} for the model\'s "{ours[0]}".')
        return {theirs[0]: ours[0]}
    raise InputError(
        f"{place}: the model finds {', '.join(map(str, ours))}, but the boxes are of "
        f"{', '.join(map(str, theirs))}; choose one with --class"
    )


def sound(dataset: "Dataset", use: Callable[["Dataset"], object], *, skip: bool) -> "Dataset":
    """Use the data set, and name any faults. With `skip`, use and return its sound images."""
    from coterie.parts.checks import DataError

    try:
        with _suggesting_classes(dataset):
            use(dataset)
        return dataset
    except DataError as error:
        faults = error.by_image
    missing = note_missing(dataset)
    lines = [fault for k, of_image in enumerate(faults) if k not in missing for fault in of_image]
    _note_first(lines, _LISTED_FAULTS, "faults")
    if all(faults):
        raise InputError(f"faults in all {len(faults)} images")
    bad = f"{sum(map(bool, faults))} of {len(faults)} images"
    if not skip:
        raise InputError(f"faults in {bad}; mend them, or leave those out with --skip-bad")
    note(f"Leaving out {bad}.")
    rest = dataset[[k for k, of_image in enumerate(faults) if not of_image]]
    with _suggesting_classes(rest):
        use(rest)
    return rest


def note_missing(dataset: "Dataset") -> set[int]:
    """Name the first few absent images, and return the positions of all. Not all may be absent."""
    from coterie.formats.annotations.paths import is_file

    places = [entry.place for entry in dataset._entries]
    missing = [k for k, i in enumerate(dataset.images) if isinstance(i, Path) and not is_file(i)]
    hint = "names are taken relative to the annotation file"
    if missing and len(missing) == len(places):
        raise InputError(f"found none of the {len(places)} images, such as {places[0]}; {hint}")
    lines = [f"{places[k]}: no such file" for k in missing]
    _note_first(lines, _LISTED_MISSING, f"missing images; {hint}")
    return set(missing)


def _note_first(lines: list[str], most: int, what: str) -> None:
    for line in lines if len(lines) <= most else lines[: most // 2]:
        note(line)
    if len(lines) > most:
        note(f"and {len(lines) - most // 2} more {what}")


@contextmanager
def _suggesting_classes(dataset: "Dataset") -> Iterator[None]:
    """A rare class stops learning, although the others could be learned."""
    try:
        yield
    except InputError as error:
        fine = [str(c) for c in dataset.class_names if f'few examples of "{c}"' not in str(error)]
        if not 0 < len(fine) < len(dataset.class_names):
            raise
        flags = " ".join(f"--class {shlex.quote(name)}" for name in fine[:5])
        more = " ..." * (len(fine) > 5)
        raise InputError(f"{error}; to learn the other classes, add {flags}{more}") from error

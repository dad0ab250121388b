"""Naming the faults of a data set, and leaving out the images that have them."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from coterie._base.errors import InputError
from coterie._base.warnings import warn
from coterie.cli.terminal import note

if TYPE_CHECKING:
    from coterie.parts import Dataset

Outcome = TypeVar("Outcome")
_LISTED_MISSING, _LISTED_FAULTS, _LISTED_CLASSES = 10, 40, 20


def without_faults(
    dataset: "Dataset", use: Callable[["Dataset"], Outcome], *, skip: bool
) -> tuple["Dataset", Outcome]:
    """The data set and ``use(dataset)``. Faults are named, and with `skip` their images dropped."""
    from coterie.parts.checks import DataError, RareClassError

    try:
        return dataset, use(dataset)
    except RareClassError as error:
        if not (fine := [str(name) for name in dataset.class_names if name not in error.classes]):
            raise
        flags = " ".join(f"--class {shlex.quote(name)}" for name in fine[:_LISTED_CLASSES])
        more = " ..." * (len(fine) > _LISTED_CLASSES)
        raise InputError(f"{error}; to learn the other classes, add {flags}{more}") from error
    except DataError as error:
        faults = error.by_image
    missing = note_missing(dataset)
    lines = [fault for k, of_image in enumerate(faults) if k not in missing for fault in of_image]
    lines += filter(None, (dataset.entries[k].fault for k in sorted(missing)))
    _note_first(lines, _LISTED_FAULTS, "faults")
    if all(faults):
        raise InputError(f"faults in all {len(faults)} images")
    bad = f"{sum(map(bool, faults))} of {len(faults)} images"
    if not skip:
        raise InputError(f"faults in {bad}; mend them, or leave those out with --skip-bad")
    warn(f"Leaving out {bad}.")
    rest = dataset[[k for k, of_image in enumerate(faults) if not of_image]]
    return without_faults(rest, use, skip=True)


def note_missing(dataset: "Dataset") -> set[int]:
    """Name the first few absent images, and return the positions of all. Raise if none exists."""
    from coterie.formats.annotations.paths import is_file

    places = [entry.place for entry in dataset.entries]
    missing = [k for k, i in enumerate(dataset.images) if isinstance(i, Path) and not is_file(i)]
    hint = "names are taken relative to the annotation file, or to --images FOLDER"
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

"""Walking folders, and paths as annotation files write them."""

import logging
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import shown


def written_path(name: str) -> Path:
    """A name from an annotation file, which may have been written on Windows."""
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in name):
        raise InputError(f"expected a file name, found {shown(ascii(name)[1:-1])}")
    return Path(name.replace("\\", "/"))


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this takes a name that is too long for one that is absent."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def whole(path: str | Path) -> Path:
    """The absolute path, with links kept as the user sees them."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def above(folder: Path, levels: int = 1) -> Path:
    """Unlike `Path.parent`, this also leaves the working folder."""
    return Path(os.path.normpath(folder.joinpath(*[".."] * levels)))


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def names_in(folder: Path) -> list[str]:
    """Sorted, and without the hidden ones."""
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")  # noqa: PTH208
    except PermissionError as error:
        logging.getLogger("coterie").warning("%s: cannot read: %s", folder, error.strerror)
    except OSError:
        pass
    return []


def files_under(folder: Path, suffixes: Collection[str] | None = SUFFIXES) -> Iterator[Path]:
    """Those with these endings, or all, at any depth and in order. Hidden ones are left out."""
    trail = [(folder, folder.resolve(), iter(names_in(folder)))]
    while trail:
        parent, _, names = trail[-1]
        if (name := next(names, None)) is None:
            trail.pop()
        elif not is_folder(path := parent / name):
            if suffixes is None or path.suffix.lower() in suffixes:
                yield path
        # A link is followed, unless it leads back up.
        elif not any(real.is_relative_to(path.resolve()) for _, real, _ in trail):
            trail.append((path, path.resolve(), iter(names_in(path))))

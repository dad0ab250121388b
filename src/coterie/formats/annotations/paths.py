"""Walking folders, paths as annotation files write them, and the roles that names show."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import shown

_ROLE = re.compile(
    r"(?<![a-z])(trainval|train|val|test)(?:ing|id|idate|idation)?"
    r"(?:s|sets?|data|list|images|imgs|labels)?(?![a-z])"
)
_DEEPEST = 12


def roles(name: str) -> set[str]:
    """What a name or a path says a set is for: ``training.xml`` and ``Train2017`` say "train"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).lower()
    words = re.sub(r"(?<![a-z])eval(uation)?|^dev$", "val", re.sub(r"h[eo]ld.?out", "test", words))
    parts = [set(_ROLE.findall(part)) for part in words.split("/")]
    parts = [{"trainval"} if part == {"train", "val"} else part for part in parts]
    # A folder such as train_test_split or trainval says less than one within it.
    clear = {use for part in parts if len(part) == 1 for use in part}
    return clear - {"trainval"} or clear or set().union(*parts)


@lru_cache
def role(name: str) -> str:
    """The one role that a name shows. It is empty if there is none, or several."""
    return found.pop() if len(found := roles(name)) == 1 else ""


def moved(home: Path, name: str) -> Path | None:
    """Find below `home` a path from another machine, or Roboflow's ``../train`` for ``train``."""
    path = written_path(name)
    tails = [Path(*path.parts[k:]) for k in range(1, len(path.parts))[-_DEEPEST:]]
    below = [
        home / tail for tail in tails if role(tail.as_posix()) == role("/".join(path.parts[-3:]))
    ]
    places = [*below[: path.parts[:1] == ("..",)], home / path, *below]
    return next((place for place in places if is_folder(place) or is_file(place)), None)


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
    """The absolute path, without resolving links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def common_folder(files: Iterable[str | Path]) -> Path:
    return Path(os.path.commonpath({whole(path).parent for path in files}))


def above(folder: Path, levels: int = 1) -> Path:
    """Unlike `Path.parent`, this also leaves the working folder."""
    return Path(os.path.normpath(folder.joinpath(*[".."] * levels)))


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def names_in(folder: Path) -> list[str]:
    """A folder's files and subfolders, sorted, without hidden ones. Empty if it cannot be read."""
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")  # noqa: PTH208
    except OSError:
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
            if not os.access(path, os.R_OK) and name != "lost+found":
                raise InputError(f"{path}: cannot read this folder; allow it, or name another")
            trail.append((path, path.resolve(), iter(names_in(path))))

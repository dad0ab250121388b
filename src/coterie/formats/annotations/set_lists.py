"""Text files that list the photos of each set: Darknet's ``train.txt``, VOC's ``ImageSets``."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from coterie._base import files
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.warnings import warn
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.kinds import Format, kind_of
from coterie.formats.annotations.lookup import PhotoIndex, by_tails
from coterie.formats.annotations.paths import above, files_under, is_file, names_in, role, whole
from coterie.formats.annotations.splits import Sets, named
from coterie.formats.tables import TableStyle
from coterie.parts.dataset import Dataset, assembled

ENDINGS = (".txt", ".list", ".lst", ".csv")
_WORD = re.compile(r"[a-z0-9_-]+")
_AFTER_NAME = re.compile(r"(\s+-?\d+){1,3}$|\s+\S+\.xml$")
"""What may follow a name: a flag in VOC's list for one class, or the photo's annotation file."""


def sets(
    dataset: Dataset, folder: Path, unknown: list[Path], style: TableStyle, unlabelled: str
) -> Sets:
    """Divide a folder's data set, if any file of `unknown` kind, or beside it, lists its photos.

    Annotated photos that no list names are the set "unlisted".
    """
    if not (lists := _find(dataset, folder, unknown)):
        return {}
    lookup, annotated = PhotoIndex(), {whole(one.place) for one in dataset.entries}
    photos = [photo for home in {p.parent for p in annotated} for photo in lookup.images_in(home)]
    known = {photo: photo for photo in [*photos, *annotated]}
    known |= {whole(one.source): whole(one.place) for one in dataset.entries if one.source}

    def subset(listed: Sequence[Path | None]) -> Dataset:
        if lost := listed.count(None):
            warn(f"{folder}: leaving out {lost} listed images that are not there")
        wanted, top = set(filter(None, listed)), whole(folder)
        bare = [folder / p.relative_to(top) for p in wanted - annotated if p.is_relative_to(top)]
        kept = [one for one in dataset.entries if whole(one.place) in wanted]
        return assembled(entries.with_unlabelled(kept, sorted(bare), unlabelled), dataset.class_ids)

    found, rest = {}, annotated
    for path, (use, lines) in _read(lists, style).items():
        forms = (form for line in lines for form in (line, line.removeprefix("data/")))
        there = {whole(p): whole(p) for form in forms if (p := lookup.beside(path, form))}
        listed = by_tails(path, lines, known | there)
        if not any(listed):
            listed = by_tails(path, [_AFTER_NAME.sub("", line) for line in lines], known)
        if not annotated.isdisjoint(listed):  # Equal lists of one role are one set.
            name, rest = os.path.relpath(path, folder), rest.difference(listed)
            found[use, frozenset(listed)] = name, use, partial(subset, listed)
    unlisted = [("unlisted", "", partial(subset, list(rest)))] if found and rest else []
    return named([*found.values(), *unlisted])


def _find(dataset: Dataset, folder: Path, unknown: list[Path]) -> list[Path]:
    paths = list(unknown)
    for name in () if role(whole(folder).name) else names_in(parent := above(folder)):
        paths += files_under(parent / name, ENDINGS) if name == "ImageSets" else [parent / name]
    texts = [p for p in paths if p.suffix.lower() in ENDINGS and is_file(p)]
    texts = [p for p in texts if os.access(p, os.R_OK) and kind_of(p) != Format.CSV]
    if main := [path for path in texts if "/imagesets/main/" in whole(path).as_posix().lower()]:
        return main
    names = {Path(path).stem for one in dataset.entries for path in (one.place, one.source or "")}
    firsts = {word for name in names for word in _WORD.findall(name.lower())[:1]}

    def mentions_a_photo(path: Path) -> bool:
        """Judged in any encoding, so that unrelated text is not decoded, and so not refused."""
        start = files.read_start(path, 2**16).replace(b"\0", b"").decode("latin-1")
        return not "".join(names).isascii() or not firsts.isdisjoint(_WORD.findall(start.lower()))

    return [path for path in texts if role(path.stem) and mentions_a_photo(path)]


def _names(path: Path, style: TableStyle) -> list[str]:
    """A list's lines; or of a table with other columns too, the cells that name images."""
    lines = documents.read_lines(path, style)
    cells = (cell.strip('" ') for line in lines for cell in re.split("[,;\t]", line))
    images = [cell for cell in cells if cell.lower().endswith(SUFFIXES)]
    return images if images and path.suffix.lower() == ".csv" else lines


def _read(lists: list[Path], style: TableStyle) -> dict[Path, tuple[str, list[str]]]:
    """Each list's set and lines. VOC's per-class lists are joined where a set has no own list."""
    lines = {path: _names(path, style) for path in lists}
    by_class = [p for p in lists if "_" in p.stem and any(map(_AFTER_NAME.search, lines[p][:1]))]
    found = {p: (role(p.stem) or p.stem, lines[p]) for p in lists if p not in by_class}
    complete = {(path.parent, use) for path, (use, _) in found.items()}
    for path in by_class:
        use = role(path.stem.rpartition("_")[2]) or role(path.stem)
        if use and (path.parent, use) not in complete:
            found.setdefault(path.with_stem(use), (use, []))[1].extend(lines[path])
    return found

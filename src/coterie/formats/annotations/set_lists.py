"""Text files that list the photos of each set: Darknet's ``train.txt``, VOC's ``ImageSets``."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from coterie._base.warnings import warn
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.lookup import Lookup, by_tails
from coterie.formats.annotations.paths import above, files_under, is_file, names_in, role, whole
from coterie.formats.annotations.splits import Sets, named
from coterie.formats.tables import TableStyle
from coterie.parts.dataset import Dataset, assembled

_AFTER_NAME = re.compile(r"(\s+-?\d+){1,3}$|\s+\S+\.xml$")
"""What may follow a name: a flag in VOC's list for one class, or the photo's annotation file."""


def find(folder: Path, unknown: Sequence[Path]) -> list[Path]:
    """The files that may be such lists, among those of `unknown` kind and those beside `folder`."""
    paths = list(unknown)
    for name in () if role(whole(folder).name) else names_in(parent := above(folder)):
        paths += files_under(parent / name, {".txt"}) if name == "ImageSets" else [parent / name]
    texts = [path for path in paths if path.suffix.lower() == ".txt" and is_file(path)]
    main = [path for path in texts if "/imagesets/main/" in whole(path).as_posix().lower()]
    return main or [path for path in texts if role(path.stem)]


def sets(
    dataset: Dataset, lists: list[Path], folder: Path, style: TableStyle, unlabelled: str
) -> Sets:
    """Divide the data set of a folder. Photos that no list names are the set "unlisted"."""
    if not lists:
        return {}
    lookup, annotated = Lookup(), {whole(one.place) for one in dataset.entries}
    photos = [photo for home in {p.parent for p in annotated} for photo in lookup.images_in(home)]
    known = {photo: photo for photo in [*photos, *annotated]}
    known |= {whole(one.source): whole(one.place) for one in dataset.entries if one.source}

    def subset(listed: Sequence[Path | None]) -> Dataset:
        if lost := listed.count(None):
            warn(f"{folder}: leaving out {lost} listed images that are not there")
        wanted = set(filter(None, listed))
        bare = sorted(p for p in wanted - annotated if p.is_relative_to(whole(folder)))
        kept = [one for one in dataset.entries if whole(one.place) in wanted]
        return assembled(entries.with_unlabelled(kept, bare, unlabelled), dataset.class_ids)

    found, rest = (
        dict[tuple[str, frozenset[Path | None]], tuple[Path, list[Path | None]]](),
        annotated,
    )
    for path, (use, lines) in _read(lists, style).items():
        there = {whole(p): whole(p) for line in lines if (p := lookup.beside(path, line))}
        listed = by_tails(path, lines, known | there)
        if not any(listed):
            listed = by_tails(path, [_AFTER_NAME.sub("", line) for line in lines], known)
        if not annotated.isdisjoint(listed):
            found.setdefault((use, frozenset(listed)), (path, listed))
            rest = rest.difference(listed)
    divided = [
        (os.path.relpath(path, folder), use, some) for (use, _), (path, some) in found.items()
    ]
    divided += [("unlisted", "", list(rest))] if found and rest else []
    return named([(name, use, partial(subset, some)) for name, use, some in divided])


def _read(lists: list[Path], style: TableStyle) -> dict[Path, tuple[str, list[str]]]:
    """Each set's role or name, and its lines. Lists by class stand in for a set that has none."""
    lines = {path: documents.read_lines(path, style) for path in lists}
    by_class = [p for p in lists if "_" in p.stem and any(map(_AFTER_NAME.search, lines[p][:1]))]
    found = {p: (role(p.stem) or p.stem, lines[p]) for p in lists if p not in by_class}
    complete = {(path.parent, use) for path, (use, _) in found.items()}
    for path in by_class:
        use = role(path.stem.rpartition("_")[2]) or role(path.stem)
        if use and (path.parent, use) not in complete:
            found.setdefault(path.with_stem(use), (use, []))[1].extend(lines[path])
    return found

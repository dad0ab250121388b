"""The images that ``coterie detect`` is given, and where their pictures go."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coterie import files
from coterie.cli.photos import counterparts, named
from coterie.errors import InputError
from coterie.formats.annotations import reading
from coterie.formats.annotations.paths import files_under
from coterie.parts.dataset import Label


class Source(NamedTuple):
    path: Path
    id: Label
    named: bool
    """Whether it was asked for by name, and not just met in a folder."""


class Batch(NamedTuple):
    sources: list[Source]
    class_ids: dict[Label, Label]
    annotated: bool


def gather(inputs: list[str], classes: list[Label], name: str | None, draw: str | None) -> Batch:
    paths = list(map(Path, inputs))
    numbered: dict[Label, Label] = {label: k for k, label in enumerate(classes, start=1)}
    if any(reading.is_annotation_file(path) and not path.is_dir() for path in paths):
        if len(paths) > 1:
            raise InputError("expected an annotation file to be the only input, as it has the ids")
        return _annotated(paths[0], numbered, name)
    if name is not None:
        raise InputError("--class: expected a COCO file as the input")
    found: dict[Path, bool] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_dir():
            found[path] = True
            continue
        # Pictures from an earlier run, in a folder within this one, are not photos.
        drawn = Path(draw).resolve() if draw and Path(draw).resolve() != path.resolve() else None
        drawn = drawn if drawn and drawn.is_relative_to(path.resolve()) else None
        images = [p for p in files_under(path) if not (drawn and p.resolve().is_relative_to(drawn))]
        if not images:
            raise InputError(f"{path}: expected images in this folder, found none")
        found = dict.fromkeys([*found, *images], False) | found
    sources = [Source(path, k, asked) for k, (path, asked) in enumerate(found.items(), start=1)]
    return Batch(sources, numbered, annotated=False)


def _annotated(path: Path, numbered: dict[Label, Label], name: str | None) -> Batch:
    dataset = reading.read(path)
    if not len(dataset):
        raise InputError(f"{path}: expected images in this file, found none")
    ids, ours = dataset._class_ids, list(numbered)
    if ids:
        theirs = list(ids) if name is None else [named(name, list(ids))]
        # Some tools add a category that no box uses.
        if name is None and not {str(n).casefold() for n in ours} & {
            str(n).casefold() for n in ids
        }:
            theirs = dataset.class_names or theirs
        pairs = counterparts(theirs, ours, str(path))
        numbered = {model: ids[label] for label, model in pairs.items()}
    sources = [Source(Path(entry.place), entry.id, named=True) for entry in dataset._entries]
    return Batch(sources, numbered, annotated=True)


def picture_paths(sources: Sequence[Source], folder: Path) -> dict[Path, Path]:
    """Pictures keep the images' names and subfolders. The folders are made here."""
    wholes = {source.path: Path(os.path.abspath(source.path)) for source in sources}  # noqa: PTH100
    root = os.path.commonpath([whole.parent for whole in wholes.values()])
    paths = {}
    for path, whole in wholes.items():
        kept = whole.suffix.lower() in (".jpg", ".jpeg", ".png")
        paths[path] = folder / f"{whole.relative_to(root)}{'' if kept else '.jpg'}"
    photos = {path.resolve() for path in wholes}
    for picture in paths.values():
        if picture.resolve() in photos:
            raise InputError(f"--draw: {picture} is an input; choose another folder")
    for parent in {picture.parent for picture in paths.values()}:
        files.make_folder(parent)
    return paths

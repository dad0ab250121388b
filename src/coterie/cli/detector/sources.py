"""The images that ``coterie detect`` is given."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.warnings import warn
from coterie.cli.detector.classes import chosen, counterparts
from coterie.cli.detector.faults import note_missing
from coterie.formats.annotations import reading, splits
from coterie.formats.annotations.kinds import BY_SUFFIX, is_annotation_file, lies_beside_photos
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import files_under
from coterie.parts import Dataset
from coterie.parts.dataset import Label

_NOT_PHOTOS = {*BY_SUFFIX, "", ".txt", ".md", ".html", ".names", ".db", ".ini", ".xmp", ".model"}
"""Files that nobody expects to be searched."""


class Source(NamedTuple):
    """An image to search."""

    path: str
    id: Label
    named: bool
    """Whether it was asked for by name, and not just met in a folder."""
    size: tuple[int, int] | None = None
    """As an annotation file records it."""


class Batch(NamedTuple):
    """The images to search, and the classes to report."""

    sources: list[Source]
    class_ids: dict[Label, Label]
    """The category id for each class of the model that is to be reported."""
    annotated: bool
    missing: int = 0
    """How many listed images are absent, and so not among the sources."""

    @property
    def paths(self) -> list[str]:
        return [source.path for source in self.sources]


def gather(
    inputs: list[str],
    classes: Sequence[Label],
    options: DatasetOptions,
    *,
    only: list[str] | None,
    draw: str | None,
) -> Batch:
    paths = list(map(Path, inputs))
    numbered: dict[Label, Label] = {c: k for k, c in enumerate(dict.fromkeys(classes), start=1)}
    if len(paths) > 1:
        # A pattern such as photos/* also matches the file that each photo has beside it.
        paths = [path for path in paths if not lies_beside_photos(path)] or paths
    if options.split or options.images or options.kind or any(map(is_annotation_file, paths)):
        if len(inputs) > 1:
            raise InputError("expected the annotations to be the only input, as they have the ids")
        _, dataset = reading.as_listed(paths[0], options, splits.FOR_SCORING)
        return _annotated(dataset, inputs[0], numbered, only)
    found: dict[str, bool] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            found.update((image, found.get(image, False)) for image in _images_in(path, draw))
        else:
            found[str(path)] = True
    sources = [Source(path, k, asked) for k, (path, asked) in enumerate(found.items(), start=1)]
    return Batch(sources, _among(only, numbered), annotated=False)


def _among(only: list[str] | None, numbered: dict[Label, Label]) -> dict[Label, Label]:
    return {name: numbered[name] for name in chosen(only, list(numbered))}


def _images_in(folder: Path, draw: str | None) -> Iterator[str]:
    # Pictures from an earlier run, in a folder within this one, are not photos.
    drawn = Path(draw).resolve() if draw else None
    drawn = drawn if drawn and folder.resolve() in drawn.parents else None
    count, others = 0, Counter[str]()
    for path in files_under(folder, None):
        if (ending := path.suffix.lower()) not in SUFFIXES:
            others.update({ending} - _NOT_PHOTOS)
        elif not (drawn and drawn in path.parent.resolve().joinpath(path.name).parents):
            count += 1
            yield str(path)
    endings = ", ".join(f"{ending} ({number})" for ending, number in others.most_common(6))
    if not count:
        rest = f"; these are not read: {endings}" if others else ""
        raise InputError(f"{folder}: expected images in this folder, found none{rest}")
    if others:
        warn(f"{folder}: passing over files that are not in a known image format: {endings}")


def _annotated(
    dataset: Dataset, place: str, numbered: dict[Label, Label], only: list[str] | None
) -> Batch:
    if not len(dataset):
        raise InputError(f"{place}: expected images in this file, found none")
    ids, ours = dataset.class_ids, list(numbered)
    if ids:
        theirs = chosen(only, list(ids))
        # Some tools add a category that no box uses.
        shared = {str(n).casefold() for n in ours} & {str(n).casefold() for n in ids}
        if not only and not shared:
            theirs = dataset.class_names or theirs
        pairs = counterparts(theirs, ours, place, bool(only))
        numbered = {model: ids[label] for label, model in pairs.items()}
    else:
        numbered = _among(only, numbered)
    missing = note_missing(dataset)
    sources = [
        Source(entry.place, entry.id, True, entry.size)
        for k, entry in enumerate(dataset.entries)
        if k not in missing
    ]
    return Batch(sources, numbered, True, len(missing))

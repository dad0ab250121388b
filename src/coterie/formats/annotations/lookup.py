"""Finding the images that annotations speak of, although data sets get moved and renamed."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import shown
from coterie.formats.annotations.paths import (
    above,
    is_file,
    is_folder,
    names_in,
    whole,
    written_path,
)

IMAGE_FOLDERS = ("images", "jpegimages", "pngimages", "image", "imgs", "img", "photos", "pos")
_SAMPLE, _DEEPEST = 100, 6


class Lookup:
    """Lists each folder once. Letter case, and how accents are stored, need not agree."""

    def __init__(self) -> None:
        self._stems: dict[Path, dict[str, list[str]]] = {}
        self._near: dict[Path, list[Path]] = {}

    def images_in(self, folder: Path) -> list[Path]:
        return [folder / name for names in self._by_stem(folder).values() for name in names]

    def has_images(self, folder: Path) -> bool:
        return bool(self._by_stem(folder))

    def named(self, path: Path) -> Path | None:
        """The image of this name, which may lack its ending."""
        if is_file(path):
            return path
        ended = path.suffix.lower() in SUFFIXES
        alike = self._with_stem(path.parent, path.stem if ended else path.name)
        return next(
            (p for p in alike if not ended or p.suffix.lower() == path.suffix.lower()), None
        )

    def photo_of(self, sheet: Path, names: Sequence[str] = ()) -> Path | None:
        """The image that a file is about. The file's own name counts for more than `names` in it.

        Those go stale when files are renamed or copied, and may then be another image's.
        """
        folders, stated = self.near(sheet.parent), list(map(written_path, names))
        places = [sheet.parent / path for path in stated if not path.is_absolute()]
        places += [folder / path.name for path in stated for folder in folders]
        same = [path for path in places if path.stem == sheet.stem]
        own = [folder / sheet.stem for folder in folders]
        others = [path for path in places + stated if path.suffix.lower() in SUFFIXES]
        found = filter(None, map(self.named, [*same, *own, *others]))
        return next((path for path in found if path.suffix.lower() in SUFFIXES), None)

    def near(self, folder: Path) -> list[Path]:
        """Where the images of a folder of annotations may lie, likeliest first."""
        if folder not in self._near:
            within = _children(folder, IMAGE_FOLDERS)
            self._near[folder] = [folder, *twins(folder, IMAGE_FOLDERS), *within, above(folder)]
        return self._near[folder]

    def _with_stem(self, folder: Path, stem: str) -> list[Path]:
        found = [folder / name for name in self._by_stem(folder).get(_folded(stem), [])]
        return sorted(found, key=lambda p: (p.stem != stem, SUFFIXES.index(p.suffix.lower())))

    def _by_stem(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._stems:
            stems = self._stems[folder] = {}
            for path in map(Path, names_in(folder)):
                if path.suffix.lower() in SUFFIXES:
                    stems.setdefault(_folded(path.stem), []).append(path.name)
        return self._stems[folder]


def twins(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Folders whose paths differ from this one in one of `names`: labels/a has images/a."""
    parts = whole(folder).parts[1:]
    for level in range(1, min(len(parts), 3) + 1):
        for other in _children(above(folder, level), names):
            if is_folder(twin := other.joinpath(*parts[len(parts) - level + 1 :])):
                yield twin


def listed_images(listing: Path, names: Sequence[str], sets: Collection[str] = ()) -> list[Path]:
    """The images that one file lists. Their names are relative to it, if any is found so.

    Otherwise one rule moves them all, and must find most, so that a missing image is not taken for
    a namesake. `sets` are what the file calls their set, which may be the name of their folder.
    """
    lookup, paths = Lookup(), list(map(written_path, names))
    placed = [listing.parent / path for path in paths]
    if not any(map(lookup.named, placed)):
        step, homes, cut = 1 + len(paths) // _SAMPLE, list(_homes(listing, sets)), False
        best = len(paths[::step]) // 2
        for tails in _tails(paths):
            for home in homes:
                if (hits := sum(bool(lookup.named(home / t)) for t in tails[::step])) > best:
                    best, placed, cut = hits, [home / tail for tail in tails], tails != paths
        if cut:
            message = "%s: the images have moved; taking %s for %s"
            logging.getLogger("coterie").warning(message, listing, placed[0], shown(names[0]))
    return [lookup.named(path) or path for path in placed]


def _homes(listing: Path, sets: Collection[str]) -> Iterator[Path]:
    """COCO's ``annotations/instances_val2017.json`` has its images in ``val2017``."""
    words = {_folded(word) for word in (listing.stem, *re.split("[-_.]", listing.stem), *sets)}
    for base in listing.parent, above(listing.parent):
        for folder in [*_children(base, (*IMAGE_FOLDERS, "data")), base]:
            for own in _children(folder, words):
                yield from [own, *_children(own, IMAGE_FOLDERS)]
            yield folder


def _tails(paths: list[Path]) -> Iterator[list[Path]]:
    """The paths with ever fewer of their folders, while that keeps them apart."""
    yield paths
    deepest, count = max((len(path.parts) for path in paths), default=0), len(set(paths))
    for kept in range(min(deepest - 1, _DEEPEST), 0, -1):
        if len(set(tails := [Path(*path.parts[-kept:]) for path in paths])) == count:
            yield tails


def _children(folder: Path, names: Collection[str]) -> list[Path]:
    found = [folder / name for name in names_in(folder) if _folded(name) in names]
    return list(filter(is_folder, found))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

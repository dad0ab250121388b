"""Finding the photo that an annotation means. Where several could be it, the user must say."""

import filecmp
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from coterie._base.errors import Argument, InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import located
from coterie.formats.annotations.paths import (
    above,
    common_folder,
    files_under,
    is_file,
    is_folder,
    names_in,
    role,
    whole,
    written_path,
)

Folder = str | os.PathLike[str] | None
IMAGE_FOLDERS = "images jpegimages pngimages image imgs img photos pos data".split()  # noqa: SIM905
NAME_THE_FOLDER = ("; name the folder of the photos with ", Argument("images", ...))
_SAMPLE = 100


class PhotoIndex:
    """Finds images by name, in any letter case and Unicode form. Each folder is listed once."""

    def __init__(self, images: Folder = None) -> None:
        self._images = None if images is None else Path(images)
        self._stems: dict[Path, dict[str, list[Path]]] = {}
        self._near: dict[Path, list[Path]] = {}

    def images_in(self, folder: Path) -> list[Path]:
        return [path for paths in self._by_stem(folder).values() for path in paths]

    def named(self, path: Path) -> Path | None:
        """The image of this name, which may lack its ending."""
        if is_file(path):
            return path
        if (ending := path.suffix.lower()) in SUFFIXES:
            return self._with_stem(path.parent, path.stem, [ending], strictly=True)
        return self._with_stem(path.parent, path.name)

    def beside(self, listing: Path, name: str) -> Path | None:
        """The image that `name` gives, taken relative to a file."""
        with located(str(listing)):
            return self.named(listing.parent / written_path(name))

    def namesake(self, file: Path, recorded: Sequence[str] = ()) -> Path | None:
        """The image that has an annotation file's own name. `recorded` names settle doubts."""
        stated = [
            path for path in map(written_path, recorded) if file.stem in (path.stem, path.name)
        ]
        for path in stated:
            if path.parent.parts and not self._images and is_file(file.parent / path):
                return file.parent / path
        own = Path(file.stem)  # That of a.jpg.xml has an ending.
        names = [own] if own.suffix.lower() in SUFFIXES else stated[:1]
        stem, endings = own.stem if own in names else own.name, [p.suffix.lower() for p in names]
        found = [self._with_stem(folder, stem, endings) for folder in self.near(file.parent)]
        return found[0] or _only(list(filter(None, found)), str(file))

    def recorded(self, file: Path, names: Sequence[str]) -> Path | None:
        """The image that an annotation file names in its text."""
        stated = [path for path in map(written_path, names) if path.suffix.lower() in SUFFIXES]
        places = [] if self._images else [file.parent / path for path in stated]
        places += [folder / path.name for path in stated for folder in self.near(file.parent)]
        return next(filter(None, map(self.named, places)), None)

    def near(self, folder: Path) -> list[Path]:
        """Where the images of a folder of annotations may lie. The first prevails over the rest."""
        if folder not in self._near and self._images:
            parts = whole(folder).parts[1:]
            below = [self._images.joinpath(*parts[k:]) for k in range(len(parts) + 1)]
            own = next(filter(is_folder, below))
            self._near[folder] = [own, *dict.fromkeys(p.parent for p in files_under(own))]
        elif folder not in self._near:
            within = children(folder, IMAGE_FOLDERS)
            self._near[folder] = [folder, *twins(folder, IMAGE_FOLDERS), *within, above(folder)]
        return self._near[folder]

    def _with_stem(
        self, folder: Path, stem: str, endings: Collection[str] = (), strictly: bool = False
    ) -> Path | None:
        found = self._by_stem(folder).get(folded_name(stem), [])
        found = [p for p in found if p.suffix.lower() in endings] or ([] if strictly else found)
        found = [path for path in found if path.stem == stem] or found
        if len(found) > 1:
            raise InputError(f'both {found[0]} and {found[1]} could be "{stem}"; rename one')
        return found[0] if found else None

    def _by_stem(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._stems:
            stems = self._stems[folder] = {}
            for path in map(folder.joinpath, names_in(folder)):
                if path.suffix.lower() in SUFFIXES:
                    stems.setdefault(folded_name(path.stem), []).append(path)
        return self._stems[folder]


def twins(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Folders whose paths differ from this one in one of `names`: labels/a has images/a."""
    parts = whole(folder).parts[1:]
    for level in range(1, min(len(parts), 3) + 1):
        for other in children(above(folder, level), names):
            if is_folder(twin := other.joinpath(*parts[len(parts) - level + 1 :])):
                yield twin


def listed_images(
    listing: Path, names: Sequence[str], images: Folder, sets: Collection[str] = ()
) -> list[Path]:
    """The images that one file names: below `images`, relative to the file, or in a usual place.

    `sets` are what the file calls their set, which may be the name of their folder.
    """
    with located(str(listing)):
        lookup, paths, home = PhotoIndex(), list(map(written_path, names)), listing.parent
    if images is not None:
        found = by_tails(listing, names, {path: path for path in files_under(Path(images))})
        return [photo or Path(images, path) for photo, path in zip(found, paths, strict=True)]
    if not any(lookup.named(home / path) for path in paths):
        sample, homes = paths[:: 1 + len(paths) // _SAMPLE], list(_homes(listing, sets))
        held = {h: [p for path in sample if (p := lookup.named(h / path))] for h in homes}
        if photo := _only([some[0] for some in held.values() if some], str(listing)):
            home = next(h for h in homes if photo in held[h])
        if 2 * len(held.get(home, ())) <= len(sample):
            for photo in filter(None, (lookup.named(h / p.name) for p in sample for h in homes)):
                doubt = f"{listing}: its photos are not where it says, though there is {photo}"
                raise InputError(doubt, *NAME_THE_FOLDER)
    return [lookup.named(home / path) or home / path for path in paths]


def by_tails(listing: Path, names: Sequence[str], known: Mapping[Path, Path]) -> list[Path | None]:
    """For each name, the photo of the `known` path that ends so, with or without its ending.

    If none does, all names lose their first folder, and so on. As all lose the same number, a
    missing photo is not taken for a namesake; nor is one in ``train`` taken for one in ``test``.
    """
    with located(str(listing)):
        paths = list(map(written_path, names))
    keys = [
        (folded_name(form.as_posix()).split("/"), photo)
        for path, photo in known.items()
        for form in (path, path.with_suffix(""))
    ]
    for cut in range(max((len(path.parts) for path in paths), default=0)):
        tails = [tuple(map(folded_name, path.parts[cut:] or [path.name])) for path in paths]
        index: dict[tuple[str, ...], set[Path]] = {tail: set() for tail in tails}
        for length, (parts, photo) in product(set(map(len, tails)), keys):
            index.get(tuple(parts[-length:]), set()).add(photo)
        found = [_best(index[tail], path, listing) for tail, path in zip(tails, paths, strict=True)]
        if any(found):
            return found
    return [None] * len(paths)


def _best(photos: Collection[Path], written: Path, listing: Path) -> Path | None:
    """Of namesakes, the one in the list's own set and VOC year, or in the folder above the rest."""

    def use(photo: Path) -> str:
        return role("/".join(photo.parts[-3:-1]))

    def rank(photo: Path) -> tuple[bool, bool]:
        own_year = "ImageSets" in listing.parts and whole(above(listing, 3)) in whole(photo).parents
        return use(photo) == role(listing.stem) != "", own_year

    stated = role(written.parent.name)
    best = sorted(photo for photo in photos if not stated or use(photo) in ("", stated))
    if len(best) > 1:
        top = max(map(rank, best))
        best = [photo for photo in best if rank(photo) == top]
        shared = common_folder(best)
        best = [photo for photo in best if whole(photo).parent == shared] or best
    return _only(best, str(listing))


def _only(photos: Sequence[Path], place: str) -> Path | None:
    """The one photo, if any. Several are refused, unless they are copies of each other."""
    for other in photos[1:]:
        if not (is_file(photos[0]) and is_file(other) and filecmp.cmp(photos[0], other, False)):
            raise InputError(f"{place}: could mean {photos[0]} or {other}", *NAME_THE_FOLDER)
    return photos[0] if photos else None


def _homes(listing: Path, sets: Collection[str]) -> Iterator[Path]:
    """COCO's ``annotations/instances_val2017.json`` has its images in ``val2017``."""
    words = {folded_name(word) for word in (listing.stem, *re.split("[-_.]", listing.stem), *sets)}
    for base in listing.parent, above(listing.parent):
        for folder in [*children(base, IMAGE_FOLDERS), base]:
            for own in children(folder, words):
                yield from [own, *children(own, IMAGE_FOLDERS)]
            yield folder


def children(folder: Path, names: Collection[str]) -> list[Path]:
    found = [folder / name for name in names_in(folder) if folded_name(name) in names]
    return list(filter(is_folder, found))


def folded_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

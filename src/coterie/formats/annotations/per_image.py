"""Data sets that have an annotation file for each image."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from coterie._base.errors import Argument, InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import located
from coterie._base.warnings import warn
from coterie.formats.annotations import entries, labelme, pascal_text, splits, voc, yolo
from coterie.formats.annotations.kinds import Format, is_class_list, kind_of
from coterie.formats.annotations.lookup import NAME_THE_FOLDER, PhotoIndex
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import is_file, written_path
from coterie.parts.dataset import Dataset, Entry, assembled

_READERS = {Format.VOC: voc.read, Format.LABELME: labelme.read, Format.PASCAL: pascal_text.read}


def completed(paths: list[Path], unknown: list[Path], options: DatasetOptions) -> list[Path]:
    """Add the `unknown` files named as a photo is: damaged ones among `paths`, and empty labels."""
    lookup, homes = PhotoIndex(options.images), {(path.parent, path.suffix) for path in paths}
    alike = {path for path in unknown if (path.parent, path.suffix) in homes}
    if kind_of(paths[0]) == Format.YOLO:
        alike |= {p for p in unknown if p.suffix == ".txt" and is_file(p) and p.stat().st_size < 3}
    return sorted([*paths, *(p for p in alike if not is_class_list(p) and lookup.namesake(p))])


def read(kind: Format, paths: Sequence[Path], options: DatasetOptions) -> Dataset:
    lookup = PhotoIndex(options.images)
    if kind == Format.YOLO:
        photos = {path: lookup.namesake(path) for path in paths}
        if len(lost := [path for path in paths if not photos[path]]) == len(paths):
            raise InputError(f"{lost[0]}: found no image of this name", *NAME_THE_FOLDER)
        if lost:
            warn(f"Leaving out label files without an image ({len(lost)}, such as {lost[0]}).")
        return yolo.read([(p, label) for label, p in photos.items() if p], options.style, None)
    listed, claims = [], Counter[Path | None]()
    for number, path in enumerate(paths, start=1):
        try:
            found, fault = _READERS[kind](path, options.style), None
        except InputError as error:
            found, fault = entries.ImageBoxes([], [], ()), str(error)
        with located(str(path)):
            ending = written_path("".join(found.image_names[:1])).suffix.lower()
            own = lookup.namesake(path, found.image_names)
            claims[photo := own or lookup.recorded(path, found.image_names)] += 1
        # A missing photo is named later, with all other faults, under the path where it should be.
        homes = () if own else filter(lookup.images_in, lookup.near(path.parent))
        name = f"{path.stem}{ending if ending in SUFFIXES else '.jpg'}"
        expected = own or next(iter(homes), path.parent) / name
        entry = entries.entry(expected, found.boxes, number, found.size)
        listed.append((entry._replace(fault=fault, source=path), photo))
    # A recorded name goes stale when files are copied, so it counts only if no other file has it.
    placed = [one._replace(image=p) if p and claims[p] == 1 else one for one, p in listed]
    return entries.of_files(placed)


def sets(dataset: Dataset, folder: Path, kind: Format, options: DatasetOptions) -> splits.Sets:
    """Divide by the folders of the annotation files, or else by those of the photos."""
    homes = [Path(one.source or "").parent for one in dataset.entries]
    groups, lookup = splits.by_folder(dataset.entries, homes, folder), PhotoIndex()
    if list(groups) == [""]:
        groups = splits.by_photo(dataset.entries) or groups
    folders = {name: {Path(one.place).parent for one in some} for name, some in groups.items()}
    users = Counter(home for some in folders.values() for home in some)
    taken = {Path(one.place) for one in dataset.entries}

    def subset(name: str) -> Dataset:
        bare = sorted(p for home in folders[name] for p in lookup.images_in(home) if p not in taken)
        # In a folder that several sets share, nothing says which set such a photo is in.
        entries.with_unlabelled([], [photo for photo in bare if users[photo.parent] > 1], "skip")
        bare = [photo for photo in bare if users[photo.parent] == 1]
        meaning = options.unlabelled or _unlabelled(kind, groups[name], bare)
        return assembled(entries.with_unlabelled(groups[name], bare, meaning))

    return {name: partial(subset, name) for name in groups}


def _unlabelled(kind: Format, labelled: Sequence[Entry], bare: Sequence[Path]) -> str:
    """What `bare` photos are by default. YOLO's are background, unless labelling looks undone."""
    if kind != Format.YOLO:
        return "skip"
    label_folders = {one.source.parent for one in labelled if one.source}
    if len(bare) > len(labelled) and bare[0].parent in label_folders:
        raise InputError(
            f"{bare[0].parent}: {len(bare)} of {len(bare) + len(labelled)} photos have no label "
            f"file, such as {bare[0].name}. If they show no object, add ",
            Argument("unlabelled", "background"),
            "; if they are yet to be labelled, ",
            Argument("unlabelled", "skip"),
        )
    return "background"

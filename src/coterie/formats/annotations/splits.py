"""Dividing photos into training, validation and test sets, and choosing among those."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import Context
from pathlib import Path

from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected, warn
from coterie.formats.annotations.lookup import IMAGE_FOLDERS
from coterie.formats.annotations.paths import common_folder, is_file, role, roles, whole
from coterie.parts.dataset import Dataset, Entry, assembled

Sets = dict[str, Callable[[], Dataset]]
"""For each set's name, a function that reads it."""

FOR_LEARNING, FOR_SCORING = ("train", "trainval"), ("test", "val")
UNASSIGNED = "other"
"""The set of the photos that state none, where others do."""
_LISTED = 12


def named(found: Sequence[tuple[str, str, Callable[[], Dataset]]]) -> Sets:
    """Name each (path, role, reader) by its role, or by its path if that is empty or shared."""
    counts = Counter(use for _, use, _ in found)
    return {use if use and counts[use] == 1 else path: read for path, use, read in found}


def by_folder(
    entries: Sequence[Entry], folders: Sequence[Path], top: Path
) -> dict[str, list[Entry]]:
    """Group entries by the roles of their folders below `top`. With none, there is one set."""
    places = {folder: whole(folder).relative_to(whole(top)).as_posix() for folder in set(folders)}
    # Folders named bus, car and train may be one for each class.
    names, classes = set(places.values()), {name for one in entries for name in one.classes}
    divided = any(map(roles, names)) and not (len(names) > 1 and names <= classes)
    return _grouped(entries, [places[folder] if divided else "" for folder in folders])


def by_photo(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Group entries by their stated sets, or their photos' folders or names. Empty if undivided."""
    stated = _grouped(entries, [one.subset or UNASSIGNED for one in entries])
    if len(stated) > 1 or any(map(role, stated)):
        return stated
    if not (photos := [whole(one.place) for one in entries]):
        return {}
    folders = [photo.parent for photo in photos]
    groups = by_folder(entries, folders, top := common_folder(photos))
    # Roboflow shuffles photos into sets of its own, whatever they are called.
    if len(groups) == 1 and not role((top.parent if top.name in IMAGE_FOLDERS else top).name):
        groups = _grouped(entries, [role(photo.stem) for photo in photos])
    return groups if "" not in groups and sum(map(bool, map(role, groups))) > 1 else {}


def _grouped(entries: Sequence[Entry], names: Sequence[str]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry, name in zip(entries, names, strict=True):
        groups[role(name) or name].append(entry)
    return groups


def choose(sets: Sets, split: str | None, usual: Sequence[str], path: Path) -> Dataset:
    """The sets that `split` lists, or else the first of the `usual` ones, or else the only one."""
    choices = ", ".join(list(sets)[:_LISTED]) + ", ..." * (len(sets) > _LISTED)
    if split is not None:
        if split not in sets and split.lower() == "all":
            return _joined(sets.values())
        wanted, spellings = [], {name.casefold(): name for name in sets}
        for typed in [split] if split in sets else map(str.strip, split.split(",")):
            name = typed if typed in sets else spellings.get(typed.casefold()) or role(typed)
            if name not in sets or not name:
                there = f"the sets are {choices}" if choices else "it is not divided into sets"
                raise InputError(f'{path}: no set is called "{typed}"; {there}')
            wanted.append(sets[name])
        return _joined(wanted)
    name = next(name for name in [*usual, *sets] if name in sets)
    if name not in usual and len(sets) > 1:
        how = "choose with ", Argument("split", ...), ", or ", Argument("split", "all")
        raise InputError(f"{path}: holds several sets ({choices}); ", *how)
    if name not in usual and name in FOR_LEARNING + FOR_SCORING:
        purpose = "learning" if usual == FOR_LEARNING else "scoring"
        only = f'{path}: its only set is "{name}", which is not meant for {purpose}'
        raise InputError(only, "; to use it, add ", Argument("split", name))
    if len(sets) > 1:
        warn(f'{path}: reading the set "{name}"; ', Argument("split"), f" chooses among {choices}")
    dataset = sets[name]()
    if name in FOR_SCORING and (shared := _photos(dataset) & _training_photos(sets)):
        raise InputError(
            f'{path}: {len(shared)} photos of the set "{name}" are also in the training set, such '
            f"as {min(shared)}; to score on it all the same, add ",
            Argument("split", name),
        )
    return dataset


def quietly(read: Callable[[], Dataset]) -> Dataset:
    """Read a set only to compare it, so without its warnings. It is empty if it is broken."""

    def attempt() -> Dataset:
        with collected(withhold=True), suppress(InputError):
            return read()
        return assembled([])

    return Context().run(attempt)


def _training_photos(sets: Sets) -> set[str]:
    return next((_photos(quietly(sets[name])) for name in FOR_LEARNING if name in sets), set())


def _photos(dataset: Dataset) -> set[str]:
    return {os.path.realpath(one.place) for one in dataset.entries if is_file(Path(one.place))}


def _joined(readers: Iterable[Callable[[], Dataset]]) -> Dataset:
    """The ids of different files would clash, so the images are numbered afresh."""
    if len(datasets := [read() for read in dict.fromkeys(readers)]) == 1:
        return datasets[0]
    listed = [entry for dataset in datasets for entry in dataset.entries]
    ids = datasets[0].class_ids
    agreed = ids if all(dataset.class_ids == ids for dataset in datasets) else None
    return assembled((one._replace(id=k) for k, one in enumerate(listed, 1)), agreed)

"""Ultralytics' ``data.yaml`` and Darknet's ``obj.data``, which say where each set's images are."""

import re
from functools import cache, partial
from os.path import exists
from pathlib import Path
from typing import Any

from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie.formats.annotations import documents, entries, lookup, yolo
from coterie.formats.annotations.lookup import NAME_THE_FOLDER, PhotoIndex, folded_name
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import (
    above,
    files_under,
    is_folder,
    moved,
    names_in,
    role,
    whole,
    written_path,
)
from coterie.formats.annotations.splits import Sets
from coterie.parts.dataset import Dataset, assembled

_KEY = re.compile(r"train(ing)?|val(id(ation)?)?|test(ing)?")


def sets(path: Path, options: DatasetOptions) -> Sets:
    """The sets that it names. One that is not on disk is left out, unless it is for training."""
    classes = yolo.read_classes(path, options.style)
    document = yolo.read_config(path, options.style)
    with located(str(path)):
        names = {key: _texts(document, key) for key in document if _is_set(key, document[key])}
        stated, every = _texts(document, "path"), [n for some in names.values() for n in some]
        root = Path(options.images or _root(path.parent, stated, every))
    found: Sets = {}
    for key, some in names.items():
        places = {name: moved(root, name) or moved(path.parent, name) for name in some}
        if any(places.values()) or (places and role(key) == "train"):
            found[role(key) or key] = partial(_read, path, root, places, options, classes)
    # Darknet has no key for a test set, and its guides write "valid = test.txt".
    if "val" in found and role("".join(names.get("valid", ()))) == "test":
        found.setdefault("test", found["val"])
    return found


def _is_set(key: str, value: Any) -> bool:
    """CVAT writes a subset of any name as ``monday = data/monday.txt``."""
    own_list = isinstance(value, str) and value.lower().rpartition("/")[2] == f"{key}.txt"
    return bool(_KEY.fullmatch(key)) or (own_list and key != "names")


def _texts(document: dict[str, Any], key: str) -> list[str]:
    value = document.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in values):
        raise InputError(f'expected "{key}" to be a path or a list of paths')
    return [written_path(text).as_posix() for text in values if text not in ("", "null", "~")]


def _root(home: Path, stated: list[str], names: list[str]) -> Path:
    """Ultralytics takes ``path`` from the working folder or ``datasets``; others, from the file."""
    roots = [base / text for text in stated[:1] for base in (home, Path(), Path("datasets"))]
    if not stated and not any(moved(home, name) for name in names):
        roots = [Path()]
    relative = [name for name in names if not Path(name).is_absolute()]
    holding = [root for root in roots if any(exists(root / name) for name in relative)]  # noqa: PTH110
    for other in holding[1:]:
        if not other.samefile(holding[0]):
            raise InputError(
                f'"path" could mean {whole(holding[0])} or {whole(other)}', *NAME_THE_FOLDER
            )
    return holding[0] if holding else home


def _read(
    path: Path,
    root: Path,
    places: dict[str, Path | None],
    options: DatasetOptions,
    classes: yolo.Classes,
) -> Dataset:
    photos: list[Path] = []
    for name, place in places.items():
        if place is None:
            raise InputError(f"{path}: found no {shown(name)} in {whole(root)}", *NAME_THE_FOLDER)
        photos += files_under(place) if is_folder(place) else _listed(place, root, options)
    files = cache(_label_files)
    labels = {}
    for photo in photos:
        own, name = files(photo.parent), f"{photo.stem}.txt"
        labels[photo] = own.get(name) or own.get(folded_name(name))
    if not any(labels.values()):
        raise InputError(
            f"{path}: found no labelled image in {', '.join(map(str, places.values()))}; expected "
            "images/NAME.jpg with labels/NAME.txt, or the two side by side"
        )
    pairs = [(photo, label) for photo, label in labels.items() if label]
    bare = [photo for photo, label in labels.items() if not label]
    labelled = yolo.read(pairs, options.style, classes).entries
    return assembled(entries.with_unlabelled(labelled, bare, options.unlabelled or "background"))


def _listed(listing: Path, root: Path, options: DatasetOptions) -> list[Path]:
    """The photos in a list. Its paths may start elsewhere, as CVAT's ``data/obj/a.jpg`` does."""
    names, index = documents.read_lines(listing, options.style), PhotoIndex()
    if not options.images and not any(index.beside(listing, name) for name in names):
        known = {path: path for path in files_under(root)}
        known |= {p: p for name in names if not known and (p := index.named(written_path(name)))}
        if any(found := lookup.by_tails(listing, names, known)):
            return [p or root / written_path(name) for p, name in zip(found, names, strict=True)]
    return lookup.listed_images(listing, names, options.images)


def _label_files(folder: Path) -> dict[str, Path]:
    """The files in a folder of images, and in its twin ``labels``: by name, and by folded name."""
    parts = whole(folder).parts
    twins = [
        labels.joinpath(*parts[k + 1 :])
        for k in reversed(range(len(parts)))
        if parts[k].lower() in ("images", "jpegimages")
        for labels in lookup.children(above(folder, len(parts) - k), ["labels"])
    ]
    homes = [folder, *twins[:1]]
    named = {name: home / name for home in homes for name in names_in(home)}
    return {folded_name(name): path for name, path in named.items()} | named

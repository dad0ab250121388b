"""From a file or a folder to the data set that it holds."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from coterie._base import files
from coterie._base.errors import InputError
from coterie.formats.annotations import (
    box_table,
    coco,
    entries,
    ethz,
    idl,
    imglab,
    sheets,
    yolo,
    yolo_config,
)
from coterie.formats.annotations.kinds import BY_SUFFIX, Kind, kind_of
from coterie.formats.annotations.lookup import IMAGE_FOLDERS, twins
from coterie.formats.annotations.paths import files_under, is_file, is_folder, suffix, whole
from coterie.formats.annotations.splits import Sets, choose, role
from coterie.formats.spelling import warn_of_lookalikes
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset

_READERS = {Kind.COCO: coco.read, Kind.IMGLAB: imglab.read, Kind.IDL: idl.read}
_EXPECTED = "COCO, Pascal VOC, YOLO, LabelMe, imglab, PASCAL text, CSV, TUD or ETHZ annotations"
_HINTS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "; save the sheet as CSV"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), "; unpack it first"),
}


def read(path: Path, split: str | None, usual: Sequence[str], style: TableStyle) -> Dataset:
    """With each photo once. One whose own annotation file is broken is listed with that fault."""
    dataset = entries.once_each(as_listed(path, split, usual, style), path)
    warn_of_lookalikes(map(str, dataset.class_names), "classes", str(path))
    return dataset


def as_listed(path: Path, split: str | None, usual: Sequence[str], style: TableStyle) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    sets = _of_folder(path, style) if is_folder(path) else _of_file(path, style)
    if not sets:
        hint = _HINTS.get(path.suffix.lower(), "; most labelling tools can export COCO")
        raise InputError(f"{path}: expected {_EXPECTED}, found none{hint}")
    return choose(sets, split, usual, path)


def check_spared(output: str, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that would replace an input, or any boxes that someone drew."""
    files.check_writable(output, inputs)
    kind = kind_of(path := Path(output))
    # Earlier results, which have scores, may be replaced.
    if kind and not (kind == Kind.TABLE and b"score" in files.read_start(path, 2000)):
        raise InputError(f"{path}: holds {kind} annotations; choose another name")
    if yolo.is_class_list(path) and is_file(path):
        raise InputError(f"{path}: lists the classes of annotations; choose another name")


def is_annotation_file(path: Path) -> bool:
    listed = suffix(path) in BY_SUFFIX or yolo.is_class_list(path)
    return not is_folder(path) and (listed or kind_of(path) is not None)


def lies_beside_photos(path: Path) -> bool:
    """Whether it is about a single image, or lists YOLO's classes."""
    return (suffix(path) == ".txt" and is_file(path)) or kind_of(path) in (*sheets.KINDS, Kind.ETHZ)


def _of_file(path: Path, style: TableStyle) -> Sets:
    kind = kind_of(path) or BY_SUFFIX.get(suffix(path))
    if kind == Kind.CONFIG and (sets := yolo_config.sets(path, style)):
        return sets
    if kind == Kind.CONFIG or (kind is None and yolo.is_class_list(path)):
        return _of_folder(path.parent, style, Kind.YOLO)
    if kind == Kind.TABLE:
        return box_table.sets(path, style)
    if kind in _READERS:
        return {"": partial(_READERS[kind], path, style)}
    if kind == Kind.ETHZ:
        raise InputError(f"{path}: expected the folder that holds this file and its image")
    return {"": partial(sheets.read, kind, [path], style)} if kind else {}


def _of_folder(folder: Path, style: TableStyle, only: Kind | None = None) -> Sets:
    found = _by_kind(folder)
    if not any(found) and {*IMAGE_FOLDERS} & {part.lower() for part in whole(folder).parts[-2:]}:
        folder = next(twins(folder, ("labels", "annotations", "annotation")), folder)
        found = _by_kind(folder)
    # A data.yaml further down is that of one data set among others, or of a training run.
    configs = [path for path in found.pop(Kind.CONFIG, []) if path.parent == folder and not only]
    if len(configs) > 1:
        choices = ", ".join(path.name for path in configs)
        raise InputError(f"{folder}: holds several data sets ({choices}); name one of them")
    if configs and (sets := yolo_config.sets(configs[0], style)):
        return sets
    if not (kinds := [kind for kind in Kind if kind in found and only in (None, kind)]):
        return {}
    kind, paths = kinds[0], found[kinds[0]]
    if len(kinds) > 1:
        others = ", ".join(f"{other} ({found[other][0]})" for other in kinds[1:])
        message = "%s: reading the %s annotations, and not %s"
        logging.getLogger("coterie").warning(message, folder, kind, others)
    if kind == Kind.ETHZ:
        return {"": partial(ethz.read, folder)}
    if kind in sheets.KINDS:
        return sheets.sets(folder, kind, paths, found[None], style)
    return _of_files(folder, paths, style)


def _of_files(folder: Path, paths: list[Path], style: TableStyle) -> Sets:
    """Each set goes by its purpose, or by its file's path if it has none or shares it."""
    listed = [
        (f"{name}:{own}" if own else name, own or role(name), read)
        for path in paths
        for name in [path.relative_to(folder).as_posix()]
        for own, read in _sets_or_fault(path, style).items()
    ]
    uses = Counter(use for _, use, _ in listed)
    return {use if use and uses[use] == 1 else name: read for name, use, read in listed}


def _sets_or_fault(path: Path, style: TableStyle) -> Sets:
    """A broken table is one set, whose fault is raised only if it is chosen."""

    def refuse(error: InputError) -> Dataset:
        raise error

    try:
        return _of_file(path, style)
    except InputError as error:
        return {"": partial(refuse, error)}


def _by_kind(folder: Path) -> dict[Kind | None, list[Path]]:
    found = defaultdict(list)
    for path in files_under(folder, {*BY_SUFFIX, ".txt", ".gz"}):
        found[kind_of(path)].append(path)
    return found

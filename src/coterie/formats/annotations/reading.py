"""From a file or a folder to the data set that it holds."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from coterie._base import files
from coterie._base.arguments import one_of
from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected
from coterie.formats.annotations import (
    box_table,
    coco,
    consistency,
    ethz,
    idl,
    imglab,
    per_image,
    set_lists,
    splits,
    yolo,
    yolo_config,
)
from coterie.formats.annotations.kinds import BY_SUFFIX, Kind, holds_results, kind_of
from coterie.formats.annotations.lookup import IMAGE_FOLDERS, twins
from coterie.formats.annotations.options import ReadOptions
from coterie.formats.annotations.paths import (
    files_under,
    is_file,
    is_folder,
    role,
    roles,
    suffix,
    whole,
)
from coterie.formats.annotations.splits import Sets
from coterie.parts.dataset import Dataset, assembled

_READERS = {Kind.COCO: coco.read, Kind.IMGLAB: imglab.read, Kind.TUD: idl.read}
_NAMES = {kind.name.lower(): kind for kind in Kind if kind != Kind.CONFIG}
_EXPECTED = "COCO, Pascal VOC, YOLO, LabelMe, imglab, PASCAL text, CSV, TUD or ETHZ"
_HINTS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "; save the sheet as CSV"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), "; unpack it first"),
}


def read(path: Path, options: ReadOptions, usual: Sequence[str]) -> Dataset:
    """With each photo and box once. A photo whose own file is broken is listed with that fault."""
    with collected() as issued:
        kind, dataset = as_listed(path, options, usual)
        if kind in (Kind.COCO, Kind.CSV):
            consistency.check_not_corners(dataset.entries, path)
        listed = consistency.one_spelling(dataset.entries, path, kind in (Kind.COCO, Kind.YOLO))
        listed = consistency.once_each(listed, path)
    return assembled(listed, dataset.class_ids, issued)


def as_listed(path: Path, options: ReadOptions, usual: Sequence[str]) -> tuple[Kind, Dataset]:
    """The set that `options` names, or else one of the `usual` ones."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    only = None if options.class_column is None and options.columns is None else Kind.CSV
    if options.kind is not None:
        only = _NAMES[one_of(options.kind, _NAMES, "kind")]
    kinds = _in_folder(path, options, only) if is_folder(path) else _in_file(path, options, only)
    if not kinds:
        hint = _HINTS.get(
            path.suffix.lower(), "" if only else "; most labelling tools can export COCO"
        )
        raise InputError(f"{path}: expected {only or _EXPECTED} annotations, found none{hint}")

    def chosen(kind: Kind) -> Dataset:
        return splits.choose(kinds[kind](), options.split, usual, path)

    first, *others = kinds
    dataset = chosen(first)
    for other in others:
        if not consistency.agree(dataset, splits.quietly(partial(chosen, other))):
            raise InputError(
                f"{path}: holds {first} and {other} annotations, which differ; choose with ",
                Argument("kind", first.name.lower()),
                " or ",
                Argument("kind", other.name.lower()),
            )
    return first, assembled(consistency.upright_sizes(dataset.entries), dataset.class_ids)


def check_spared(output: str, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that would replace an input, or any boxes that someone drew."""
    files.check_writable(output, inputs)
    if (kind := kind_of(path := Path(output))) and not holds_results(path):
        raise InputError(f"{path}: holds {kind} annotations; choose another name")
    if yolo.is_class_list(path) and is_file(path):
        raise InputError(f"{path}: lists the classes of annotations; choose another name")


def is_annotation_file(path: Path) -> bool:
    listed = suffix(path) in BY_SUFFIX or yolo.is_class_list(path)
    return not is_folder(path) and (listed or kind_of(path) is not None)


def lies_beside_photos(path: Path) -> bool:
    """Whether it is about a single image, or lists YOLO's classes."""
    return (suffix(path) == ".txt" and is_file(path)) or kind_of(path) in (
        *per_image.KINDS,
        Kind.ETHZ,
    )


def _in_file(path: Path, options: ReadOptions, only: Kind | None) -> dict[Kind, Callable[[], Sets]]:
    kind = (
        kind_of(path)
        or BY_SUFFIX.get(suffix(path))
        or (Kind.CONFIG if yolo.is_class_list(path) else only)
    )
    if kind == Kind.CONFIG and only in (None, Kind.YOLO):
        if suffix(path) in BY_SUFFIX and (sets := yolo_config.sets(path, options)):
            return {Kind.YOLO: lambda: sets}
        return _in_folder(path.parent, options, Kind.YOLO)
    if kind == Kind.ETHZ:
        raise InputError(f"{path}: expected the folder that holds this file and its image")
    if not kind or only not in (None, kind):
        return {}
    return {kind: lambda: _divided(_of_file(path, kind, options), path, [], options)}


def _in_folder(
    folder: Path, options: ReadOptions, only: Kind | None
) -> dict[Kind, Callable[[], Sets]]:
    """For each kind of annotation in the folder, a function that finds its sets."""
    found = _by_kind(folder)
    if not any(found) and {*IMAGE_FOLDERS} & {part.lower() for part in whole(folder).parts[-2:]}:
        folder = next(twins(folder, ("labels", "annotations", "annotation")), folder)
        found = _by_kind(folder)
    unknown, labels = found.pop(None, []), found.get(Kind.YOLO, [])
    # One further down that has only some of the labels below it is of another data set.
    configs = [
        path
        for path in found.pop(Kind.CONFIG, [])
        if path.parent == folder or (labels and all(p.is_relative_to(path.parent) for p in labels))
    ]
    configs = [path for path in configs if suffix(path) != ".data"] or configs
    if len(configs) > 1 and only in (None, Kind.YOLO):
        choices = ", ".join(path.name for path in configs)
        raise InputError(f"{folder}: holds several data sets ({choices}); name one of them")
    if configs and only in (None, Kind.YOLO) and (sets := yolo_config.sets(configs[0], options)):
        return {Kind.YOLO: lambda: sets}
    if len(found) > 1 and not only and all(map(holds_results, found.get(Kind.CSV, []))):
        found.pop(Kind.CSV, None)
    kinds = [kind for kind in Kind if kind in found and only in (None, kind)]
    return {
        kind: partial(_of_folder, folder, kind, found[kind], unknown, options) for kind in kinds
    }


def _of_folder(
    folder: Path, kind: Kind, paths: list[Path], unknown: list[Path], options: ReadOptions
) -> Sets:
    lists = set_lists.find(folder, unknown)
    if kind in per_image.KINDS:
        dataset = per_image.read(kind, per_image.with_damaged(paths, unknown, options), options)
        bare = options.unlabelled or ("background" if kind in (Kind.YOLO, Kind.VOC) else "skip")
        listed = set_lists.sets(dataset, lists, folder, options.style, bare)
        by_folder = per_image.sets(dataset, folder, kind, options)
        return {name: read for name, read in by_folder.items() if not listed or role(name)} | listed
    if kind == Kind.ETHZ:
        return _divided({"": partial(ethz.read, folder, options)}, folder, lists, options)
    found = [
        (f"{name}:{own}" if own else name, own or role(name), read)
        for path in paths
        for name in [path.relative_to(folder).as_posix()]
        for own, read in _of_file(path, kind, options).items()
    ]
    return _divided(splits.named(found), folder, lists, options)


def _of_file(path: Path, kind: Kind, options: ReadOptions) -> Sets:
    """A broken table is one set, whose fault is raised only if it is chosen."""

    def refuse(error: InputError) -> Dataset:
        raise error

    if kind in per_image.KINDS:
        return {"": partial(per_image.read, kind, [path], options)}
    try:
        return (
            box_table.sets(path, options)
            if kind == Kind.CSV
            else {"": partial(_READERS[kind], path, options)}
        )
    except InputError as error:
        return {"": partial(refuse, error)}


def _divided(sets: Sets, path: Path, lists: list[Path], options: ReadOptions) -> Sets:
    """Divide a lone set as `lists` do, or else if its photos lie in folders of several roles."""
    if len(sets) != 1:
        return sets
    ((name, read),) = sets.items()
    dataset = read()
    if listed := set_lists.sets(dataset, lists, path, options.style, "skip"):
        return listed
    if len(dataset) and not roles(name) and (is_folder(path) or not roles(path.name)):
        folders = [whole(one.place).parent for one in dataset.entries]
        groups = splits.by_folder(dataset.entries, folders, Path(os.path.commonpath(folders)))
        if sum(map(bool, map(role, groups))) > 1:
            return {
                key: partial(assembled, some, dataset.class_ids) for key, some in groups.items()
            }
    return {name: lambda: dataset}


def _by_kind(folder: Path) -> dict[Kind | None, list[Path]]:
    found = defaultdict(list)
    for path in files_under(folder, {*BY_SUFFIX, ".txt", ".gz"}):
        found[kind_of(path)].append(path)
    return found

"""From a file or a folder to the data set that it holds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from coterie._base.arguments import one_of
from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected
from coterie.formats.annotations import (
    box_table,
    coco,
    consistency,
    documents,
    ethz,
    idl,
    imglab,
    per_image,
    set_lists,
    splits,
    yolo_config,
)
from coterie.formats.annotations.kinds import (
    BY_SUFFIX,
    PER_IMAGE,
    Format,
    holds_results,
    is_class_list,
    kind_of,
)
from coterie.formats.annotations.lookup import IMAGE_FOLDERS, twins
from coterie.formats.annotations.options import DatasetOptions
from coterie.formats.annotations.paths import files_under, is_folder, role, suffix, whole
from coterie.formats.annotations.splits import Sets
from coterie.formats.tables.workbook import SPREADSHEETS
from coterie.parts.dataset import Dataset, assembled

_Kinds = dict[Format, Callable[[], Sets]]
"""For each kind of annotation at a path, a function that finds its sets."""

_READERS = {Format.COCO: coco.read, Format.IMGLAB: imglab.read, Format.TUD: idl.read}
_NAMES = {kind.name.lower(): kind for kind in Format if kind != Format.CONFIG}
_EXPECTED = "COCO, Pascal VOC, YOLO, LabelMe, imglab, PASCAL text, CSV, TUD or ETHZ"
_HINTS = {
    **dict.fromkeys(SPREADSHEETS, "; save the sheet as CSV or .xlsx"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), "; unpack it first"),
    ".txt": "; if it lists the photos of a set, name its folder",
}


def read(path: Path, options: DatasetOptions, usual: Sequence[str]) -> Dataset:
    """The checked data set, without repeats. A broken per-image file is its entry's fault."""
    with collected() as issued:
        kind, dataset = as_listed(path, options, usual)
        if kind in (Format.COCO, Format.CSV):
            consistency.check_not_corners(dataset.entries, path)
        listed = consistency.one_spelling(dataset.entries, path, kind in (Format.COCO, Format.YOLO))
        listed = consistency.once_each(listed, path)
    return assembled(listed, dataset.class_ids, issued)


def as_listed(path: Path, options: DatasetOptions, usual: Sequence[str]) -> tuple[Format, Dataset]:
    """The set that `options` names, or else a `usual` one, with its repeats and spellings."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    only = None if options.class_column is None and options.columns is None else Format.CSV
    if options.kind is not None:
        only = _NAMES[one_of(options.kind, _NAMES, "kind")]
    kinds = _in_folder(path, options, only) if is_folder(path) else _in_file(path, options, only)
    if not kinds:
        hint = _HINTS.get(suffix(path), "" if only else documents.USE_COCO)
        raise InputError(f"{path}: expected {only or _EXPECTED} annotations, found none{hint}")

    def chosen(kind: Format) -> Dataset:
        return splits.choose(kinds[kind](), options.split, usual, path)

    first, *others = kinds
    for other in others:
        if not consistency.agree(*(splits.quietly(partial(chosen, k)) for k in (first, other))):
            one, two = (Argument("kind", k.name.lower()) for k in (first, other))
            differ = f"{path}: holds {first} and {other} annotations, which differ; choose with "
            raise InputError(differ, one, " or ", two)
    dataset = chosen(first)
    return first, assembled(consistency.upright_sizes(dataset.entries), dataset.class_ids)


def _in_file(path: Path, options: DatasetOptions, only: Format | None) -> _Kinds:
    otherwise = Format.CONFIG if is_class_list(path) else only
    kind = kind_of(path) or BY_SUFFIX.get(suffix(path), otherwise)
    if kind == Format.CONFIG and only in (None, Format.YOLO):
        if suffix(path) in BY_SUFFIX and (sets := yolo_config.sets(path, options)):
            return {Format.YOLO: lambda: sets}
        return _in_folder(path.parent, options, Format.YOLO)
    if kind == Format.ETHZ:
        raise InputError(f"{path}: expected the folder that holds this file and its image")
    if not kind or only not in (None, kind):
        return {}
    return {kind: lambda: _divided(_of_file(path, kind, options), path, [], options)}


def _in_folder(folder: Path, options: DatasetOptions, only: Format | None) -> _Kinds:
    found = _by_kind(folder)
    if not any(found) and {*IMAGE_FOLDERS} & {part.lower() for part in whole(folder).parts[-2:]}:
        folder = next(twins(folder, ("labels", "annotations", "annotation")), folder)
        found = _by_kind(folder)
    unknown, labels = found.pop(None, []), found.get(Format.YOLO, [])
    # A configuration in a subfolder counts only if all label files lie below it.
    configs = [
        path
        for path in found.pop(Format.CONFIG, [])
        if path.parent == folder or (labels and all(p.is_relative_to(path.parent) for p in labels))
    ]
    configs = [path for path in configs if suffix(path) != ".data"] or configs
    if len(configs) > 1 and only in (None, Format.YOLO):
        choices = ", ".join(path.name for path in configs)
        raise InputError(f"{folder}: holds several data sets ({choices}); name one of them")
    if configs and only in (None, Format.YOLO) and (sets := yolo_config.sets(configs[0], options)):
        return {Format.YOLO: lambda: sets}
    if len(found) > 1 and not only and all(map(holds_results, found.get(Format.CSV, []))):
        found.pop(Format.CSV, None)
    kinds = [kind for kind in Format if kind in found and only in (None, kind)]
    return {k: partial(_of_folder, folder, k, found[k], unknown, options) for k in kinds}


def _of_folder(
    folder: Path, kind: Format, paths: list[Path], unknown: list[Path], options: DatasetOptions
) -> Sets:
    if kind in PER_IMAGE:
        dataset = per_image.read(kind, per_image.completed(paths, unknown, options), options)
        bare = options.unlabelled or ("background" if kind in (Format.YOLO, Format.VOC) else "skip")
        listed = set_lists.sets(dataset, folder, unknown, options.style, bare)
        by_folder = per_image.sets(dataset, folder, kind, options)
        return {name: read for name, read in by_folder.items() if not listed or role(name)} | listed
    if kind == Format.ETHZ:
        return _divided({"": partial(ethz.read, folder, options)}, folder, unknown, options)
    found = [
        (f"{name}:{own}" if own else name, own or role(name), read)
        for path in paths
        for name in [path.relative_to(folder).as_posix()]
        for own, read in _of_file(path, kind, options).items()
    ]
    return _divided(splits.named(found), folder, unknown, options)


def _of_file(path: Path, kind: Format, options: DatasetOptions) -> Sets:
    """A broken table is one set, whose fault is raised only if it is chosen."""

    def refuse(error: InputError) -> Dataset:
        raise error

    if kind in PER_IMAGE:
        return {"": partial(per_image.read, kind, [path], options)}
    if kind in _READERS:
        return {"": partial(_READERS[kind], path, options)}
    try:
        return box_table.sets(path, options)
    except InputError as error:
        return {"": partial(refuse, error)}


def _divided(sets: Sets, path: Path, unknown: list[Path], options: DatasetOptions) -> Sets:
    """Divide a lone set by the folder's lists of photos, or else as `splits.by_photo` does."""
    if len(sets) != 1:
        return sets
    ((name, read),) = sets.items()
    dataset = read()
    listed = is_folder(path) and set_lists.sets(dataset, path, unknown, options.style, "skip")
    if listed:
        return listed
    named = role(name if is_folder(path) else name or path.name)
    if not named and (groups := splits.by_photo(dataset.entries)):
        return {k: partial(assembled, some, dataset.class_ids) for k, some in groups.items()}
    return {name: lambda: dataset}


def _by_kind(folder: Path) -> dict[Format | None, list[Path]]:
    found = defaultdict(list)
    for path in files_under(folder, {*BY_SUFFIX, *set_lists.ENDINGS, ".gz"}):
        found[kind_of(path)].append(path)
    return found

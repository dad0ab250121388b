"""Recognising a kind of annotations from its path."""

from pathlib import Path

from coterie.errors import InputError
from coterie.formats.annotations import coco, ethz, idl
from coterie.formats.annotations.paths import files_under
from coterie.parts import Dataset

_READERS = {".json": coco.read, ".idl": idl.read}
_EXPECTED = "a COCO .json file, an .idl file or a folder with .groundtruth files"


def read(path: Path) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        if files_under(path, (ethz.SUFFIX,)):
            return ethz.read(path)
        path = _only_file(path)
    if not is_annotation_file(path):
        raise InputError(f"{path}: expected {_EXPECTED}")
    return _READERS[_suffix(path)](path)


def is_annotation_file(path: Path) -> bool:
    return _suffix(path) in _READERS


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _only_file(folder: Path) -> Path:
    found = sorted(p for p in folder.iterdir() if is_annotation_file(p) and p.name[0] != ".")
    if len(found) > 1:
        names = ", ".join(path.name for path in found[:5])
        raise InputError(f"{folder}: holds several annotation files ({names}); name one of them")
    return found[0] if found else folder

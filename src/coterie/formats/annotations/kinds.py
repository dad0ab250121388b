"""Telling kinds of annotation file apart, by their endings and their first lines."""

import codecs
import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from coterie._base import files
from coterie._base.errors import InputError
from coterie.formats.annotations import box_columns, ethz
from coterie.formats.annotations.paths import is_file, is_folder, suffix
from coterie.formats.tables.workbook import WORKBOOKS


class Format(StrEnum):
    """Where a folder has several that agree, the earliest is read."""

    CONFIG = "YOLO configuration"
    COCO = "COCO"
    VOC = "Pascal VOC"
    LABELME = "LabelMe"
    IMGLAB = "imglab"
    PASCAL = "PASCAL text"
    ETHZ = "ETHZ"
    TUD = "TUD"
    YOLO = "YOLO"
    CSV = "CSV"


PER_IMAGE = (Format.VOC, Format.LABELME, Format.PASCAL, Format.YOLO)
CLASSES = "classes.txt"
CONFIGS = ("data.yaml", "data.yml", "dataset.yaml", "obj.data")
BY_SUFFIX = {
    ".json": Format.COCO,
    ".xml": Format.VOC,
    ".yaml": Format.CONFIG,
    ".yml": Format.CONFIG,
    ".data": Format.CONFIG,
    ".csv": Format.CSV,
    ".tsv": Format.CSV,
    **dict.fromkeys(WORKBOOKS, Format.CSV),
    ".idl": Format.TUD,
    ethz.SUFFIX: Format.ETHZ,
}
"""What a file is taken for if its content does not say, so that a reader names what is wrong."""

_SIGNS = {
    ".json": [
        (Format.LABELME, rb'"shapes"\s*:\s*\[|"image(Data|Path)"\s*:'),
        (Format.COCO, rb'"(images|annotations|categories)"\s*:\s*\[\s*[{\]]'),
    ],
    ".xml": [(Format.VOC, rb"<annotation[\s>/]"), (Format.IMGLAB, rb"<dataset[\s>]")],
    ".txt": [
        (Format.PASCAL, rb"(?m)^Image filename\s*:"),
        (Format.YOLO, rb"\A\s*\d+(\.0*)?([ \t]+-?[\d.][-\d.,eE]*){4}"),
    ],
    **{ending: [(Format.CONFIG, rb"(?m)^(names|nc)\s*:")] for ending in (".yaml", ".yml")},
    ".data": [(Format.CONFIG, rb"(?m)^\s*(names|train)\s*=")],
}
RESULTS_HEADER = "filename,width,height,class,xmin,ymin,xmax,ymax,score"
_START = 2**16


def holds_results(path: Path) -> bool:
    """Whether it is a table as ``coterie detect`` writes it."""
    return files.read_start(path, len(RESULTS_HEADER)) == RESULTS_HEADER.encode()


def is_class_list(path: Path) -> bool:
    """Whether it has the name of a file that lists YOLO's classes."""
    name = path.name.lower()
    return name in (CLASSES, "labels.txt", "_darknet.labels", *CONFIGS) or name.endswith(".names")


def is_annotation_file(path: Path) -> bool:
    listed = suffix(path) in BY_SUFFIX or is_class_list(path)
    return not is_folder(path) and (listed or kind_of(path) is not None)


def lies_beside_photos(path: Path) -> bool:
    """Whether it is about a single image, or lists YOLO's classes."""
    return (suffix(path) == ".txt" and is_file(path)) or kind_of(path) in (*PER_IMAGE, Format.ETHZ)


def check_spared(output: str, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that would replace an input, or any boxes that someone drew."""
    files.check_writable(output, inputs)
    if (kind := kind_of(path := Path(output))) and not holds_results(path):
        raise InputError(f"{path}: holds {kind} annotations; choose another name")
    if is_class_list(path) and is_file(path):
        raise InputError(f"{path}: lists the classes of annotations; choose another name")


def kind_of(path: Path) -> Format | None:
    """None for a file that holds no annotations, as far as its start shows."""
    ending = suffix(path)
    if (ending not in _SIGNS and ending not in BY_SUFFIX) or not is_file(path):
        return None
    if BY_SUFFIX.get(ending) in (Format.TUD, Format.ETHZ):
        return BY_SUFFIX[ending]
    if ending in WORKBOOKS:
        return Format.CSV if box_columns.has_sheet_of_boxes(path) else None
    # Without zero bytes and byte-order marks, ASCII signs show in any encoding.
    start = files.read_start(path, _START).replace(b"\0", b"")
    start = start.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16)
    if ending not in _SIGNS:
        return Format.CSV if box_columns.holds_boxes(start) else None
    if len(start) < _START / 2 and b'"categories"' in start and b'"images"' not in start:
        return None  # Label Studio lists the classes so, beside YOLO labels.
    kind = next((kind for kind, sign in _SIGNS[ending] if re.search(b"(?i)" + sign, start)), None)
    # Spreadsheets save a table with tabs as text.
    tabbed = not kind and ending == ".txt" and b"\t" in start
    return Format.CSV if tabbed and box_columns.holds_boxes(start) else kind

"""Pascal VOC: an XML file per image."""

import re
from pathlib import Path

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box, Sheet
from coterie.formats.annotations.paths import is_file, names_in
from coterie.formats.tables import TableStyle
from coterie.parts.dataset import UNNAMED

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_FLAG, _ENDING = re.compile(r"\s+-?[01]$"), re.compile(r"(?i)\.(jpe?g|png)$")


def read(path: Path, style: TableStyle) -> Sheet:
    root = documents.read_xml(path, style)
    if root.tag != "annotation":
        raise InputError(
            f"{path}: expected <annotation> (Pascal VOC) or <dataset> (imglab), found <{root.tag}>"
            "; most labelling tools can export COCO"
        )
    found = []
    for number, one in enumerate(root.findall("object"), start=1):
        texts = [one.findtext(f"bndbox/{tag}", "").strip() for tag in _CORNERS]
        if not (values := documents.numbers(texts)):
            raise InputError(
                f"{path}, object {number}: expected a <bndbox> with numbers for xmin, ymin, xmax "
                f"and ymax, found {', '.join(map(shown, texts))}"
            )
        # Pixels count from 1, and the last one belongs to the box.
        corners = [values[0] - 1, values[1] - 1, *values[2:]]
        name = one.findtext("name", "").strip() or UNNAMED
        ignored = entries.is_set(one.findtext("difficult"), f"{path}, object {number}")
        found.append(Box(corners, name, ignored))
    names = [root.findtext(tag, "").strip() for tag in ("filename", "path")]
    size = root.findtext("size/width"), root.findtext("size/height")
    return Sheet(list(filter(None, names)), found, size)


def image_sets(folder: Path, sheets: list[Path], style: TableStyle) -> dict[str, list[Path]]:
    """The files of each set that ``ImageSets/Main`` lists, beside the annotations in `folder`."""
    sets = {}
    for name in "train", "val", "trainval", "test":
        stems = _listed(folder / "ImageSets" / "Main", name, style)
        if listed := [sheet for sheet in sheets if sheet.stem in stems]:
            sets[name] = listed
    return sets


def _listed(main: Path, name: str, style: TableStyle) -> set[str]:
    """Without the whole set's list there may be one for each class, whose lines end in a flag."""
    if is_file(whole := main / f"{name}.txt"):
        lines = documents.read_text(whole, style).splitlines()
    else:
        by_class = [main / own for own in names_in(main) if own.endswith(f"_{name}.txt")]
        text = "\n".join(documents.read_text(path, style) for path in by_class)
        lines = [_FLAG.sub("", line.strip()) for line in text.splitlines()]
    names = {line.strip().rpartition("/")[2] for line in lines}
    return names | {_ENDING.sub("", name) for name in names}

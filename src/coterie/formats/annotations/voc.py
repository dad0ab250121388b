"""Pascal VOC: an XML file per image."""

from pathlib import Path
from xml.etree.ElementTree import Element

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box, ImageBoxes
from coterie.formats.tables import TableStyle
from coterie.parts.dataset import UNNAMED

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_TURNED = ("cx", "cy", "w", "h", "angle")
"""roLabelImg's <robndbox>, whose angle is in radians."""


def read(path: Path, style: TableStyle) -> ImageBoxes:
    root = documents.read_xml(path, style)
    if root.tag != "annotation":
        wanted = "<annotation> (Pascal VOC) or <dataset> (imglab)"
        raise InputError(f"{path}: expected {wanted}, found <{root.tag}>{documents.USE_COCO}")
    found = []
    for number, one in enumerate(root.iter("object"), start=1):
        place = f"{path}, object {number}"
        name = one.findtext("name", "").strip() or UNNAMED
        ignored = entries.is_set(one.findtext("difficult"), place)
        found.append(Box(_corners(one, place), name, ignored))
    names = [root.findtext(tag, "").strip() for tag in ("filename", "path")]
    size = root.findtext("size/width"), root.findtext("size/height")
    return ImageBoxes(list(filter(None, names)), found, size)


def _corners(one: Element, place: str) -> list[float]:
    if values := documents.numbers([one.findtext(f"robndbox/{tag}") for tag in _TURNED]):
        x, y, width, height, angle = values
        return entries.turned([x - width / 2, y - height / 2, x + width / 2, y + height / 2], angle)
    if len(one.findall("bndbox")) > 1:
        raise InputError(f"{place}: has several <bndbox>; give each its own <object>")
    texts = [one.findtext(f"bndbox/{tag}", "").strip() for tag in _CORNERS]
    if not (values := documents.numbers(texts)):
        raise InputError(
            f"{place}: expected a <bndbox> with numbers for xmin, ymin, xmax and ymax, "
            f"found {', '.join(map(shown, texts))}"
        )
    extras = {
        a.findtext("name", "").strip().lower(): a.findtext("value")
        for a in one.findall("attributes/*")
    }
    # Pixels count from 1, and the last one belongs to the box.
    corners = [values[0] - 1, values[1] - 1, *values[2:]]
    return entries.turned(corners, entries.rotation(extras.get("rotation"), place))

"""dlib's imglab: one XML file of images and their boxes."""

from pathlib import Path
from xml.etree.ElementTree import Element

from coterie._base.errors import InputError
from coterie._base.messages import located, shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset
from coterie.parts.dataset import UNNAMED


def read(path: Path, style: TableStyle) -> Dataset:
    # The tool always declares ISO-8859-1, and then copies the bytes of names as they are.
    images = documents.read_xml(path, style, as_declared=False).findall("images/image")
    names = [image.get("file", "") for image in images]
    with located(str(path)):
        if not all(names):
            raise InputError(f'image {names.index("") + 1}: expected a "file", found none')
        return Dataset._assemble(
            entries.entry(
                photo,
                [_box(box, f"{name}, box {k}") for k, box in enumerate(image.findall("box"), 1)],
                number,
                (image.get("width"), image.get("height")),
                as_sizes=True,
            )
            for number, (image, name, photo) in enumerate(
                zip(images, names, listed_images(path, names), strict=True), start=1
            )
        )


def _box(box: Element, place: str) -> Box:
    texts = [box.get(key, "") for key in ("left", "top", "width", "height")]
    if not (values := documents.numbers(texts)):
        found = ", ".join(map(shown, texts))
        raise InputError(f"{place}: expected numbers for left, top, width, height, found {found}")
    x, y, width, height = values
    ignored = entries.is_set(box.get("ignore"), place)
    name = box.findtext("label", "").strip() or (None if ignored else UNNAMED)
    return Box([x, y, x + width, y + height], name, ignored)

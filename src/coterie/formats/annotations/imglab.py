"""dlib's imglab: one XML file of images and their boxes."""

from pathlib import Path
from xml.etree.ElementTree import Element

from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.lookup import listed_images
from coterie.formats.annotations.options import DatasetOptions
from coterie.parts.dataset import UNNAMED, Dataset, assembled


def read(path: Path, options: DatasetOptions) -> Dataset:
    # The tool always declares ISO-8859-1, and then copies the bytes of names as they are.
    images = documents.read_xml(path, options.style, as_declared=False).findall("images/image")
    names = [image.get("file", "") for image in images]
    if not all(names):
        raise InputError(f'{path}: image {names.index("") + 1}: expected a "file", found none')
    photos, listed = listed_images(path, names, options.images), []
    for k, image in enumerate(images):
        boxes = enumerate(image.findall("box"), start=1)
        found = [_box(box, f"{path}: {names[k]}, box {number}") for number, box in boxes]
        size = image.get("width"), image.get("height")
        listed.append(entries.entry(photos[k], found, k + 1, size, as_sizes=True))
    return assembled(listed)


def _box(box: Element, place: str) -> Box:
    texts = [box.get(key, "") for key in ("left", "top", "width", "height")]
    if not (values := documents.numbers(texts)):
        found = ", ".join(map(shown, texts))
        raise InputError(f"{place}: expected numbers for left, top, width, height, found {found}")
    x, y, width, height = values
    ignored = entries.is_set(box.get("ignore"), place)
    name = box.findtext("label", "").strip() or (None if ignored else UNNAMED)
    return Box([x, y, x + width, y + height], name, ignored)

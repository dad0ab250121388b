"""Photos with their boxes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import as_array, real_array
from coterie._base.arrays import Floats, Mask
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.images import ImageLike

Label = str | int
UNNAMED = "object"


def is_named(label: Label | None) -> bool:
    """Whether a class has a name that says what it is, and not a number or the default."""
    return label not in (None, UNNAMED) and not str(label).isdecimal()


class Entry(NamedTuple):
    """One image of a `Dataset`."""

    image: ImageLike
    boxes: Floats
    classes: tuple[Label | None, ...]
    """None for an ignored region that concerns every class."""
    ignored: Mask
    id: Label
    size: tuple[int, int] | None = None
    """The width and height that an annotation file records."""
    as_sizes: bool = False
    """Whether that file gives boxes by width and height. Messages then quote them so."""
    fault: str | None = None
    """Why the image's own annotation file could not be read. Its boxes are then unknown."""
    source: Path | None = None
    """That file, if it has one."""
    subset: str = ""
    """The set that a COCO file says it is in, such as "train"."""

    @property
    def place(self) -> str:
        named = isinstance(self.image, str | os.PathLike)
        return str(self.image) if named else f"images[{self.id}]"

    def objects(self, label: Label) -> Floats:
        return self.boxes.compress(~self.ignored & self._among(label), axis=0)

    def regions(self, label: Label) -> Floats:
        """The ignored boxes that concern a class."""
        return self.boxes.compress(self.ignored & self._among(label, None), axis=0)

    def _among(self, *labels: Label | None) -> Mask:
        return np.array([label in labels for label in self.classes], bool)


class Dataset:
    """Images and the boxes on them. An image without boxes shows none of the objects.

    Parameters
    ----------
    images
        Paths, or arrays in RGB order.
    boxes
        For each image, (k, 4) as x1, y1, x2, y2: in pixels, 0-based and continuous.
    classes
        For each image, a name or a whole number per box; or one name for all boxes.
    ignore
        For each image, a flag per box, or else further (m, 4) boxes. What is ignored counts
        neither as an object nor as background.

    Attributes
    ----------
    warnings
        The `CoterieWarning`s that reading its files gave.
    """

    warnings: tuple[CoterieWarning, ...] = ()
    entries: list[Entry]
    class_ids: Mapping[Label, Label]
    """The category ids of a COCO file. This and `entries` are internal to Coterie."""

    def __init__(
        self,
        images: Iterable[ImageLike],
        boxes: Iterable[Any],
        classes: str | Iterable[Any] | None = None,
        ignore: Iterable[Any] | None = None,
    ) -> None:
        images = _listed(images, "images")
        count = len(images)
        if classes is None or isinstance(classes, str):
            classes = [classes or UNNAMED] * count
        columns = (
            _listed(boxes, "boxes", count),
            _listed(classes, "classes", count),
            [None] * count if ignore is None else _listed(ignore, "ignore", count),
        )
        self.entries = [_entry(k, *row) for k, row in enumerate(zip(images, *columns, strict=True))]
        self.class_ids = {}
        if len({type(label) for label in self.class_names}) > 1:
            raise InputError(Argument("classes"), ": expected names or whole numbers, found both")

    @property
    def images(self) -> list[ImageLike]:
        """The paths or arrays, as they were given."""
        return [entry.image for entry in self.entries]

    @property
    def class_names(self) -> list[Label]:
        """The classes that have a box which is not ignored, sorted."""
        found = {
            label
            for entry in self.entries
            for label, ignored in zip(entry.classes, entry.ignored, strict=True)
            if label is not None and not ignored
        }
        return sorted(found, key=lambda label: (isinstance(label, str), label))

    def boxes(self, name: Label | None = None) -> list[Floats]:
        """For each image, the boxes that are not ignored: all, or those of one class."""
        return [e.boxes[~e.ignored] if name is None else e.objects(name) for e in self.entries]

    def with_classes(self, names: Iterable[Label] | Mapping[Label, Label]) -> "Dataset":
        """The same images with only these classes boxed. A mapping also renames them."""
        names = [names] if isinstance(names, str) else names
        new = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
        for name in new.keys() - {*self.class_names, *self.class_ids}:
            known = ", ".join(map(str, self.class_names)) or "none"
            raise InputError(f'no box is of the class "{name}"; the classes are {known}')
        entries = []
        for entry in self.entries:
            kept = [k for k, label in enumerate(entry.classes) if label is None or label in new]
            labels = tuple(c if c is None else new[c] for c in (entry.classes[k] for k in kept))
            entries.append(
                entry._replace(boxes=entry.boxes[kept], classes=labels, ignored=entry.ignored[kept])
            )
        ids = {new[name]: number for name, number in self.class_ids.items() if name in new}
        return assembled(entries, ids, self.warnings)

    def __getitem__(self, which: slice | Sequence[int]) -> "Dataset":
        """Some of the images, by a slice or a list of positions."""
        positions = np.atleast_1d(np.arange(len(self))[which])
        return assembled([self.entries[k] for k in positions], self.class_ids, self.warnings)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} images and {sum(map(len, self.boxes()))} boxes>"


def assembled(
    entries: Iterable[Entry],
    class_ids: Mapping[Label, Label] | None = None,
    warnings: Iterable[CoterieWarning] = (),
) -> Dataset:
    """A data set of entries that need no checking."""
    dataset = Dataset([], [])
    dataset.entries, dataset.class_ids = list(entries), class_ids or {}
    dataset.warnings = tuple(warnings)
    return dataset


def _listed(values: Any, place: str, count: int | None = None) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        found = type(values).__name__
        raise InputError(f"{place}: expected a list with an entry per image, found a {found}")
    listed = list(values)
    if count is not None and len(listed) != count:
        raise InputError(f"{place}: expected {count} entries, one per image, found {len(listed)}")
    return listed


def _entry(k: int, image: ImageLike, boxes: Any, classes: Any, ignore: Any) -> Entry:
    boxes = _boxes(boxes, f"boxes[{k}]")
    labels: list[Label | None] = list(_labels(classes, len(boxes), f"classes[{k}]"))
    given = as_array([] if ignore is None else ignore, f"ignore[{k}]")
    if given.ndim == 1 and given.size and np.isin(given, (0, 1)).all():
        if len(given) != len(boxes):
            raise InputError(f"ignore[{k}]: expected {len(boxes)} flags, found {len(given)}")
        return Entry(image, boxes, tuple(labels), given.astype(bool), k)
    regions = _boxes(given, f"ignore[{k}]")
    ignored = np.arange(len(boxes) + len(regions)) >= len(boxes)
    return Entry(image, np.vstack([boxes, regions]), (*labels, *[None] * len(regions)), ignored, k)


def _boxes(values: Any, place: str) -> Floats:
    array = real_array([] if values is None else values, place)
    if array.size and (array.ndim not in (1, 2) or array.shape[-1] != 4):
        raise InputError(f"{place}: expected rows of x1, y1, x2, y2, found shape {array.shape}")
    return array.astype(np.float64).reshape(-1, 4)


def _labels(values: Any, count: int, place: str) -> list[Label]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values] * count
    labels = [label.item() if isinstance(label, np.generic) else label for label in values]
    if len(labels) != count:
        raise InputError(f"{place}: expected {count} classes, one per box, found {len(labels)}")
    for label in labels:
        if type(label) not in (str, int):
            raise InputError(f"{place}: expected a name or a whole number, found {label!r}")
    return labels

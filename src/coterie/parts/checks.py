"""Finding every fault in a data set before any long work."""

from collections.abc import Iterator, Sequence

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.images import Pixels, read_image
from coterie.parts import boxes
from coterie.parts.dataset import Dataset, Entry, Label
from coterie.parts.workers import Workers

LEARNABLE_SHARE = 0.5
"""An object to learn from has at least this much of its box inside the image."""
FRACTIONS = 2.0
"""Boxes whose coordinates are all this small are fractions of the image, and not pixels."""
_LISTED = 20


class DataError(InputError):
    """Faults in a data set. `by_image` has a sentence for each; the message lists the first few."""

    def __init__(self, by_image: list[list[str]]) -> None:
        self.by_image = by_image
        faults = [fault for of_image in by_image for fault in of_image]
        more = [f"and {len(faults) - _LISTED} more faults"] if len(faults) > _LISTED else []
        super().__init__("\n".join(faults[:_LISTED] + more))

    def __reduce__(self) -> tuple[type, tuple[list[list[str]]]]:
        return type(self), (self.by_image,)


class RareClassError(InputError):
    """Some `classes` have too few boxes to learn from."""

    classes: Sequence[Label] = ()


def inspect(entry: Entry, least_share: float) -> tuple[Pixels | None, list[str]]:
    """An image's pixels, if it can be read, and what is wrong with it or its boxes."""
    if entry.fault:
        return None, [entry.fault]
    try:
        pixels = read_image(entry.image, entry.place)
    except InputError as error:
        return None, [str(error)]
    return pixels, list(_box_faults(entry, pixels.shape[1], pixels.shape[0], least_share))


def check_annotations(dataset: Dataset) -> None:
    """Raise `DataError` if any annotation file was broken. No image is opened."""
    if any(faults := [[entry.fault] if entry.fault else [] for entry in dataset.entries]):
        raise DataError(faults)


def check_for_scoring(dataset: Dataset, workers: Workers) -> None:
    faults = workers.map("Checking images", lambda entry: inspect(entry, 0)[1], dataset.entries)
    if any(faults):
        raise DataError(faults)


def size_fault(place: str, recorded: tuple[int, int] | None, size: tuple[int, int]) -> str | None:
    """What is wrong, if an image's width and height are not those in its annotations."""
    if recorded is None or recorded == size:
        return None
    return (
        f"{place}: the image is {size[0]} x {size[1]}, but its boxes were drawn on "
        f"{recorded[0]} x {recorded[1]}; "
        + ("was its EXIF orientation ignored?" if recorded == size[::-1] else "was it resized?")
    )


def _box_faults(entry: Entry, width: int, height: int, least_share: float) -> Iterator[str]:
    if fault := size_fault(entry.place, entry.size, (width, height)):
        yield fault
        return
    if entry.boxes.any() and (abs(entry.boxes) <= FRACTIONS).all():
        yield (
            f"{entry.place}: the boxes look like fractions of the image, such as "
            f"({_written(entry, entry.boxes[0])}); are the coordinates in pixels?"
        )
        return
    whole = np.array([[0, 0, width, height]], float)
    for k, box in enumerate(entry.boxes):
        place = f"{entry.place}, box {k + 1} ({_written(entry, box)})"
        if not (abs(box) < 1e9).all():
            yield f"{place}: expected finite coordinates"
        elif (boxes.sizes(box) <= 0).any():
            rule = "a positive width and height" if entry.as_sizes else "x1 < x2 and y1 < y2"
            yield f"{place}: the box is empty; expected {rule}"
        elif (
            not entry.ignored[k] and (share := boxes.covered(box[None], whole)[0, 0]) <= least_share
        ):
            how = "mostly outside" if share else "outside"
            yield f"{place}: the box lies {how} the image, which is {width} x {height}"


def _written(entry: Entry, box: Floats) -> str:
    x1, y1, x2, y2 = box.tolist()
    if entry.as_sizes:
        return f"x {x1:g}, y {y1:g}, width {x2 - x1:g}, height {y2 - y1:g}"
    return f"{x1:g}, {y1:g}, {x2:g}, {y2:g}"

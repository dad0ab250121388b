"""Finding every fault in a data set before any long work."""

from collections.abc import Iterator

import numpy as np

from coterie.errors import InputError
from coterie.images import Pixels, read_image
from coterie.parts import boxes
from coterie.parts.dataset import Dataset, Entry
from coterie.parts.workers import Workers

LEARNABLE_SHARE = 0.5
"""An object to learn from has at least this much of its box inside the image."""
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


def inspect(entry: Entry, least_share: float) -> tuple[Pixels | None, list[str]]:
    """An image's pixels, if it can be read, and what is wrong with it or its boxes."""
    try:
        pixels = read_image(entry.image, entry.place)
    except InputError as error:
        return None, [str(error)]
    return pixels, list(_box_faults(entry, pixels.shape[1], pixels.shape[0], least_share))


def check_for_scoring(dataset: Dataset, workers: Workers) -> None:
    faults = workers.map("Checking images", lambda entry: inspect(entry, 0)[1], dataset._entries)
    if any(faults):
        raise DataError(faults)


def _box_faults(entry: Entry, width: int, height: int, least_share: float) -> Iterator[str]:
    if entry.size not in (None, (width, height)):
        assert entry.size is not None
        turned = entry.size == (height, width)
        yield (
            f"{entry.place}: the image is {width} x {height}, but its boxes were drawn on "
            f"{entry.size[0]} x {entry.size[1]}; "
            + ("was its EXIF orientation ignored?" if turned else "was it resized?")
        )
        return
    whole = np.array([[0, 0, width, height]], float)
    for k, box in enumerate(entry.boxes):
        place = f"{entry.place}, box {k + 1} ({', '.join(f'{value:g}' for value in box)})"
        if not (abs(box) < 1e9).all():
            yield f"{place}: expected finite coordinates"
        elif (boxes.sizes(box) <= 0).any():
            yield f"{place}: the box is empty; expected x1 < x2 and y1 < y2"
        elif (
            not entry.ignored[k] and (share := boxes.covered(box[None], whole)[0, 0]) <= least_share
        ):
            how = "mostly outside" if share else "outside"
            yield f"{place}: the box lies {how} the image, which is {width} x {height}"

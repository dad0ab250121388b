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
    """Faults in a data set. `faults` has a sentence for each; the message lists the first few."""

    def __init__(self, faults: list[str]) -> None:
        self.faults = faults
        more = [f"and {len(faults) - _LISTED} more faults"] if len(faults) > _LISTED else []
        super().__init__("\n".join(faults[:_LISTED] + more))

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return type(self), (self.faults,)


def inspect(entry: Entry, least_share: float) -> tuple[Pixels | None, list[str]]:
    """An image's pixels, if it can be read, and what is wrong with it or its boxes."""
    try:
        pixels = read_image(entry.image, entry.place)
    except InputError as error:
        return None, [str(error)]
    return pixels, list(_box_faults(entry, pixels.shape[1], pixels.shape[0], least_share))


def faults_by_image(dataset: Dataset, workers: Workers, least_share: float) -> list[list[str]]:
    return workers.map("Checking images", lambda e: inspect(e, least_share)[1], dataset._entries)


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

"""Searching many images, a few at a time."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from coterie._base.errors import InputError
from coterie._base.images import ImageLike, Pixels, read_image
from coterie.parts.detections import Detections
from coterie.parts.ensemble import Ensemble
from coterie.parts.fused import FusedEnsemble
from coterie.parts.scales import SearchRange
from coterie.parts.workers import Workers


class ImageResult(NamedTuple):
    found: Detections
    size: tuple[int, int]
    """The image's width and height."""


Outcome = ImageResult | InputError
"""An image that cannot be read gives its error."""


@dataclass(frozen=True)
class ImageSearch:
    """A learned detector, with the settings of one call."""

    ensemble: Ensemble | FusedEnsemble
    reach: SearchRange
    threshold: float

    def among(self, images: Sequence[ImageLike | InputError], threads: int = 1) -> list[Outcome]:
        read = [image if isinstance(image, InputError) else _read(image) for image in images]
        sound = [pixels for pixels in read if not isinstance(pixels, InputError)]
        photos = iter(self.ensemble.photos(sound, self.reach, threads))
        outcomes: list[Outcome] = []
        for pixels in read:
            if isinstance(pixels, InputError):
                outcomes.append(pixels)
            else:
                found = self.ensemble.find(next(photos), self.reach, self.threshold, threads)
                size = pixels.shape[1], pixels.shape[0]
                outcomes.append(ImageResult(found, size))
        return outcomes

    def through(self, images: Iterable[ImageLike], workers: Workers) -> Iterator[Outcome]:
        """Each image's outcome, in order. Files are read here, as other machines may lack them."""
        total = len(images) if isinstance(images, Sized) else 0
        quiet = replace(workers, progress=None)
        remaining = quiet.local.stream("", _read, images) if workers.executor else iter(images)
        batches = iter(lambda: list(islice(remaining, self.ensemble.descriptor.batch)), [])
        for done, outcome in enumerate(chain.from_iterable(quiet.stream("", self.among, batches))):
            if workers.progress:
                workers.progress("Detecting", done + 1, total)
            yield outcome


def _read(image: ImageLike) -> Pixels | InputError:
    try:
        return read_image(image)
    except InputError as error:
        return error

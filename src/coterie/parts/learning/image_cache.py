"""The training photos, kept in memory as far as they fit."""

import copy
from dataclasses import dataclass

from coterie._base.images import read_image
from coterie.parts.checks import LEARNABLE_SHARE, DataError, inspect
from coterie.parts.dataset import Dataset, Entry
from coterie.parts.photo import Photo
from coterie.parts.tokens import Tokens
from coterie.parts.workers import Workers

_KEPT_BYTES = 400 * 2**20
"""Photos past this are read again whenever they are needed."""


@dataclass(eq=False)
class CachedImage:
    """A training photo. Calling it gives the `Photo`, from memory or else from its file."""

    source: Photo | Entry
    size: tuple[int, int]
    tokens: Tokens | None = None

    def __call__(self) -> Photo:
        if isinstance(self.source, Photo):
            photo = copy.copy(self.source)
        else:
            photo = Photo(read_image(self.source.image, self.source.place))
        photo.tokens = self.tokens
        return photo


def cache_images(dataset: Dataset, workers: Workers) -> list[CachedImage]:
    """Read every image. Raise `DataError` if any image or box has a fault."""

    def read(entry: Entry) -> tuple[Photo | None, list[str]]:
        pixels, faults = inspect(entry, LEARNABLE_SHARE)
        return (None if pixels is None else Photo(pixels)), faults

    cache, faults, room, entries = [], [], _KEPT_BYTES, dataset.entries
    outcomes = workers.local.stream("Reading images", read, entries)
    for entry, (photo, wrong) in zip(entries, outcomes, strict=True):
        faults.append(wrong)
        if photo:
            room -= photo.nbytes
            cache.append(CachedImage(photo if room > 0 else entry, (photo.width, photo.height)))
    if any(faults):
        raise DataError(faults)
    return cache
